"""Tracks which words of a request the plan used, and decides what the rest mean for it."""
