# A vLLM server.

defaults:
  - openai
  - _self_

name: vllm
model: null
base_url: http://127.0.0.1:8000/v1
api_key_env: null
concurrency: 16
# Set this to the server's --max-model-len.
context_tokens: 8192
max_tokens: 2048
embedding:
  model: local
