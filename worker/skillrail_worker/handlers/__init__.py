"""The kinds of skill: Python code, a prompt, a remote service."""
