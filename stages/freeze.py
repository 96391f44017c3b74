"""Reads the items, asks the system, and writes the frozen samples."""

from ragtriage.pipeline import freeze, run

if __name__ == "__main__":
    run(freeze)
