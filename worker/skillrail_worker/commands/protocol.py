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

Tell = Callable[..., None]


def serve(job: Callable[[Settings, Any, Tell], None]) -> None:
    """Runs `job` with standard input and output out of a skill's reach."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    orders, events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    settings, argument = pickle.load(orders)
    lock = threading.Lock()

    def tell(**event: object) -> None:
        with lock:
            print(json.dumps(event, default=str), file=events, flush=True)

    def end_with_the_caller() -> None:
        os.read(orders.fileno(), 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=end_with_the_caller, daemon=True).start()
    job(settings, argument, tell)
    sys.stdout.flush()
    tell(finished=True)
