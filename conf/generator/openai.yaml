# A chat model that answers from the chunks already in the dataset.
defaults:
  - none
  - _self_

name: openai
model: gpt-4o-mini
base_url: https://api.openai.com/v1
api_key_env: OPENAI_API_KEY
temperature: 0
concurrency: 8
requests_per_minute: null
timeout: 120
max_tokens: 1024
