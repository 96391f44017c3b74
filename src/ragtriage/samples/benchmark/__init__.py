"""The built-in benchmark: questions, and five answers to each."""
