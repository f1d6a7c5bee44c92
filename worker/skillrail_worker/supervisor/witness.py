"""Looks for the processes of attempts whose lease ran out on this machine.

Such an attempt may only be frozen. What `reconcile` says did not happen is believed only once a
worker has seen that nothing is left of it.
"""

import os
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from skillrail.sdk.values import digest
from skillrail.store.store import Store
from skillrail_worker.supervisor.process_tree import ProcessTree


def name_of(tree: ProcessTree) -> str:
    return f"{_host()} {tree.leader} {tree.mark}"


def witness_lost_attempts(store: Store) -> None:
    if wanted := store.sweeps.witness(_host(), {}):
        trees = {name: ProcessTree(*map(int, name.split()[1:])) for name in wanted}
        store.sweeps.witness(_host(), {name: bool(tree.members()) for name, tree in trees.items()})


@cache
def _host() -> str:
    """The same only for processes that see each other under the same pids."""
    with suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii")
        return digest(boot, Path("/proc/self/ns/pid").stat().st_ino, os.getuid())
    return digest(socket.gethostname(), psutil.boot_time(), os.getuid())
