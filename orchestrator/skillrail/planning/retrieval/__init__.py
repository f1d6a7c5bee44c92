"""Ranks skills against a request, and selects among them with no language model."""
