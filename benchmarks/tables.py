"""Time and memory of the table jobs on a million rows, beside pandas doing the sums alone.

python -m benchmarks.tables [--rows N] [--formats csv xlsx json] [--jobs JOB ...]
"""

import argparse
import csv
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

SKILLS = Path(__file__).resolve().parents[1] / "skills"
HEADER = ["date", "person", "team", "project", "hours", "detail"]
#: By format: the most CPU time as a multiple of pandas', and the most megabytes.
TARGETS = {"csv": (5, 400), "xlsx": (5, 1000), "json": (5, 1000)}


def entries(count: int) -> Iterator[tuple[str, str, str, str, float, str]]:
    """A work log in which no two rows are alike."""
    rng = random.Random(1)
    for number in range(count):
        day = date(2025, 1, 1) + timedelta(days=rng.randrange(365))
        person, project = rng.randrange(200), rng.randrange(50)
        hours = rng.randrange(1, 1000) / 100
        yield str(day), f"员工 {person}", f"T{person % 9}", f"P{project}", hours, f"Task {number}"


def write(path: Path, count: int) -> None:
    if path.suffix == ".xlsx":
        from xlsxwriter import Workbook

        with Workbook(path, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, HEADER)
            for number, entry in enumerate(entries(count), 1):
                sheet.write_row(number, 0, entry)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([HEADER, *entries(count)])
        else:
            records = [dict(zip(HEADER, entry, strict=True)) for entry in entries(count)]
            file.write(json.dumps(records, ensure_ascii=False))


def table_report(path: Path, *, keep_duplicates: bool = True) -> Decimal:
    from skillrail.testing import run_skill

    inputs = {
        "file": path,
        "group_by": "project",
        "sum": "hours",
        "keep_duplicates": keep_duplicates,
    }
    rows = run_skill(SKILLS / "table_report", inputs)["rows"]
    return sum((Decimal(row["hours"]) for row in rows), Decimal(0))


def deduplicated(path: Path) -> Decimal:
    return table_report(path, keep_duplicates=False)


def weekly_report(path: Path) -> Decimal:
    from skillrail.testing import run_skill

    return Decimal(str(run_skill(SKILLS / "weekly_report", {"file": path})["total_hours"]))


def pandas(path: Path) -> Decimal:
    import pandas

    if path.suffix == ".xlsx":
        frame = pandas.read_excel(path, engine="calamine")
    else:
        frame = pandas.read_csv(path) if path.suffix == ".csv" else pandas.read_json(path)
    return Decimal(f"{frame.drop_duplicates().groupby('project')['hours'].sum().sum():.2f}")


def measure(job: Callable[[Path], Decimal], path: Path) -> tuple[Decimal, float, float]:
    """The job's total, its CPU seconds, and this process's peak in megabytes."""
    total = job(path)
    per_mb = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return total, time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / per_mb


def main() -> None:
    jobs = {job.__name__: job for job in (table_report, deduplicated, weekly_report)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=list(jobs))
    args = parser.parse_args()
    exact = sum(Decimal(str(entry[4])) for entry in entries(args.rows))
    spawn = multiprocessing.get_context("spawn")
    missed = False
    print(f"{args.rows:,} rows\nformat job            CPU s  x pandas  peak MB  total")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as fresh,
    ):
        for suffix in args.formats:
            path = Path(folder, f"log.{suffix}")
            fresh.submit(write, path, args.rows).result()
            peer_seconds = 0.0
            most_times, most_mb = TARGETS[suffix]
            for job in (pandas, *(jobs[name] for name in args.jobs)):
                total, seconds, peak = fresh.submit(measure, job, path).result()
                peer_seconds = peer_seconds or seconds
                is_over = seconds > most_times * peer_seconds or peak > most_mb
                missed |= job is not pandas and (total != exact or is_over)
                print(
                    f"{suffix:6} {job.__name__:14}{seconds:6.1f}{seconds / peer_seconds:10.1f}"
                    f"{peak:9.0f}  {'exact' if total == exact else 'WRONG'}",
                    flush=True,
                )
    sys.exit(missed)


if __name__ == "__main__":
    main()
