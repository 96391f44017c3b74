# Your own questions, logged answers or traces: JSONL, JSON, CSV, TSV, xlsx or Parquet.

name: file
# In the pipeline, set this to your file, or to a folder of such files.
path: conf/dataset/file.yaml
# The encoding of a text file that has no byte order mark, such as windows-1252 or gbk.
encoding: utf-8
# The name of the sheet to read in a workbook.
sheet: null
# The row that holds the columns' names, counted from 1. With null, it is the row that names the question.
header_row: null
# The dotted path to the list of items in a JSON file that has several lists, such as `splits.test`.
rows: []
# The columns to leave out.
ignore: []
# Read only this many items, chosen at random. With null, all are read.
sample: null
# The seed of that random choice.
seed: 0
# Keep only the items from this date or time on. It is in UTC unless it names a zone.
since: null
# Keep only the items up to and including this date or time.
until: null
# With true, rows that cannot be read are left out, and the report says why. With false, they stop the run.
skip_bad_rows: false
# Which column holds each field, where the usual names do not settle it, as in
# `dataset.columns.answer=bot_said`. A value may be a dotted path, and contexts may take several columns.
columns:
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
