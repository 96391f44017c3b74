dataset:
  name: starter
  path: conf/dataset/starter.json
  questions: 20
  seed: 0
  reword: false
generator:
  name: none
  model: null
  temperature: null
  top_k: null
  deps: []
  version: null
judge:
  name: local
  replicate: 0
  profile: null
ragas:
  metrics: []
engine:
  name: inline
metrics:
- retrieval_relevance
- retrieval_coverage
- answer_relevance
- answer_completeness
- clarity
- strict_faithfulness
rules: {}
scoring:
  tau: 0.7
  k: 5
  factual_mode: recall
  weights:
    strict_faithfulness: 0.4
    answer_relevance: 0.25
    answer_completeness: 0.25
    clarity: 0.1
diagnosis:
  low: 0.5
  high: 0.8
calibration:
  metrics: []
  judges: []
report:
  slice_by: []
stats:
  seed: 0
  resamples: 2000
cache:
  dir: null
run:
  name: null
