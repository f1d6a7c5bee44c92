"""Checks a plan's bindings against the skills' schemas, before it runs."""
