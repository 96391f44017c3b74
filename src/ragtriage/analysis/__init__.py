"""What the scores mean: statistics, diagnosis, comparison and audit."""
