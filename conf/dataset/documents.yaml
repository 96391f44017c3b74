# Questions that an LLM writes from your Markdown, text, HTML and PDF files.

name: documents
# Set this to the folder of your documents.
path: conf/dataset/documents.yaml
# The encoding of a text file that has no byte order mark, such as windows-1252 or gbk.
encoding: utf-8
# How many questions to write.
questions: 50
# The seed that chooses the passages to ask about.
seed: 0
# The LLM that writes the questions in the pipeline, given as a judge's preset and its overrides, such as
# `'ollama judge.model=llama3.1'`. It is separate from `judge`, so that you can change the judge and keep the
# questions.
writer: null
