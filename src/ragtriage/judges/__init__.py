"""Typed questions in, typed verdicts out."""
