# Your endpoint. It is sent a JSON object by POST, and replies with one or with a stream.

defaults:
  - none
  - optional /open@_here_: params  # from stages/hydra_plugins: a new param needs no +
  - _self_

name: http
# The address of your endpoint.
url: null
# The NAME of the environment variable that holds a bearer token, if the endpoint needs one.
api_key_env: null
# More headers to send. Give each header's name, and the NAME of the environment variable that holds its
# value.
headers: {}
# More fields to add to every request.
params: {}
# The dotted path in the request that takes the question. A path that ends in messages gets the whole
# conversation.
question_field: question
# The field of the request that takes the earlier turns of a follow-up. With null, they are not sent.
history_field: history
# Where the reply holds the answer, as a dotted path such as `data.text`. It is needed only if the reply does
# not use one of the usual names.
answer_field: null
# Where the reply holds the retrieved chunks, given in the same way.
contexts_field: null
# How many questions are asked at once.
concurrency: 4
# The most requests to send in a minute. With null, there is no limit.
requests_per_minute: null
# How many seconds to wait for one answer.
timeout: 120
