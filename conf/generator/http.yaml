# Your endpoint. It is sent a JSON object by POST, and replies with one or with a stream.
defaults:
  - none
  - optional /open@_here_: params  # from stages/hydra_plugins: a new param needs no +
  - _self_

name: http
url: null
api_key_env: null  # the NAME of the variable that holds a bearer token
headers: {}  # each header's name, and the NAME of the variable that holds its value
params: {}  # more fields for every request
question_field: question  # a dotted path; one that ends in messages gets the whole conversation
history_field: history  # for the earlier turns of a follow-up; null: they are not sent
answer_field: null  # a dotted path, needed only where the reply does not use the usual names
contexts_field: null
concurrency: 4
requests_per_minute: null
timeout: 120
