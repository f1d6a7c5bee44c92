"""Saves Redis's data with redis-cli, which reads a URL in another way than redis-py does."""

import os
import shutil
import subprocess
from pathlib import Path

from skillrail.local.stack import Stack
from skillrail.sdk.errors import Unavailable
from skillrail.store.connection import Connection

_FLAGS = {
    "host": "-h",
    "port": "-p",
    "path": "-s",
    "username": "--user",
    "ssl_ca_certs": "--cacert",
    "ssl_ca_path": "--cacertdir",
    "ssl_certfile": "--cert",
    "ssl_keyfile": "--key",
}


def back_up(stack: Stack, target: Path) -> str:
    """Returns where the files are, which it does not copy."""
    stack.ensure(with_worker=False)
    store = stack.store()
    _save_redis(store.connection, target)
    return store.payloads.files.name


def _save_redis(connection: Connection, target: Path) -> None:
    """An earlier backup at `target` stays until this one is whole."""
    if not (program := shutil.which("redis-cli") or shutil.which("valkey-cli")):
        raise Unavailable("redis-cli is not installed.", suggestion="Install Redis's tools.")
    options = connection.options()
    command = [program]
    command += [
        w for name, flag in _FLAGS.items() if name in options for w in (flag, options[name])
    ]
    if connection.uses_tls:
        command += ["--tls", "--sni", options["host"]]
        command += ["--insecure"] if options.get("ssl_cert_reqs") == "none" else []
    # Not as an argument, which every user of the machine can read.
    login = {"REDISCLI_AUTH": options["password"]} if "password" in options else {}
    partial = target.with_name(f"{target.name}.partial")
    try:
        partial.touch(mode=0o600)
        done = subprocess.run(
            [*map(str, command), "--rdb", partial], env=os.environ | login, capture_output=True
        )
        if done.returncode or not partial.stat().st_size:
            raise Unavailable(
                f"redis-cli saved nothing: {done.stderr.decode(errors='replace').strip()}",
                code="BACKUP_FAILED",
                suggestion="The user needs the right to SYNC; a hosted Redis has snapshots.",
            )
        partial.replace(target)
    except OSError as error:
        raise Unavailable(
            f"{target} cannot be written: {error.strerror}.",
            code="BACKUP_FAILED",
            suggestion="Name a file in a folder that you can write to.",
        ) from error
    finally:
        if partial.is_file():
            partial.unlink()
