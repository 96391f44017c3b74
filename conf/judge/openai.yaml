# OpenAI, or any other OpenAI-compatible endpoint. The other LLM presets change a few of these values.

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
# Give a new number to have everything judged again, independently of the verdicts in the cache.
replicate: 0
# The path of a profile that `ragtriage fit` wrote from your labels. With null, the judge is used as shipped.
profile: null
# How many requests may be under way at once.
concurrency: 8
# The most requests to send in a minute. With null, there is no limit.
requests_per_minute: null
# The most tokens to use in a minute. With null, there is no limit.
tokens_per_minute: null
# How many seconds to wait for one request.
timeout: 120
# The size of the model's context in tokens. A larger item is split over several requests.
context_tokens: 32000
# The most tokens that one reply may have, including the model's thinking.
max_tokens: 4096
price:
  # The price of a million prompt tokens, in any currency. Costs are shown only if both prices are set.
  input: null
  # The price of a million reply tokens, in the same currency.
  output: null
batch:
  # A folder to which requests are written as batch files, and from which their replies are read.
  dir: null
  # With true, the batch files are uploaded to the provider, who runs them at half the price.
  submit: false
embedding:
  # The embedding model, which only answer_relevancy uses. With local, a small model runs on this machine.
  model: text-embedding-3-small
  # The address of the embedding server. With null, the judge's own endpoint and key are used.
  base_url: null
  # The NAME of the environment variable that holds the embedding server's key.
  api_key_env: null
