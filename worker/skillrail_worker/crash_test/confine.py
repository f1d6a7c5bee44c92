"""Keeps a process that is under test from calling anything real. It is no guard against malice."""

import ctypes
import os
import re
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000

#: A skill's pauses between tries would otherwise be sat through in every scenario.
LONGEST_SLEEP = 0.001

#: Each audit event, and which of its arguments says where it leads.
_NETWORK = {
    "socket.connect": 1,
    "socket.sendto": 1,
    "socket.sendmsg": 1,
    "socket.getaddrinfo": 0,
    "socket.gethostbyname": 0,
}
_PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")
#: The standard library runs these to learn about the machine.
_HARMLESS = {"uname", "file", "ldconfig"}
_REPORT, _CLOCK = "SKILLRAIL_CRASH_TEST_REPORT", "SKILLRAIL_CRASH_TEST_CLOCK"
_STARTUP = str(Path(__file__).with_name("startup"))


def confine(report: Path) -> None:
    """For good, and for the Python processes that it starts. Each stop is a line in `report`."""
    if sys.platform == "linux":  # where it is allowed, this also stops a library's C code
        unshare = ctypes.CDLL(None).unshare
        if unshare(_CLONE_NEWNET):
            unshare(_CLONE_NEWUSER | _CLONE_NEWNET)
    paths = [_STARTUP, os.environ.get("PYTHONPATH")]
    os.environ |= {_REPORT: str(report), "PYTHONPATH": os.pathsep.join(filter(None, paths))}
    stop_calls()


def confining_variables() -> dict[str, str]:
    """For a Python process that is not given this one's PYTHONPATH."""
    return {"PYTHONPATH": _STARTUP} if _REPORT in os.environ else {}


def move_clock(seconds: float) -> None:
    """Here, and in an isolated skill's process."""
    spec = find_spec("time_machine")
    assert spec and spec.origin
    os.environ[_CLOCK] = f"{seconds} {Path(spec.origin).parents[1]}"
    _travel(seconds)


def follow_clock() -> None:
    """In an isolated skill's process, which borrows the worker's time_machine and nothing else."""
    seconds, _, packages = os.environ.get(_CLOCK, "0").partition(" ")
    if float(seconds):
        before = set(sys.modules)
        sys.path.append(packages)
        sys.modules["pytest"] = None  # type: ignore[assignment]  # optional, and slow to import
        _travel(float(seconds))
        sys.path.remove(packages)
        for name in sys.modules.keys() - before:
            if name.partition(".")[0] in ("pytest", "dateutil", "six"):
                del sys.modules[name]


def _travel(seconds: float) -> None:
    import time_machine

    time_machine.travel(time.time() + seconds).start()


def stop_calls() -> None:
    report = Path(os.environ[_REPORT])

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NETWORK and (address := arguments[_NETWORK[event]]):
            what = f"a connection to {address[0] if isinstance(address, tuple) else address!s}"
        elif event in _PROGRAMS and not (_is_harmless(*arguments) or _will_be_confined(*arguments)):
            what = f"the program {os.fsdecode(arguments[0]).split()[0]}"
        else:
            return
        with report.open("a", encoding="utf-8") as lines:
            print(what, file=lines)
        raise PermissionError(f"The crash test stopped {what}.")

    sys.addaudithook(audit)
    sleep = time.sleep
    time.sleep = lambda seconds: sleep(min(seconds, LONGEST_SLEEP))  # type: ignore[type-var]


def _is_harmless(program: Any, *rest: Any) -> bool:
    """`os.system` has no further argument, and its program is a line for a shell."""
    return bool(rest) and Path(os.fsdecode(program)).name in _HARMLESS


def _will_be_confined(program: object, argv: Any = (), *rest: Any) -> bool:
    """This Python, in any environment, with our variables and no flag that ignores them."""
    if not rest or os.path.realpath(str(program)) != os.path.realpath(sys.executable):
        return False
    variables = os.environ if rest[-1] is None else rest[-1]
    first = variables.get("PYTHONPATH", "").partition(os.pathsep)[0]
    is_ours = variables.get(_REPORT) == os.environ[_REPORT] and first == _STARTUP
    return is_ours and not any(re.fullmatch(r"-\w*[IES]\w*", str(part)) for part in argv)
