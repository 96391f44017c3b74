stages:
  build:
    cmd: python stages/build.py data/build/items.parquet data/exports/items.jsonl data/exports/ragas.json
    deps:
      - stages/build.py
      - ${dataset.path}
      - conf/judge
      - src/ragtriage/base
      - src/ragtriage/config
      - src/ragtriage/text
      - src/ragtriage/samples
      - src/ragtriage/llm
      - src/ragtriage/judges
      - src/ragtriage/golden
      - src/ragtriage/pipeline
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

  # The stages that cost money depend on a description of what shapes their results, not on params.
  describe_system:
    cmd: python stages/describe_system.py data/build/deps stages/watched data/descriptions/system.digest
    deps:
      - stages/describe_system.py
      - stages/watched
      - data/build
      - src/ragtriage/config
      - src/ragtriage/generators
      - src/ragtriage/pipeline
    params:
      - generator
      - metrics
      - judge
    outs:
      - data/descriptions/system.digest

  freeze:
    cmd: python stages/freeze.py data/build/items.parquet data/samples.parquet
    deps:
      - stages/freeze.py
      - data/build/items.parquet
      - data/descriptions/system.digest
      - src/ragtriage/samples/reading
      - src/ragtriage/llm
      - src/ragtriage/generators
    outs:
      - data/samples.parquet

  describe_scores:
    cmd: python stages/describe_scores.py data/samples.parquet data/descriptions/scores
    deps:
      - stages/describe_scores.py
      - data/samples.parquet
      - stages/watched
      - conf/judge
      - src/ragtriage/config
      - src/ragtriage/judges
      - src/ragtriage/metrics
      - src/ragtriage/scoring
      - src/ragtriage/runs
      - src/ragtriage/pipeline
    params:
      - metrics
      - rules
      - judge
      - scoring
      - calibration
      - ragas
    outs:
      - data/descriptions/scores

  score:
    foreach: ${metrics}
    do:
      cmd: python stages/score.py ${item} data/samples.parquet data/scores/${item}.parquet data/scores/${item}.calls.parquet
      deps:
        - stages/score.py
        - data/samples.parquet
        - data/descriptions/scores/${item}.json
        - src/ragtriage/base
        - src/ragtriage/config
        - src/ragtriage/text
        - src/ragtriage/samples
        - src/ragtriage/llm
        - src/ragtriage/judges
        - src/ragtriage/metrics
        - src/ragtriage/scoring
        - src/ragtriage/runs
        - src/ragtriage/pipeline
      outs:
        - data/scores/${item}.parquet
        - data/scores/${item}.calls.parquet

  # The rules of an item share one request: the later stages find it in the cache.
  rule:
    foreach: ${rules}
    do:
      cmd: python stages/score.py rule_${key} data/samples.parquet data/scores/rules/${key}.parquet data/scores/rules/${key}.calls.parquet
      deps:
        - stages/score.py
        - data/samples.parquet
        - data/descriptions/scores/rules/${key}.json
        - src/ragtriage/base
        - src/ragtriage/config
        - src/ragtriage/text
        - src/ragtriage/samples
        - src/ragtriage/llm
        - src/ragtriage/judges
        - src/ragtriage/metrics
        - src/ragtriage/scoring
        - src/ragtriage/runs
        - src/ragtriage/pipeline
      outs:
        - data/scores/rules/${key}.parquet
        - data/scores/rules/${key}.calls.parquet

  calibrate:
    foreach: ${calibration.metrics}
    do:
      cmd: python stages/calibrate.py ${item} data/samples.parquet data/scores/calibration_${item}.parquet data/scores/calibration_${item}.calls.parquet
      deps:
        - stages/calibrate.py
        - data/samples.parquet
        - data/descriptions/scores/calibration_${item}.json
        - src/ragtriage/base
        - src/ragtriage/config
        - src/ragtriage/text
        - src/ragtriage/samples
        - src/ragtriage/llm
        - src/ragtriage/judges
        - src/ragtriage/metrics
        - src/ragtriage/scoring
        - src/ragtriage/runs
        - src/ragtriage/pipeline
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
        - data/descriptions/scores/ragas_${item}.json
        - src/ragtriage/base
        - src/ragtriage/config
        - src/ragtriage/text
        - src/ragtriage/samples
        - src/ragtriage/llm
        - src/ragtriage/judges
        - src/ragtriage/metrics
        - src/ragtriage/scoring
        - src/ragtriage/runs
        - src/ragtriage/pipeline
      outs:
        - data/scores/ragas_${item}.parquet
        - data/scores/ragas_${item}.calls.parquet

  stats:
    cmd: python stages/stats.py data/samples.parquet data/scores data/stats metrics.json
    deps:
      - stages/stats.py
      - data/samples.parquet
      - data/scores
      - ragtriage-labels.jsonl
      - src/ragtriage/samples
      - src/ragtriage/runs
      - src/ragtriage/analysis
      - src/ragtriage/pipeline
    params:
      - metrics
      - rules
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
      - conf/judge
      - src/ragtriage
    params:
      - dataset
      - generator
      - judge
      - ragas
      - engine
      - metrics
      - rules
      - scoring
      - diagnosis
      - calibration
      - report
      - stats
      - cache
      - run
    outs:
      - data/latest_report.txt
      # Each run has its folder here. Were it cached or not persisted, DVC would delete the others.
      - reports:
          cache: false
          persist: true

plots:
  - data/stats/plots/outcomes.json:
      title: Outcomes, with the pass rate's 95% interval
      template: conf/plot_bars.json
      x: value
      y: name
      x_label: Share of the items
  - data/stats/plots/causes.json:
      title: Causes
      template: conf/plot_bars.json
      x: value
      y: name
      x_label: Share of the items
  - data/stats/plots/means.json:
      title: Means, with their 95% intervals
      template: conf/plot_bars.json
      x: value
      y: name
      x_label: Mean score
  - data/stats/plots/scores.json:
      title: How the scores are spread
      template: conf/plot_scores.json
      x: score
      y: share
      x_label: Score, to the nearest tenth
      y_label: Share of the scores
