# LM Studio's server, with a model that you have loaded there.

defaults:
  - openai
  - _self_

name: lmstudio
model: null
base_url: http://127.0.0.1:1234/v1
api_key_env: null
concurrency: 2
timeout: 600
# Set this to the context length that the model was loaded with.
context_tokens: 4096
max_tokens: 1024
embedding:
  model: local
