# RAGAS is not run.

metrics: []
