"""Golden sets: questions that a model writes from a folder of documents."""
