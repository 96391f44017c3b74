"""Reads one path of generator.deps, and writes its digest."""

from ragtriage.pipeline import run, watch

if __name__ == "__main__":
    run(watch)
