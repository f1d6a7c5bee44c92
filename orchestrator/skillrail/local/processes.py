"""Starts, recognises and ends the processes that Skillrail itself starts."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil
from pydantic import BaseModel

from skillrail.sdk.private import private_file
from skillrail.settings import Settings

MAX_LOG_BYTES = 20 * 2**20


class Started(BaseModel):
    """A process, told from a later one with the same pid by when it started."""

    pid: int
    since_boot: float

    @classmethod
    def of(cls, pid: int) -> "Started":
        return Started(pid=pid, since_boot=psutil.Process(pid).create_time() - psutil.boot_time())

    def is_running(self) -> bool:
        with suppress(psutil.Error):
            return is_alive(self.pid) and abs(self.of(self.pid).since_boot - self.since_boot) < 1.5
        return False

    def terminate(self) -> None:
        if self.is_running():
            with suppress(psutil.NoSuchProcess):
                psutil.Process(self.pid).terminate()

    def kill(self) -> None:
        if self.is_running():
            kill_tree(self.pid)


def python_module(module: str, *arguments: str) -> list[str]:
    """With -P, so that a file in the user's folder cannot shadow a library."""
    return [sys.executable, "-P", "-m", module, *arguments]


@contextmanager
def handing_over(settings: Settings) -> Iterator[IO[bytes]]:
    """A standard input for a worker, which reads the settings from it with `handed_settings`."""
    with tempfile.TemporaryFile() as handed:
        pickle.dump(settings, handed)
        handed.seek(0)
        yield handed


def handed_settings() -> Settings:
    settings: Settings = pickle.load(sys.stdin.buffer)
    return settings


def start_in_background(
    command: Sequence[str], log: Path, umask: int = -1, stdin: IO[bytes] | None = None
) -> Started:
    """The process outlives this one, and takes no Ctrl-C from its terminal."""
    if log.exists() and log.stat().st_size > MAX_LOG_BYTES:
        log.replace(log.with_suffix(".old.log"))
    with private_file(log).open("ab") as output:
        process = subprocess.Popen(
            command,
            stdin=stdin or subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            umask=umask,
            start_new_session=True,
        )
    started = Started.of(process.pid)
    threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie
    return started


def leave_deleted_folder() -> None:
    """A worker may outlive the folder that it was started in, and libraries fail in none."""
    try:
        Path.cwd()
    except FileNotFoundError:
        os.chdir("/")


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_tree(pid: int) -> None:
    """Kills a process and whatever it started."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
