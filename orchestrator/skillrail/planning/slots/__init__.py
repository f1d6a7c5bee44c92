"""Fills a skill's inputs from the words of a request."""
