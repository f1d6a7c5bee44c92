"""The CPU time of the commands that people repeat, on the private stack.

    python -m benchmarks.startup

Each is also given as a ratio to `celery --version`, measured in turn with it, since seconds
differ between machines. Exits with 1 if `status` or `runs` is over the budget.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 15
BUDGET_SECONDS = 0.4
PEER = "celery --version"
TRANSCRIPT = "Ana: I will send the report by Friday.\nBen: Good. We launch in May.\n"


def call(command: str, folder: Path) -> str:
    program, *arguments = command.split()
    own = {name: value for name, value in os.environ.items() if not name.startswith("SKILLRAIL_")}
    return subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        env=own | {"SKILLRAIL_HOME": str(folder / "home")},
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def cpu_seconds(command: str, folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    call(command, folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "call.txt").write_text(TRANSCRIPT)
        try:
            run_id = call("skillrail submit -s meeting_minutes -f call.txt", folder).strip()
            call(f"skillrail status {run_id} --wait", folder)
            budgeted = [f"skillrail status {run_id}", "skillrail runs"]
            commands = [*budgeted, "skillrail --help", PEER]
            rounds = [{one: cpu_seconds(one, folder) for one in commands} for _ in range(ROUNDS)]
        finally:
            call("skillrail down", folder)
    medians = {one: statistics.median(times[one] for times in rounds) for one in commands}
    print(f"Median CPU time of {ROUNDS} calls, and its ratio to `{PEER}`:")
    for command, seconds in medians.items():
        ratio = seconds / medians[PEER]
        print(f"{command.replace(run_id, 'RUN'):24} {seconds:.2f} s  {ratio:.2f}")
    sys.exit(any(medians[one] > BUDGET_SECONDS for one in budgeted))


if __name__ == "__main__":
    main()
