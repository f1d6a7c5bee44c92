"""Every command's help can be drawn, which is where Typer and Click fall out across versions."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("command", [[], ["run"], ["retry"], ["skills", "call"], ["dlq", "list"]])
def test_help_is_shown(command):
    arguments = [sys.executable, "-m", "skillrail", *command, "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Usage" in done.stdout
