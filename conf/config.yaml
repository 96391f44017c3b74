# The settings that do not belong to a preset. Change any setting with `key=value` on the command line, or
# with `dvc exp run -S key=value` in the pipeline.

defaults:
  - dataset: starter
  - generator: none
  - judge: local
  - ragas: 'off'
  - engine: inline
  - optional open: keys  # from stages/hydra_plugins: a new rule needs no +
  - _self_

# The metrics that `eval` and the pipeline run. Write module:name for a metric of your own.
metrics:
  - retrieval_relevance
  - retrieval_coverage
  - answer_relevance
  - answer_completeness
  - clarity
  - strict_faithfulness

# Your rules in plain words, for an LLM judge. Each adds the metric `rule_<name>`. An example is `no_refunds:
# The answer never promises a refund.`
rules: {}

scoring:
  # A chunk counts as relevant if the judge rates its relevance at least this high.
  tau: 0.7
  # How many of the first results precision_at_k, recall_at_k and ndcg_at_k look at.
  k: 5
  # What factual_correctness measures. With recall, it is how much of the reference the answer covers. With
  # precision, it is how much of the answer the reference backs. f1 combines the two.
  factual_mode: recall
  # How much each metric counts in answer_overall, which agentic mode adds.
  weights:
    strict_faithfulness: 0.4
    answer_relevance: 0.25
    answer_completeness: 0.25
    clarity: 0.1

diagnosis:
  # A score under this counts as low when an item's outcome and cause are decided.
  low: 0.5
  # A score of at least this counts as high when an item's outcome and cause are decided.
  high: 0.8

calibration:
  # The metrics on which the pipeline compares several judges. Each gets a stage of its own.
  metrics: []
  # The two or more judges that those stages compare, such as `[local, 'ollama judge.model=llama3.1']`.
  judges: []

report:
  # Columns of your own by which the report breaks down the scores and the causes.
  slice_by: []

stats:
  # The seed with which an audit chooses its items and computes its intervals.
  seed: 0
  # How many bootstrap samples an audit's intervals are computed from.
  resamples: 2000

cache:
  # The folder that keeps the judges' verdicts. With null, it is your user cache folder, which every project
  # and experiment shares.
  dir: null

run:
  # The name of the run's folder under reports/. With null, it is named after the data, the system and the
  # judge, with a digest of everything else.
  name: null
