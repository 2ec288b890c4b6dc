"""Scores answers against a question set and gates on the result."""
