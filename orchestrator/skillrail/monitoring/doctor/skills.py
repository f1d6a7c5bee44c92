"""Whether the skills load, fit together and can run on this machine."""

from collections.abc import Iterator

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.checks.check import quick_check
from skillrail.catalog.checks.health import check_health
from skillrail.monitoring.doctor.finding import Finding
from skillrail.sdk.packages import EXTRAS, missing_extra, missing_packages


def check_extras() -> Iterator[Finding]:
    """A plain install is no fault."""
    absent = {name: missing for name in EXTRAS if (missing := missing_extra(name))}
    for name, missing in absent.items():
        error = missing_packages(EXTRAS[name], missing)
        yield Finding("ok", f"Not installed: {name}. {EXTRAS[name]} needs it. {error.suggestion}")
    if not absent:
        yield Finding("ok", "Every extra is installed.")


def check(catalog: Catalog) -> Iterator[Finding]:
    problems = quick_check(catalog)
    errors = [problem for problem in problems if problem.severity == "error"]
    for problem in errors:
        yield Finding("error", str(problem), "Mend the file, then run `skillrail skills check`.")
    if warnings := len(problems) - len(errors):
        yield Finding(
            "warning", f"Warnings about skills: {warnings}.", "`skillrail skills check` lists them."
        )
    loaded = [health for health in check_health(catalog) if health.name in catalog.skills]
    for health in loaded:
        # The absent extras have findings of their own.
        lacks_extras = {text.partition("[")[0] for text in health.missing_packages} == {"skillrail"}
        if not health.healthy and not lacks_extras:
            yield Finding(
                # A worker elsewhere may have the packages.
                "warning" if health.missing_packages else "error",
                f"{health.name} is not healthy. {health.message}",
                f"Mend it, then run `skillrail skills health {health.name}`.",
            )
    healthy = sum(health.healthy for health in loaded)
    yield Finding("ok", f"Healthy skills: {healthy} of {len(loaded)}.")
