"""Asks a language model for a plan."""
