# Override anything here with `dvc exp run -S key=value`, or `key=value` on the command line.
defaults:
  - dataset: starter
  - generator: none
  - judge: local
  - ragas: 'off'
  - engine: inline
  - optional open: keys  # from stages/hydra_plugins: a new rule needs no +
  - _self_

metrics:
  - retrieval_relevance
  - retrieval_coverage
  - answer_relevance
  - answer_completeness
  - clarity
  - strict_faithfulness

# Your rules in plain words, for an LLM judge. Each adds the metric rule_<name>. For example:
#   no_refunds: The answer never promises a refund.
rules: {}

scoring:
  tau: 0.7  # a chunk is relevant from this relevance up
  k: 5  # the depth of precision, recall and NDCG
  factual_mode: recall  # or precision, or f1
  weights:  # of answer_overall, in agentic mode
    strict_faithfulness: 0.4
    answer_relevance: 0.25
    answer_completeness: 0.25
    clarity: 0.1

diagnosis:
  low: 0.5  # a score under this is low
  high: 0.8  # a score from this up is high

calibration:  # the pipeline's optional stage
  metrics: []  # each gets a stage
  judges: []  # two or more, such as [local, 'ollama judge.model=llama3.1']

report:
  slice_by: []  # columns of yours to break the scores and the causes down by

stats:  # for an audit: the items that it draws, and the bootstrap of its intervals
  seed: 0
  resamples: 2000

cache:
  dir: null  # null: the user's cache folder, which every project and experiment shares

run:
  name: null  # null: named after the data, the system and the judge, with a digest of all else
