# Override anything here with `dvc exp run -S key=value`, or `key=value` on the command line.
defaults:
  - dataset: starter
  - generator: none
  - judge: local
  - _self_

metrics:
  - retrieval_relevance
  - retrieval_coverage
  - answer_relevance
  - answer_completeness
  - clarity
  - strict_faithfulness

scoring:
  tau: 0.7  # a chunk is relevant from this relevance up

stats:
  seed: 0
  resamples: 2000

cache:
  dir: null  # null: the user's cache folder, which every project and experiment shares

run:
  name: null  # null: named after the dataset, the generator and the judge
