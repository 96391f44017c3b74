stages:
  build:
    cmd: python stages/build.py data/build/items.parquet data/exports/items.jsonl data/exports/ragas.json
    deps:
      - stages/build.py
      - ${dataset.path}
      - src/ragtriage/samples
    params:
      - dataset
    outs:
      - data/build/items.parquet
      - data/exports/items.jsonl
      - data/exports/ragas.json

  watch:
    foreach: ${generator.deps}
    do:
      cmd: python stages/watch.py "${item}" "data/build/deps/${item}.digest"
      deps:
        - ${item}
      outs:
        - data/build/deps/${item}.digest

  freeze:
    cmd: python stages/freeze.py data/build/items.parquet data/samples.parquet
    deps:
      - stages/freeze.py
      - data/build
      - src/ragtriage/generators
    params:
      - generator
    outs:
      - data/samples.parquet

  score:
    foreach: ${metrics}
    do:
      cmd: python stages/score.py ${item} data/samples.parquet data/scores/${item}.parquet data/scores/${item}.calls.parquet
      deps:
        - stages/score.py
        - data/samples.parquet
        - src/ragtriage/text
        - src/ragtriage/llm
        - src/ragtriage/judges
        - src/ragtriage/metrics
        - src/ragtriage/scoring
      params:
        - judge
        - scoring
      outs:
        - data/scores/${item}.parquet
        - data/scores/${item}.calls.parquet

  calibrate:
    foreach: ${calibration.metrics}
    do:
      cmd: python stages/calibrate.py ${item} data/samples.parquet data/scores/calibration_${item}.parquet data/scores/calibration_${item}.calls.parquet
      deps:
        - stages/calibrate.py
        - data/samples.parquet
        - src/ragtriage/judges
        - src/ragtriage/metrics
        - src/ragtriage/scoring
      params:
        - calibration.judges
        - judge
        - scoring
      outs:
        - data/scores/calibration_${item}.parquet
        - data/scores/calibration_${item}.calls.parquet

  ragas:
    foreach: ${ragas.metrics}
    do:
      cmd: python stages/ragas_metric.py ${item} data/samples.parquet data/scores/ragas_${item}.parquet data/scores/ragas_${item}.calls.parquet
      deps:
        - stages/ragas_metric.py
        - data/samples.parquet
        - src/ragtriage/judges/ragas
      params:
        - judge
        - scoring.factual_mode
      outs:
        - data/scores/ragas_${item}.parquet
        - data/scores/ragas_${item}.calls.parquet

  stats:
    cmd: python stages/stats.py data/samples.parquet data/scores data/stats metrics.json
    deps:
      - stages/stats.py
      - data/samples.parquet
      - data/scores
      - src/ragtriage/analysis
    params:
      - metrics
      - calibration.metrics
      - ragas
      - diagnosis
      - stats
      - report
    outs:
      - data/stats
    metrics:
      - metrics.json:
          cache: false

  report:
    cmd: python stages/report.py data/samples.parquet data/scores data/stats reports data/latest_report.txt
    deps:
      - stages/report.py
      - data/samples.parquet
      - data/scores
      - data/stats
      - src/ragtriage/report
    params:
      - dataset
      - generator
      - judge
      - report
      - run
    outs:
      - data/latest_report.txt
      # Each judge has its folder here. Were it cached or not persisted, DVC would delete the others.
      - reports:
          cache: false
          persist: true
