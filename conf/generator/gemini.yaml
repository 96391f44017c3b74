# Gemini's OpenAI-compatible endpoint. From Gemini 3 on, thinking can be lowered but not turned off.

defaults:
  - openai
  - _self_

model: gemini-3.6-flash
base_url: https://generativelanguage.googleapis.com/v1beta/openai
api_key_env: GEMINI_API_KEY
reasoning_effort: minimal
