"""Builds an isolated skill's environment with uv, and deletes those that are no longer used."""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from filelock import FileLock

from skillrail.catalog.environments import READY, Environment, key_of, source_in
from skillrail.catalog.package_index import as_pip_would
from skillrail.catalog.skill import Skill
from skillrail.sdk.errors import SkillError
from skillrail.sdk.packages import require
from skillrail.sdk.private import private_file, private_folder, replacing
from skillrail.sdk.values import digest

MAX_CAUSE_CHARS = 2000
#: A skill gets the worker's own Skillrail, whatever it lists.
_OVERRIDES = "skillrail; sys_platform == 'never'\n"
#: In an environment, a folder with a file for each project that installed it.
_PROJECTS = "projects"


def install(skill: Skill, environment: Environment, project: str = "") -> bool:
    """False if it was there already. Raises BUILD_FAILED, and then has changed no environment."""
    private_folder(environment.place.resolve())
    with _lock_on(environment.folder):
        if is_due := not environment.is_built:
            try:
                _build(skill.folder, environment)
            except (subprocess.CalledProcessError, OSError) as error:
                private_file(environment.failure_note)
                raise _failed(environment, error) from None
            finally:
                if not environment.is_built:
                    shutil.rmtree(environment.folder, ignore_errors=True)
        private_file(environment.folder / _PROJECTS / digest(project))
    with replacing(environment.last_good_note) as partial:
        private_file(partial).write_text(environment.key)
    return is_due


def prune(place: Path, project: str, used: Collection[Path]) -> Iterator[Path]:
    """Deletes the environments that the project does not use, and no other has installed."""
    for folder in sorted({ready.parent for ready in place.glob(f"*/{READY}")}.difference(used)):
        with _lock_on(folder):
            (folder / _PROJECTS / digest(project)).unlink(missing_ok=True)
            if any(folder.glob(f"{_PROJECTS}/*")):
                continue
            (folder / READY).unlink(missing_ok=True)  # first, so that no step starts in half of it
            shutil.rmtree(folder, ignore_errors=True)
        yield folder


def _lock_on(folder: Path) -> FileLock:
    return FileLock(private_file(folder.with_suffix(".lock")))


def _build(folder: Path, environment: Environment) -> None:
    """In place, since an environment's scripts hold its path."""
    require("isolated")
    from uv import find_uv_bin

    target, source = environment.folder, source_in(folder)
    variables = {k: v for k, v in os.environ.items() if k != "UV_SYSTEM_PYTHON"}
    variables |= dict.fromkeys(("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"), str(target))
    variables |= {"UV_COMPILE_BYTECODE": "1", "NO_COLOR": "1", "UV_NO_WRAP": "1"}

    def uv(*arguments: str | Path) -> None:
        subprocess.run(
            [find_uv_bin(), "--quiet", *arguments],
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=True,
        )

    shutil.rmtree(target, ignore_errors=True)
    uv("venv", "--no-project", "--python", sys.executable, target)
    python = ("--python", target / "bin" / "python")
    if source == "uv.lock":
        left_out = ("--no-dev", "--no-install-project", "--no-install-package", "skillrail")
        uv("sync", *python, "--frozen", "--no-editable", *left_out)
    elif source:
        (overrides := target / "overrides.txt").write_text(_OVERRIDES)
        of_pip, arguments = as_pip_would(folder / source)
        variables |= of_pip
        uv("pip", "install", *python, *arguments, "--overrides", overrides, "-r", source)
    if key_of(folder) != environment.key:
        raise OSError("Its pins or wheels changed during the build.")
    (target / READY).touch()


def _failed(environment: Environment, error: Exception) -> SkillError:
    cause = " ".join(str(getattr(error, "stderr", None) or error).split())
    kept = " Its last good environment stays in use." if environment.python else ""
    return SkillError(
        f"The environment of {environment.user} could not be built: {cause:.{MAX_CAUSE_CHARS}}",
        code="BUILD_FAILED",
        suggestion=f"Mend the pins, or check the package index, then install it again.{kept}",
    )
