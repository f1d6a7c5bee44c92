"""Runs a skill or a workflow in a test: with the worker's own executor, and no Redis."""

from skillrail.testing.run import SandboxRun
from skillrail.testing.sandbox import Sandbox, assert_crash_safe, run_skill

__all__ = ["Sandbox", "SandboxRun", "assert_crash_safe", "run_skill"]
