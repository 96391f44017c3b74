"""Text as spans of what was written."""
