"""Runs several services as children of `skillrail up`."""

import signal
import subprocess
import threading
from collections.abc import Callable, Sequence

from skillrail.local.processes import kill_tree, python_module
from skillrail.local.stack import Stack
from skillrail.sdk.errors import Unavailable


def run_in_foreground(
    stack: Stack, services: Sequence[Sequence[str]], tell: Callable[[str], None]
) -> None:
    """Each service is the arguments of a `skillrail` command. When one ends, all do."""
    stopping = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: stopping.set())
    if stack.is_private:
        stack.take_to_foreground()
    stack.store().workers()  # one clear error for a wrong URL, not one from each service
    # In sessions of their own, so that one Ctrl-C reaches each of them once.
    processes = [
        subprocess.Popen(python_module("skillrail", *service), start_new_session=True)
        for service in services
    ]
    try:
        while not stopping.wait(0.5):
            stack.ensure(with_worker=False)
            for process, service in zip(processes, services, strict=True):
                if process.poll() is not None:
                    raise Unavailable(
                        f"`skillrail {service[0]}` ended with code {process.returncode}.",
                        suggestion="Its messages are above.",
                    )
    finally:
        tell("Stopping once the running steps finish; Ctrl-C again ends them.")
        stopping.clear()
        for process in processes:
            process.terminate()
        while any(process.poll() is None for process in processes) and not stopping.wait(0.1):
            pass
        for process in processes:
            if process.poll() is None:
                kill_tree(process.pid)
        if stack.is_private:
            stack.leave_foreground()
