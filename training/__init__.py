"""Training the local judge. docs/training.md says how, and on what."""
