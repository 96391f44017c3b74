# The real ragas package, on the same samples, endpoint and model. Needs the extra [ragas].
metrics:
  - faithfulness
  - answer_relevancy
  - context_relevance
  - response_groundedness
  # These three are left out if no item has a reference.
  - context_precision
  - context_recall
  - factual_correctness
