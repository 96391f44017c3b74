"""Reads the generator's settings and code, and writes a digest of all that shapes an answer."""

from ragtriage.pipeline import describe_system, run

if __name__ == "__main__":
    run(describe_system)
