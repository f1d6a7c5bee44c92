"""Runs a skill in a process and an environment of its own.

That process, the guest, may hold any version of any package, so it imports only the standard
library and those modules of ours that need no more. The real `Context` stays in the worker's
process, the host, and the guest calls it there.
"""
