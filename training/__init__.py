"""Training the local judge. docs/local-judge.md says how, and on what."""
