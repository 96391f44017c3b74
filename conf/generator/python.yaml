# A function of yours, sync or async, from a question to a dict of its answer and chunks.
defaults:
  - none
  - _self_

name: python
function: null  # package.module:function, or path/to/file.py:function
concurrency: 4
timeout: null  # seconds for one question; null: no limit
