"""Notices a pool child that leaks, so that it is replaced before later skills pay for it."""

import os
import resource
import threading
from dataclasses import dataclass, field
from functools import cache

import psutil

_process_of = cache(psutil.Process)  # making one costs as much as asking it


def _usage() -> dict[str, float]:
    process = _process_of(os.getpid())
    return {
        "MB of memory": process.memory_info().rss / 2**20,
        "open files": process.num_fds(),
        "threads": threading.active_count(),
    }


def _ceilings() -> dict[str, float]:
    """More than a child may gain between its steps, even by loading models."""
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return {
        "MB of memory": psutil.virtual_memory().total / 2**20 / 4,
        "open files": min(files / 2, 512) if files > 0 else 512,
        "threads": 256,
    }


#: What a child may gain on top of what each skill took at its first call.
ALLOWED_LEAK = {"MB of memory": 256, "open files": 128, "threads": 64}


@dataclass
class LeakDetector:
    """A skill's first call loads its libraries and models, which are kept warm on purpose."""

    _ceilings: dict[str, float] = field(default_factory=_ceilings)
    _at_start: dict[str, float] = field(default_factory=_usage)
    _last: dict[str, float] = field(default_factory=_usage)
    _leaked: dict[str, float] = field(default_factory=lambda: dict.fromkeys(ALLOWED_LEAK, 0))
    _warm: set[str] = field(default_factory=set)

    def after(self, skill: str) -> str | None:
        """What the child has too much of, after a step of this skill."""
        before, self._last = self._last, _usage()
        is_warm = skill in self._warm
        self._warm.add(skill)
        for what, amount in self._last.items():
            if is_warm:
                self._leaked[what] += amount - before[what]
            gained = amount - self._at_start[what]
            if self._leaked[what] > ALLOWED_LEAK[what] or gained > self._ceilings[what]:
                return f"it has gained {gained:.0f} {what}"
        return None
