"""Edits reach a worker that is already running."""

import json
import shutil
import tempfile
import time
from pathlib import Path

import pytest

from skillrail_worker.execution.task import CATALOG_MAX_AGE_SECONDS
from tests.cluster import until
from tests.skill_folders import SkillFolders


@pytest.fixture
def folders():
    # A short path, for the private Redis's socket.
    with tempfile.TemporaryDirectory() as place:
        folders = SkillFolders(Path(place).resolve())
        yield folders
        folders.skillrail("down")


def test_a_running_worker_follows_the_folders(folders):
    def run(name):
        return json.loads(folders.skillrail("run", "--skill", name, "--json").stdout)

    def says(n):
        return f"import os\ndef run(): return {{'n': {n}, 'worker': os.getppid()}}"

    folders.add("first", says(0))
    worker = run("first")["output"]["worker"]

    folder = folders.add("second", says(1), queue="other")
    assert run("second")["output"]["n"] == 1
    folders.write("first/main.py", says(2))
    stale_until = time.monotonic() + CATALOG_MAX_AGE_SECONDS
    until(lambda: run("first")["output"]["n"] == 2 and time.monotonic() > stale_until)

    folders.write("first/main.py", "def run(:")
    kept = run("first")
    assert kept["output"] == {"n": 2, "worker": worker}
    assert "last good version" in kept["warnings"][0]
    for command in (["run", "-s", "first"], ["submit", "-s", "first"], ["status", kept["id"]]):
        told = folders.skillrail(*command)
        assert "main.py: line 1: SyntaxError" in told.stdout + told.stderr
    folders.write("first/main.py", "")
    assert run("first")["output"] == {"n": 2, "worker": worker}
    folders.write("first/SKILL.md", "---\nname: [")
    assert run("first")["output"] == {"n": 2, "worker": worker}

    shutil.rmtree(folder)
    assert run("second")["error"]["code"] == "UNKNOWN_SKILL"
