"""Matches a user's words against a table, and selects rows."""
