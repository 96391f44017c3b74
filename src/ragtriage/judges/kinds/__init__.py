"""One file for each kind of question: the question, its verdict, check, prompt and version."""
