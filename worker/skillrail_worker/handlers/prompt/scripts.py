"""Runs a skill's script in a scratch copy of its folder, with none of the worker's variables."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from skillrail.catalog.resources import INTERPRETERS, is_script, resources_in
from skillrail.local.processes import kill_tree
from skillrail.sdk.values import Json

MAX_PRINTED_BYTES = 2**20
#: Of the files that one script writes.
MAX_FILES, MAX_WRITTEN_BYTES = 200, 512 * 2**20

_LACK = re.compile(
    r"^(It could not start|ModuleNotFoundError|.*(Cannot find module|: command not found)).*",
    re.MULTILINE,
)


def run(
    script: str,
    arguments: Sequence[str],
    files: Mapping[str, Path],
    seconds: float,
    save: Callable[[str, Path], Json],
    python: Path | None = None,
) -> tuple[str, dict[str, Json]]:
    """How it ended and what it printed; and the files that it wrote, saved."""
    python = python or Path(sys.executable)
    with tempfile.TemporaryDirectory(prefix="skillrail-script-") as scratch:
        work = Path(scratch, "work")
        for name, source in files.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, work / name)
            if is_script(name):  # one may run another
                (work / name).chmod(0o700)
        before = _stamps(work)
        program = INTERPRETERS.get(Path(script).suffix)
        command = [*([str(python) if program == "python" else program] if program else [])]
        printed = _execute([*command, f"./{script}", *arguments], work, seconds, python.parent)
        written = [name for name, stamp in _stamps(work).items() if before.get(name) != stamp]
        size = sum((work / name).stat().st_size for name in written)
        if len(written) > MAX_FILES or size > MAX_WRITTEN_BYTES:
            limit = f"{MAX_FILES} files or {MAX_WRITTEN_BYTES // 2**20} MB"
            return f"It wrote over {limit}, so none was saved.\n{printed}", {}
        # An archive may unpack to names that are not UTF-8.
        named = {os.fsencode(name).decode(errors="backslashreplace"): name for name in written}
        return printed, {text: save(text, work / name) for text, name in named.items()}


def lack_in(printed: str) -> str | None:
    """The line that tells of a missing program or package, if the script failed for that."""
    found = None if printed.startswith("Exit code 0.") else _LACK.search(printed)
    return found and found[0][:200]


def _execute(command: list[str], work: Path, seconds: float, programs: Path) -> str:
    scratch, deadline = work.parent, time.monotonic() + seconds
    variables = {
        "PATH": os.pathsep.join([str(programs), os.environ.get("PATH", os.defpath)]),
        **dict.fromkeys(("HOME", "TMPDIR"), str(scratch)),
        **{"LANG": "C.UTF-8", "PYTHONPATH": str(work), "PYTHONDONTWRITEBYTECODE": "1"},
        "PYTHONUNBUFFERED": "1",  # or one that is stopped would have printed nothing
    }
    with (log := scratch / "printed").open("wb") as output:
        try:
            process = subprocess.Popen(
                command,
                cwd=work,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        except OSError as error:
            return f"It could not start: {error.strerror} ({command[0]})."
    ending = None
    while not ending:
        with suppress(subprocess.TimeoutExpired):
            ending = f"Exit code {process.wait(0.1)}."
        if not ending and (time.monotonic() > deadline or log.stat().st_size > MAX_PRINTED_BYTES):
            kill_tree(process.pid)
            process.wait()
            ending = "It was stopped, for taking too long or printing too much. It may have acted."
    with log.open("rb") as printed:
        return f"{ending}\n{printed.read(MAX_PRINTED_BYTES).decode(errors='replace')}"


def _stamps(folder: Path) -> dict[str, tuple[int, int]]:
    statuses = {name: (folder / name).stat() for name in resources_in(folder, of_a_skill=False)}
    return {name: (status.st_size, status.st_mtime_ns) for name, status in statuses.items()}
