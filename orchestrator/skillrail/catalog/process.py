"""Has the worker package do one job in a process of its own: only it may import a skill's code.

The job gets its arguments on standard input and answers with a line of JSON for each event. An
event with `time_limit` restarts the clock by which the process is killed, and one with
`more_time` extends it. `call` also gets copies of this process's standard input and error, for a
debugger.
"""

import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import IO

import psutil

from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json
from skillrail.settings import Settings

START_UP_SECONDS = 120.0
EXIT_SECONDS = 1.0
#: Precedes secrets to mask. They come among the prints, so as to be known before the next one.
SECRETS_MARK = "\0secrets "


class TimedOut(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"it was stopped after {seconds:g} s")
        self.seconds = seconds


class Died(Exception):
    """The process ended before its job did."""


def run_command(
    module: str, settings: Settings, argument: object, on_print: Callable[[str], None]
) -> Generator[Json, None, None]:
    """The job's events. `on_print` gets each line that a skill prints, with secrets masked."""
    redact = Redactor(settings)

    def forward(line: str) -> None:
        nonlocal redact
        printed, mark, secrets = line.partition(SECRETS_MARK)
        redact = redact.plus(json.loads(secrets or "[]"))
        if printed or not mark:
            on_print(redact(printed))

    command = [sys.executable, "-P", "-u", "-m", f"skillrail_worker.commands.{module}"]
    may_debug = module == "call" and sys.__stdin__ and sys.__stderr__
    pipe, terminal = subprocess.PIPE, [os.dup(0), os.dup(2)] if may_debug else []
    command += map(str, terminal)
    process = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, pass_fds=terminal, start_new_session=True
    )
    for descriptor in terminal:
        os.close(descriptor)
    assert process.stdin and process.stdout and process.stderr
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    _pump(process.stdout, lines.put)
    printing = _pump(process.stderr, forward)
    try:
        with suppress(BrokenPipeError):
            pickle.dump((settings, argument), process.stdin)
            process.stdin.flush()
        yield from _events(process, lines)
        with suppress(subprocess.TimeoutExpired):
            process.wait(EXIT_SECONDS)  # for a skill's exit handlers
    finally:
        _kill_with_children(process)
        with suppress(BrokenPipeError):
            process.stdin.close()
        printing.join(EXIT_SECONDS)


def _events(process: "subprocess.Popen[bytes]", lines: "queue.SimpleQueue[str]") -> Iterator[Json]:
    limit, since, ended_at = START_UP_SECONDS, time.monotonic(), None
    while time.monotonic() - since < limit:
        try:
            event = json.loads(lines.get(timeout=0.05))
        except queue.Empty:
            if process.poll() is not None:
                ended_at = ended_at or time.monotonic()
                if time.monotonic() - ended_at > EXIT_SECONDS:
                    raise Died(_how_it_ended(process.returncode)) from None
            continue
        if "finished" in event:
            return
        if "time_limit" in event:
            limit, since = event["time_limit"], time.monotonic()
        since += event.get("more_time", 0)
        yield event
    raise TimedOut(limit)


def _how_it_ended(code: int) -> str:
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return f"its process ended ({how})"


def _pump(stream: IO[bytes], deliver: Callable[[str], None]) -> threading.Thread:
    def work() -> None:
        with stream:
            for line in stream:
                deliver(line.decode(errors="replace").rstrip("\n"))

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    children = []
    if process.poll() is None:
        with suppress(psutil.Error):
            children = psutil.Process(process.pid).children(recursive=True)
    with suppress(OSError):  # the group also has those whose parent has gone
        os.killpg(process.pid, signal.SIGKILL)
    for child in children:
        with suppress(psutil.Error):
            child.kill()
    process.wait()
