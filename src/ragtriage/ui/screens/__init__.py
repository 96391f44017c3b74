"""A script for each page of the app."""
