"""Keeps a process that is under test from calling anything real. It is no guard against malice."""

import ctypes
import os
import re
import sys
from pathlib import Path
from typing import Any

_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000

#: Each audit event, and which of its arguments says where it leads.
_NETWORK = {
    "socket.connect": 1,
    "socket.sendto": 1,
    "socket.sendmsg": 1,
    "socket.getaddrinfo": 0,
    "socket.gethostbyname": 0,
}
_PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")
_REPORT = "SKILLRAIL_CRASH_TEST_REPORT"


def confine(report: Path) -> None:
    """For good, and for the Python processes that it starts. Each stop is a line in `report`."""
    if sys.platform == "linux":  # where it is allowed, this also stops a library's C code
        unshare = ctypes.CDLL(None).unshare
        if unshare(_CLONE_NEWNET):
            unshare(_CLONE_NEWUSER | _CLONE_NEWNET)
    paths = [str(Path(__file__).with_name("startup")), os.environ.get("PYTHONPATH")]
    os.environ |= {_REPORT: str(report), "PYTHONPATH": os.pathsep.join(filter(None, paths))}
    stop_calls()


def stop_calls() -> None:
    report = Path(os.environ[_REPORT])

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NETWORK and (address := arguments[_NETWORK[event]]):
            what = f"a connection to {address[0] if isinstance(address, tuple) else address!s}"
        elif event in _PROGRAMS and not _will_be_confined(*arguments):
            what = f"the program {os.fsdecode(arguments[0]).split()[0]}"
        else:
            return
        with report.open("a", encoding="utf-8") as lines:
            print(what, file=lines)
        raise PermissionError(f"The crash test stopped {what}.")

    sys.addaudithook(audit)


def _will_be_confined(program: object, argv: Any = (), *rest: Any) -> bool:
    """This Python, with our variables and no flag that has it ignore them."""
    if program != sys.executable or not rest:
        return False
    variables = os.environ if rest[-1] is None else rest[-1]
    is_ours = all(variables.get(name) == os.environ[name] for name in (_REPORT, "PYTHONPATH"))
    return is_ours and not any(re.fullmatch(r"-\w*[IES]\w*", str(part)) for part in argv)
