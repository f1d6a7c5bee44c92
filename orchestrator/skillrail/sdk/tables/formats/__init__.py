"""Reads and writes each kind of file."""
