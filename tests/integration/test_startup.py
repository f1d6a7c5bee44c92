"""The commands that people repeat import little. `benchmarks/startup.py` has the times."""

import subprocess
import sys

HEAVY = {
    *("celery", "kombu", "fastapi", "starlette", "mcp", "httpx", "openai", "jinja2", "jsonschema"),
    *("numpy", "torch", "fsspec", "filelock", "structlog", "pydantic_settings", "rich.console"),
    *("skillrail.planning", "skillrail.catalog.catalog", "skillrail.runs.control"),
}


def imported(done):
    assert done.returncode == 0, done.stderr
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in modules
    return modules


def test_status_and_runs_import_nothing_heavy(cluster):
    cluster.add_skill("idle", "def run(): return {}")
    run = cluster.client.submit(skills=["idle"])
    for command in (["status", run.id], ["runs"]):
        assert not HEAVY & imported(cluster.cli(*command, PYTHONPROFILEIMPORTTIME="1"))


def test_help_imports_not_even_the_client():
    command = [sys.executable, "-X", "importtime", "-m", "skillrail", "--help"]
    modules = imported(subprocess.run(command, capture_output=True, text=True))
    assert not {*HEAVY, "redis", "skillrail.settings"} & modules
