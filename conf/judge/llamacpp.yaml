# The llama-server program of llama.cpp.

defaults:
  - openai
  - _self_

name: llamacpp
# Any name for your model. The server ignores it, but it keeps two models apart in the cache.
model: null
base_url: http://127.0.0.1:8080/v1
api_key_env: null
concurrency: 2
timeout: 600
# Set this to the context size of one of the server's slots.
context_tokens: 4096
max_tokens: 1024
embedding:
  model: local
