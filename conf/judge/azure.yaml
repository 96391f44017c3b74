# Azure OpenAI, through its v1 API.

defaults:
  - openai
  - _self_

name: azure
# The name of your deployment.
model: null
# The address of your resource, as in `https://RESOURCE.openai.azure.com/openai/v1`.
base_url: null
api_key_env: AZURE_OPENAI_API_KEY
embedding:
  model: local
