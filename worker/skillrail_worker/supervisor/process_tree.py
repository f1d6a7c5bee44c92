"""A pool child and every process that its skills start, which must not outlast their attempt."""

import os
import resource
import secrets
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

#: A process that is stuck in the kernel cannot be waited for without end.
KILL_TIMEOUT_SECONDS = 5.0
#: Linux has ignored this limit since 2.4, but every process inherits it, even one that detaches
#: itself and empties its environment. So it can carry a mark.
_MARK = psutil.RLIMIT_LOCKS if sys.platform == "linux" else None
#: Python starts these once for a whole process, and they act for no skill.
_HELPERS = ("resource_tracker import main", "forkserver import main")
#: Runs an isolated skill.
GUEST_SCRIPT = str(Path(__file__).parents[1] / "handlers" / "isolated" / "start.py")


@dataclass(frozen=True)
class ProcessTree:
    leader: int
    mark: int

    @classmethod
    def create(cls) -> "ProcessTree":
        """This process leads a new session, out of reach of signals to the worker's group."""
        os.setsid()
        tree = cls(os.getpid(), 2**61 + secrets.randbits(60))
        if _MARK is not None:
            with suppress(ValueError):
                resource.setrlimit(_MARK, (tree.mark, resource.getrlimit(_MARK)[1]))
        return tree

    def members(self) -> list[psutil.Process]:
        """The living ones, the leader first. Asked by the leader, only the others."""
        pids = {pid for pid in psutil.pids() if self._holds(pid)}
        if self.leader in pids:
            with suppress(psutil.Error):
                pids |= {p.pid for p in psutil.Process(self.leader).children(recursive=True)}
        found = []
        for pid in sorted(pids - {os.getpid()}, key=lambda pid: pid != self.leader):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if not _has_ended(process) and not _is_own_helper(process):
                    found.append(process)
        return found

    def subprocesses(self) -> list[psutil.Process]:
        """Those that skills have started: not the leader, nor an isolated skill's own process."""
        others = [process for process in self.members() if process.pid != self.leader]
        return [process for process in others if not _is_guest_or_its_helper(process)]

    def end(self) -> None:
        """Returns once they are dead. It looks again, since one may have forked meanwhile."""
        deadline = time.monotonic() + KILL_TIMEOUT_SECONDS
        while time.monotonic() < deadline and [p for p in self.members() if _kill(p)]:
            time.sleep(0.005)

    def suspend_subprocesses(self) -> int:
        """Returns how many. If they were killed, the skill might think them finished and go on."""
        others = self.subprocesses()
        for process in others:
            with suppress(psutil.Error):
                process.suspend()
        return len(others)

    def _holds(self, pid: int) -> bool:
        with suppress(OSError):
            if os.getsid(pid) == self.leader:
                return True
            if sys.platform == "linux" and _MARK is not None:
                return resource.prlimit(pid, _MARK)[0] == self.mark
        return False


def _kill(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        process.send_signal(signal.SIGKILL)
        return True
    return False


def _has_ended(process: psutil.Process) -> bool:
    return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1


def _is_own_helper(process: psutil.Process) -> bool:
    command = " ".join(process.cmdline()) if process.ppid() == os.getpid() else ""
    return any(helper in command for helper in _HELPERS)


def _is_guest_or_its_helper(process: psutil.Process) -> bool:
    """A process that a guest forks has its command line too."""
    with suppress(psutil.Error):
        command, parent = " ".join(process.cmdline()), process.parent()
        if parent and GUEST_SCRIPT in parent.cmdline():
            return any(helper in command for helper in _HELPERS)
        return GUEST_SCRIPT in command
    return False
