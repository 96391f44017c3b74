# A chat model that answers from the chunks already in the dataset.

defaults:
  - none
  - _self_

name: openai
# The name of the model, as the server knows it.
model: gpt-6-luna
# The address of the server's OpenAI-compatible API.
base_url: https://api.openai.com/v1
# The NAME of the environment variable that holds the API key. Use null if the server needs no key.
api_key_env: OPENAI_API_KEY
# The sampling temperature. With null, the server chooses.
temperature: 0
# How much the model may think: none, low, medium or high. With null, the server chooses.
reasoning_effort: none
# More fields to add to every chat request. A field that is set to null is left out of the request.
extra_body: {}
# How many requests may be under way at once.
concurrency: 8
# The most requests to send in a minute. With null, there is no limit.
requests_per_minute: null
# The most tokens to use in a minute. With null, there is no limit.
tokens_per_minute: null
# How many seconds to wait for one request.
timeout: 120
# The most tokens that one reply may have, including the model's thinking.
max_tokens: 1024
