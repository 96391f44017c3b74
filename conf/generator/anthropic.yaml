# Anthropic's OpenAI-compatible endpoint. It ignores reasoning_effort, and its newer models refuse a temperature.

defaults:
  - openai
  - _self_

model: claude-haiku-5-5
base_url: https://api.anthropic.com/v1
api_key_env: ANTHROPIC_API_KEY
temperature: null
reasoning_effort: null
