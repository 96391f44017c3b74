# Azure OpenAI, through its v1 API.
defaults:
  - openai
  - _self_

name: azure
model: null  # your deployment's name
base_url: null  # https://RESOURCE.openai.azure.com/openai/v1
api_key_env: AZURE_OPENAI_API_KEY
embedding:
  model: local
