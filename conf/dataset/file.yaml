# Your own questions or logged answers: JSONL, JSON, CSV, TSV, xlsx or Parquet.
name: file
path: conf/dataset/file.yaml  # set this to your file
encoding: utf-8  # for a text file with no byte order mark, such as windows-1252 or gbk
columns:  # needed only where the usual names do not settle it
  id: null
  question_id: null
  question: null
  answer: null
  contexts: null
  context_ids: null
  reference: null
  relevant_ids: null
  keywords: null
  history: null
  conversation_id: null
  answerable: null
  reference_contexts: null
