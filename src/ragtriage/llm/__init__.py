"""The client for OpenAI-compatible servers: limits, retries and reply validation."""
