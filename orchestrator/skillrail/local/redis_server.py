"""The private Redis: the system's own server, on a Unix socket, keeping every write."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from skillrail.local.append_only_file import newest_file, repair, torn_parts
from skillrail.local.processes import Started, start_in_background
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.values import digest
from skillrail.settings import BUNDLED

START_SECONDS = 120
#: The longest path that a Unix socket may have on every system.
MAX_SOCKET_PATH_BYTES = 100

_INSTALL_COMMANDS = {
    "brew": "brew install redis",
    "apt-get": "sudo apt-get install -y redis-server",
    "dnf": "sudo dnf install -y redis",
    "pacman": "sudo pacman -S valkey",
    "apk": "sudo apk add redis",
    "zypper": "sudo zypper install redis",
}


def socket_path(home: Path) -> Path:
    path = home / "redis" / "redis.sock"
    if len(os.fsencode(path)) <= MAX_SOCKET_PATH_BYTES:
        return path
    # Not $TMPDIR, which differs from shell to shell.
    folder = Path("/tmp" if Path("/tmp").is_dir() else tempfile.gettempdir())
    folder /= f"skillrail-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise Unavailable(
            f"{folder} belongs to another user.", suggestion="Shorten SKILLRAIL_HOME."
        )
    return folder / f"{digest(str(home))[:16]}.sock"


def find_server() -> str:
    if server := shutil.which("redis-server") or shutil.which("valkey-server"):
        return server
    usual = _INSTALL_COMMANDS["brew" if sys.platform == "darwin" else "apt-get"]
    command = next((c for tool, c in _INSTALL_COMMANDS.items() if shutil.which(tool)), usual)
    raise Unavailable(
        "redis-server is not installed, and SKILLRAIL_REDIS_URL is not set.",
        code="REDIS_NOT_INSTALLED",
        suggestion=f"Run: {command}",
    )


def running_redis(home: Path) -> Started | None:
    """One that answers although its record is lost. A second would write to the same file."""
    with suppress(redis.RedisError, psutil.Error), _client(home) as client:
        return Started.of(client.info("server")["process_id"])
    return None


def damage(home: Path) -> Unavailable | None:
    """What Redis's own checker finds that a start would not mend."""
    file = newest_file(home / "redis")
    if not file or torn_parts(file):
        return None
    manifest = file.with_name("appendonly.aof.manifest")
    checked = manifest if manifest.exists() else file
    server = find_server()
    checker = Path(server).name.replace("server", "check-aof")  # the server, under another name
    if not subprocess.run([checker, checked], executable=server, capture_output=True).returncode:
        return None
    return Unavailable(
        f"The private Redis cannot start: {checked} is damaged before its end.",
        code="REDIS_DAMAGED",
        suggestion=f"Restore a backup. Or copy {home / 'redis'} and run `{checker} --fix {checked}`"
        ", which drops all that follows the damage: steps may then run again.",
    )


def start_redis(home: Path, tell: Callable[[str], None]) -> Started:
    folder, socket = home / "redis", socket_path(home)
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        if copy := repair(folder):
            tell(f"Dropped an unfinished write from Redis's file, which was saved as {copy}.")
    except OSError as error:
        raise Unavailable(
            f"Redis's file in {folder} could not be checked and mended: {error.strerror}.",
            code="REDIS_UNAVAILABLE",
            suggestion="Check its permissions, and the free space.",
        ) from error
    options = {"port": 0, "unixsocket": socket, "unixsocketperm": 700, "dir": folder}
    command = [find_server(), str(BUNDLED / "config" / "redis.conf")]
    command += [word for name, value in options.items() for word in (f"--{name}", str(value))]
    return start_in_background(command, home / "redis.log", umask=0o077)


def await_redis(home: Path, server: Started) -> None:
    deadline = time.monotonic() + START_SECONDS
    with _client(home) as client:
        while server.is_running() and time.monotonic() < deadline:
            try:
                client.ping()
                return
            except redis.ConnectionError:
                time.sleep(0.01)
    raise damage(home) or Unavailable(
        "The private Redis did not start.",
        code="REDIS_UNAVAILABLE",
        suggestion=f"Its log is {home / 'redis.log'}.",
    )


def _client(home: Path) -> Any:
    return redis.Redis(unix_socket_path=str(socket_path(home)), retry=Retry(NoBackoff(), 0))
