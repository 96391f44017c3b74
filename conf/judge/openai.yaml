# Any OpenAI-compatible endpoint. The other presets change a few of these values.
name: openai
model: gpt-6-luna
base_url: https://api.openai.com/v1
api_key_env: OPENAI_API_KEY  # the NAME of the variable that holds the key; null for no key
temperature: 0  # null leaves it to the server
reasoning_effort: none  # or low, medium, high; null leaves it to the server
extra_body: {}  # more fields for every chat request
replicate: 0  # another number is an independent draw, past the cache
profile: null  # a file that `ragtriage fit` wrote
concurrency: 8
requests_per_minute: null
tokens_per_minute: null
timeout: 120  # seconds for one request
context_tokens: 32000  # a bigger item is split over several requests
max_tokens: 4096  # the most for one reply, with its thinking
price:  # for a million tokens, in any one currency
  input: null
  output: null
batch:
  dir: null  # write requests here, and read replies from here
  submit: false  # have the provider run them, at half its price
embedding:  # for answer_relevancy only
  model: text-embedding-3-small  # local: a small model on this machine
  base_url: null  # null: the judge's own endpoint and key
  api_key_env: null
