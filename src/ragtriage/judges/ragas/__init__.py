"""RAGAS as a judge, for comparison."""
