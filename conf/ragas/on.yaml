# The real ragas package also scores the same samples, with the same endpoint and model. It needs the extra
# `[ragas]`.

# The metrics of RAGAS to run. The last three are left out if no item has a reference.
metrics:
  - faithfulness
  - answer_relevancy
  - context_relevance
  - response_groundedness
  - context_precision
  - context_recall
  - factual_correctness
