"""Lets a run finish on the versions of skills that it was planned with, after a deploy."""
