# A function of yours, sync or async, from a question to its answer and chunks. Or a LangChain
# runnable, a LlamaIndex query engine or a Haystack pipeline.
defaults:
  - none
  - optional /open@_here_: params  # from stages/hydra_plugins: a new param needs no +
  - _self_

name: python
function: null  # package.module:function, or path/to/file.py:function
params: {}  # keyword arguments for a function, or more inputs for a runnable or a pipeline
question_field: null  # the input of a runnable or a pipeline that takes the question, if it is not found
answer_field: null  # a dotted path, needed only where the reply does not use the usual names
contexts_field: null
concurrency: 4
timeout: null  # seconds for one question; null: no limit
