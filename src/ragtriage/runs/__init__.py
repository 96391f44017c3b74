"""A job, its results, and the folder that keeps them."""
