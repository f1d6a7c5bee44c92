"""A small process that outlives a killed worker, to end what its skills had started."""

import os
import select
import subprocess
import sys
from contextlib import suppress

import psutil

from skillrail_worker.supervisor.process_tree import ProcessTree

POLL_SECONDS = 0.1


def start_reaper(inbox: int) -> None:
    """`inbox` is a pipe, to which each pool child writes with `register`."""
    command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
    subprocess.run(command, stdin=inbox, start_new_session=True, check=True)


def register(tree: ProcessTree, outbox: int) -> None:
    with suppress(BrokenPipeError):  # someone killed the reaper, which is no reason to stop
        os.write(outbox, f"{tree.leader} {tree.mark}\n".encode())


def _reap(worker: psutil.Process) -> None:
    trees: dict[ProcessTree, psutil.Process | None] = {}
    is_last_round = False
    while not is_last_round:
        is_last_round = not _lives(worker)
        if select.select([0], [], [], 0 if is_last_round else POLL_SECONDS)[0]:
            for line in os.read(0, 2**16).splitlines():
                tree = ProcessTree(*map(int, line.split()))
                trees[tree] = None
                with suppress(psutil.Error):
                    trees[tree] = psutil.Process(tree.leader)
        # A tree is forgotten with its leader, whose pid another process may get.
        for tree in [tree for tree, leader in trees.items() if is_last_round or not _lives(leader)]:
            tree.end()
            del trees[tree]


def _lives(process: psutil.Process | None) -> bool:
    with suppress(psutil.Error):
        return bool(process and process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


if __name__ == "__main__":
    watched = psutil.Process(int(sys.argv[1]))
    if not os.fork():  # no longer the worker's descendant, so a kill of those spares it
        _reap(watched)
