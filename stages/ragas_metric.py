"""Reads the frozen samples, and writes the scores and calls of one of RAGAS's metrics."""

from ragtriage.pipeline import ragas, run

if __name__ == "__main__":
    run(ragas)
