"""A real Redis and real workers, on loopback, for tests and benchmarks."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

import redis
import yaml

from skillrail import Client
from skillrail.local.redis_server import find_server
from skillrail.settings import BUNDLED

T = TypeVar("T")

#: Generous, since it only bounds how long a failing test takes.
PATIENCE_SECONDS = 90


def until(condition: Callable[[], T | None], timeout: float = PATIENCE_SECONDS) -> T:
    """Waits for the condition to be true, and returns its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} is still false after {timeout} s")
        time.sleep(0.02)
    return value


def share_vectors(home: Path) -> None:
    """Spares a new home the encoding of the built-in skills' examples."""
    home.mkdir(exist_ok=True)
    vectors = Path(os.environ.get("SKILLRAIL_HOME", "~/.skillrail"), "embeddings").expanduser()
    if vectors.exists():
        (home / "embeddings").symlink_to(vectors)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Process:
    """A process in a group of its own, with its output in a file."""

    def __init__(self, command: list[str], log: Path, env: dict[str, str] | None = None) -> None:
        self.log = log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                command,
                stdout=output,
                stderr=output,
                env=env,
                cwd=log.parent,
                start_new_session=True,
            )
        self.pid = self.popen.pid

    def signal_group(self, number: signal.Signals) -> None:
        if self.popen.returncode is None:  # once it is reaped, its pid may be another's
            with suppress(ProcessLookupError):
                os.killpg(self.pid, number)

    def kill(self) -> None:
        self.signal_group(signal.SIGKILL)
        self.popen.wait()


class RedisServer:
    """With the project's own redis.conf, and `options` over it."""

    def __init__(self, folder: Path, **options: object) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        login = {"password": options.get("requirepass")}
        self.client: Any = redis.Redis.from_url(self.url, decode_responses=True, **login)
        self._folder = folder
        self._options = {"port": self.port, "bind": "127.0.0.1", "dir": folder, **options}
        self.start()

    def start(self, **options: object) -> None:
        # A copy, since a sentinel has Redis rewrite its file.
        command = [find_server(), str(shutil.copy(BUNDLED / "config" / "redis.conf", self._folder))]
        for name, value in (self._options | options).items():
            command += [f"--{name}", *str(value).split(" ")]
        self.process = Process(command, self._folder / "redis.log")
        until(self._answers)

    def kill(self) -> None:
        self.process.kill()

    def _answers(self) -> bool:
        try:
            return bool(self.client.ping())
        except redis.ConnectionError:
            return False


class Cluster:
    """A Redis, a folder of skills, and the workers started on them.

    Keywords are settings, written to a skillrail.yaml that clients and workers share.
    """

    def __init__(
        self, folder: Path, redis_options: dict[str, object] | None = None, **settings: Any
    ) -> None:
        self.folder = folder
        self.redis = RedisServer(folder / "redis", **(redis_options or {}))
        self.skills = folder / "skills"
        self.skills.mkdir()
        self.processes: list[Process] = []
        self._settings: dict[str, Any] = {}
        self.env = {
            "SKILLRAIL_CONFIG": str(folder / "skillrail.yaml"),
            "SKILLRAIL_HOME": str(folder / "home"),
            "SKILLRAIL_REDIS_URL": self.redis.url,
        }
        defaults = {"lease_seconds": 2, "builtin_skills": False, "skills_path": [str(self.skills)]}
        self.configure(**defaults | settings)

    def configure(self, **settings: Any) -> None:
        """For the client and for the workers started from now on."""
        self._settings |= settings
        (self.folder / "skillrail.yaml").write_text(yaml.safe_dump(self._settings))
        self.client = self.new_client()

    @property
    def lease_seconds(self) -> float:
        return float(self._settings["lease_seconds"])

    def outlast_leases(self, count: float) -> None:
        """Lets time pass on Redis's clock, to show that nothing expires in it."""
        end = self._now() + count * self.lease_seconds
        until(lambda: self._now() >= end)

    def _now(self) -> float:
        seconds, microseconds = self.redis.client.time()
        return float(seconds + microseconds / 1e6)

    def new_client(self, **env: str) -> Client:
        with mock.patch.dict(os.environ, self.env | env):
            return Client()

    def add_skill(
        self, name: str, code: str | None = None, root: Path | None = None, **manifest: Any
    ) -> None:
        folder = (root or self.skills) / name
        folder.mkdir(parents=True, exist_ok=True)
        if code:
            (folder / "main.py").write_text(textwrap.dedent(code))
        fields = {"name": name, "description": f"The {name} skill.", "version": "1.0.0"} | manifest
        if "main_workflow" not in fields:
            fields.setdefault("max_retries", 2)  # the default takes most of a minute to use up
        fields = {name: value for name, value in fields.items() if value is not None}
        draft = folder / "SKILL.draft"
        draft.write_text(f"---\n{yaml.safe_dump(fields)}---\n")
        draft.replace(folder / "SKILL.md")

    def start(self, *arguments: str, **env: str) -> Process:
        """A `skillrail` command in the background."""
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        command = [sys.executable, "-m", "skillrail", *arguments]
        self.processes.append(Process(command, log, os.environ | self.env | env))
        return self.processes[-1]

    def start_worker(self, *arguments: str, wait: bool = True, **env: str) -> Process:
        worker = self.start("worker", *arguments, **env)

        def is_ready() -> bool:
            assert worker.popen.poll() is None, worker.log.read_text()
            return any(info["pid"] == worker.pid for info in self.client.workers())

        if wait:
            until(is_ready)
        return worker

    def cli(self, *arguments: object, **env: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, "-m", "skillrail", *map(str, arguments)],
            env=os.environ | self.env | env,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )

    def cli_json(self, *arguments: object, exit_code: int = 0, **env: str) -> Any:
        done = self.cli(*arguments, "--json", **env)
        assert done.returncode == exit_code, done.stdout + done.stderr
        return json.loads(done.stdout)

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
        self.redis.kill()
