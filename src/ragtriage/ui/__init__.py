"""The local app, for people who write no code. It holds no evaluation logic."""
