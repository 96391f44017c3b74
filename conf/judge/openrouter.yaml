# OpenRouter. A model's name begins with its maker's.

defaults:
  - openai
  - _self_

name: openrouter
model: openai/gpt-6-luna
base_url: https://openrouter.ai/api/v1
api_key_env: OPENROUTER_API_KEY
embedding:
  model: local
