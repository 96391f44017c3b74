dataset:
  name: starter
  path: conf/dataset/starter.json
  questions: 20
  seed: 0
generator:
  name: none
  model: null
  temperature: null
  top_k: null
judge:
  name: local
  replicate: 0
metrics:
- retrieval_relevance
- retrieval_coverage
- answer_relevance
- answer_completeness
- clarity
- strict_faithfulness
scoring:
  tau: 0.7
stats:
  seed: 0
  resamples: 2000
cache:
  dir: null
run:
  name: null
