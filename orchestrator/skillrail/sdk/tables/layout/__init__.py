"""Finds the header, and the rows that are not data."""
