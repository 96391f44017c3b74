"""Reads the frozen samples, and writes one metric's scores and calls."""

from ragtriage.pipeline import run, score

if __name__ == "__main__":
    run(score)
