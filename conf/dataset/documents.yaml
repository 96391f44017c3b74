# Questions that an LLM writes from your Markdown, text, HTML and PDF files.
name: documents
path: conf/dataset/documents.yaml  # set this to the folder of your documents
encoding: utf-8  # for a file with no byte order mark, such as windows-1252 or gbk
questions: 50
seed: 0
# In the pipeline: a judge's preset and its overrides, such as 'ollama judge.model=llama3.1'.
# It is apart from `judge`, so that another judge scores the same questions.
writer: null
