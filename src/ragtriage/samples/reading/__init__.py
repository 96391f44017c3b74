"""A user's files and frames as samples."""
