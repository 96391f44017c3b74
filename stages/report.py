"""Reads the samples, their scores and the tables, and writes the run folder."""

from ragtriage.pipeline import report, run

if __name__ == "__main__":
    run(report)
