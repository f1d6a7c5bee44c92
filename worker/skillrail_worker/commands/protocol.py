"""The worker's end of `skillrail.catalog.process`."""

import json
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from skillrail.settings import Settings

Emit = Callable[..., None]


def serve(job: Callable[[Settings, Any, Emit], None]) -> None:
    """Runs `job` with standard input and output out of a skill's reach."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests, events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    settings, argument = pickle.load(requests)
    lock = threading.Lock()

    def emit(**event: object) -> None:
        with lock:
            print(json.dumps(event, default=str), file=events, flush=True)

    def end_with_the_caller() -> None:
        os.read(requests.fileno(), 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=end_with_the_caller, daemon=True).start()
    job(settings, argument, emit)
    sys.stdout.flush()
    emit(finished=True)
