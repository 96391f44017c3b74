# A function of yours, sync or async, that takes a question and returns its answer and chunks. It may also be
# a LangChain runnable, a LlamaIndex query engine or a Haystack pipeline.

defaults:
  - none
  - optional /open@_here_: params  # from stages/hydra_plugins: a new param needs no +
  - _self_

name: python
# The function or object to call, as package.module:name or path/to/file.py:name.
function: null
# More keyword arguments for a function, or more inputs for a runnable or a pipeline.
params: {}
# The input of a runnable or a pipeline that takes the question. It is needed only if ragtriage cannot find
# that input.
question_field: null
# Where the reply holds the answer, as a dotted path such as `data.text`. It is needed only if the reply does
# not use one of the usual names.
answer_field: null
# Where the reply holds the retrieved chunks, given in the same way.
contexts_field: null
# How many questions are asked at once. Use 1 for a function that is not thread-safe.
concurrency: 4
# How many seconds to wait for one answer. With null, there is no limit.
timeout: null
