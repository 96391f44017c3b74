# Your endpoint. It is sent a JSON object by POST, and replies with one.
defaults:
  - none
  - _self_

name: http
url: null
api_key_env: null  # the NAME of the variable that holds a bearer token
question_field: question
history_field: history  # for the earlier turns of a follow-up; null: they are not sent
answer_field: null  # a dotted path, needed only where the reply does not use the usual names
contexts_field: null
concurrency: 4
requests_per_minute: null
timeout: 120
