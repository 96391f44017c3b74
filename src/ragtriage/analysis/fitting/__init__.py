"""Fitting a judge's profile to people's labels, or to an LLM's verdicts."""
