# llama-server. context_tokens is the context of one of its slots.
defaults:
  - openai
  - _self_

name: llamacpp
model: null  # the server ignores it, but it keeps two models apart in the cache
base_url: http://127.0.0.1:8080/v1
api_key_env: null
concurrency: 2
timeout: 600
context_tokens: 4096
max_tokens: 1024
embedding:
  model: local
