"""Runs that Skillrail submits by itself. Every worker tries, and a key makes it happen once."""
