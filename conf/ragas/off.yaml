# No comparison with RAGAS.
metrics: []
