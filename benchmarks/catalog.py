"""The CPU cost of a catalogue of 1,000 skills, beside parsing its files with PyYAML alone."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import yaml

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.checks.check import quick_check
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.scaffold import example_files, write_folder
from skillrail.catalog.typecheck.bindings import check_bindings
from skillrail.catalog.workflow.freeze import freeze
from skillrail.settings import Settings

SKILLS = 1000


def cpu_ms(work: Callable[[], object], repeats: int = 1) -> float:
    started = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - started) * 1000 / repeats


def measure(place: Path) -> dict[str, float]:
    settings = Settings(home=place / "home", skills_path=[place / "skills"], builtin_skills=False)
    files = [place / f"skills/skill_{n}/SKILL.md" for n in range(SKILLS)]
    for file in files:
        write_folder(file.parent, example_files(file.parent.name))
    figures = {
        "yaml.safe_load alone": cpu_ms(
            lambda: [yaml.safe_load(file.read_text().split("---")[1]) for file in files]
        ),
        "first load": cpu_ms(lambda: Catalog(settings)),
        "later loads": cpu_ms(lambda: Catalog(settings), 3),
    }
    catalog = Catalog(settings)
    chain = freeze(catalog, [WorkflowStep(use=[f"skill_{n}"]) for n in range(4)])
    return figures | {
        "refresh with no change": cpu_ms(catalog.refresh, 20),
        "start-up check": cpu_ms(lambda: quick_check(catalog)),
        "bindings of a four-step plan": cpu_ms(lambda: check_bindings(chain, {"text": "a"}), 200),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measured = measure(Path(scratch).resolve())
    for what, ms in measured.items():
        print(f"{what:30} {ms:9.2f} ms {ms / measured['yaml.safe_load alone']:8.4f}")
