# An Ollama server.

defaults:
  - openai
  - _self_

name: ollama
model: null
base_url: http://127.0.0.1:11434/v1
api_key_env: null
concurrency: 2
timeout: 600
# Keep this within Ollama's context size, because Ollama cuts a longer prompt without warning.
context_tokens: 4096
max_tokens: 1024
embedding:
  model: local
