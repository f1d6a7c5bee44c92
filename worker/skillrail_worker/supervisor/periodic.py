"""Runs the worker's periodic jobs on threads of their own. Celery's timers die with Redis."""

import logging
import threading
import time
from collections.abc import Callable

from skillrail.sdk.errors import SkillrailError

log = logging.getLogger(__name__)


def every(seconds: float, *jobs: Callable[[], object]) -> None:
    """A job that fails is logged once for each new cause, and stops no other."""

    def repeat() -> None:
        causes: dict[int, str] = {}
        while True:
            for number, job in enumerate(jobs):
                try:
                    job()
                except Exception as error:
                    cause = error.code if isinstance(error, SkillrailError) else repr(error)
                    if cause not in causes.values():
                        log.warning("%s", error, exc_info=not isinstance(error, SkillrailError))
                    causes[number] = cause
                else:
                    causes.pop(number, None)
            time.sleep(seconds)

    threading.Thread(target=repeat, daemon=True).start()
