"""One file a metric: verdicts in, a Score out, and no I/O."""
