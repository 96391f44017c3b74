# Your own questions, logged answers or traces: JSONL, JSON, CSV, TSV, xlsx or Parquet.
name: file
path: conf/dataset/file.yaml  # set this to your file, or to a folder of them
encoding: utf-8  # for a text file with no byte order mark, such as windows-1252 or gbk
sheet: null  # the name of a workbook's sheet
header_row: null  # counted from 1; null: the row that names the question
rows: []  # the dotted path to a JSON file's list of items, if it has several
ignore: []  # columns to leave out
sample: null  # draw this many items at random
seed: 0  # of that draw
since: null  # keep the items from this date or time on, in UTC
until: null  # and up to this one
skip_bad_rows: false  # leave out the rows that cannot be read, and say why in the report
columns:  # a column or a dotted path, where the usual names do not settle it; contexts takes several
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
  generated_at: null
  generation_seconds: null
