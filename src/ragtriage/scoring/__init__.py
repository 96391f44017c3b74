"""Running metrics over samples."""
