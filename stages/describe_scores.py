"""Reads the settings, and writes for each metric all that can change its scores."""

from ragtriage.pipeline import describe_scores, run

if __name__ == "__main__":
    run(describe_scores)
