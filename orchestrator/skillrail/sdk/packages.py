"""Whether this environment has a package or one of Skillrail's extras, and how to get it."""

import shlex
from collections.abc import Sequence
from importlib import metadata

from packaging.requirements import Requirement

from skillrail.sdk.errors import SkillError

#: What each extra is for. `all` holds them all.
EXTRAS = {
    "planning": "Matching requests by meaning",
    "speech": "Transcribing a recording",
    "pdf": "Reading a PDF",
    "mcp": "Serving agents over MCP",
    "s3": "Keeping files in S3",
    "tracing": "Sending traces",
    "isolated": "Building a skill's own environment",
    "models": "Downloading a model",
}

#: With a skill's name, it stands for all of that skill's packages.
ENVIRONMENT_OF = "the environment of "

_met: set[str] = set()


def missing_extra(name: str) -> tuple[str, ...]:
    """What to install for it, if anything."""
    return unmet([f"skillrail[{name}]"])


def require(name: str) -> None:
    """Raises MISSING_PACKAGES, with the command to run, unless the extra is installed."""
    if missing := missing_extra(name):
        raise missing_packages(EXTRAS[name], missing)


def missing_packages(what: str, missing: Sequence[str]) -> SkillError:
    kind, command = how_to_get(missing)
    is_own = kind == "environment"
    needs = "its own environment" if is_own else ", ".join(map(_with_version_found, missing))
    return SkillError(
        f"{what} needs {needs}.", code="MISSING_PACKAGES", suggestion=f"Run `{command}`."
    )


def how_to_get(missing: Sequence[str]) -> tuple[str, str]:
    """What kind of thing is missing, and the command that installs it."""
    if missing[0].startswith(ENVIRONMENT_OF):
        return "environment", f"skillrail skills install {missing[0].removeprefix(ENVIRONMENT_OF)}"
    return "packages", f"pip install {shlex.join(missing)}"


def unmet(requirements: Sequence[str]) -> tuple[str, ...]:
    """One that is met is not looked for again. One that is not may be installed at any time."""
    _met.update(text for text in requirements if text not in _met and _is_met(Requirement(text)))
    return tuple(text for text in requirements if text not in _met)


def _is_met(requirement: Requirement, for_extra: str = "") -> bool:
    if requirement.marker and not requirement.marker.evaluate({"extra": for_extra}):
        return True
    version = _installed(requirement.name)
    if version is None or not requirement.specifier.contains(version, prereleases=True):
        return False
    return all(
        _is_met(Requirement(text), name)
        for name in requirement.extras
        for text in metadata.requires(requirement.name) or []
        if name in text.partition("extra ==")[2]
    )


def _with_version_found(text: str) -> str:
    requirement = Requirement(text)
    version = requirement.specifier and _installed(requirement.name)
    return f"{text} (found {version})" if version else text


def _installed(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None
