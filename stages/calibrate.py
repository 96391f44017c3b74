"""Reads the frozen samples, and writes how closely the judges agree on one metric."""

from ragtriage.pipeline import calibrate, run

if __name__ == "__main__":
    run(calibrate)
