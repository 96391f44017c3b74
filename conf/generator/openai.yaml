# A chat model that answers from the chunks already in the dataset.
defaults:
  - none
  - _self_

name: openai
model: gpt-6-luna
base_url: https://api.openai.com/v1
api_key_env: OPENAI_API_KEY
temperature: 0
reasoning_effort: none  # or low, medium, high; null leaves it to the server
extra_body: {}  # more fields for every request
concurrency: 8
requests_per_minute: null
tokens_per_minute: null
timeout: 120
max_tokens: 1024
