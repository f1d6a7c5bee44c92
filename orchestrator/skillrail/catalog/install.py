"""Builds an isolated skill's environment with uv."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from skillrail.catalog.environments import READY, Environment, key_of, source_in
from skillrail.catalog.skill import Skill
from skillrail.sdk.errors import SkillError
from skillrail.sdk.private import private_file, private_folder, replacing

MAX_CAUSE_CHARS = 2000
#: A skill gets the worker's own Skillrail, whatever it lists.
_OVERRIDES = "skillrail; sys_platform == 'never'\n"


def install(skill: Skill, environment: Environment) -> bool:
    """False if it was there already. Raises BUILD_FAILED, and then has changed no environment."""
    private_folder(environment.place.resolve())
    with FileLock(private_file(environment.place / f"{environment.key}.lock")):
        if is_due := not environment.is_built:
            try:
                _build(skill.folder, environment)
            except (subprocess.CalledProcessError, OSError) as error:
                private_file(environment.failure_note)
                raise _failed(environment, error) from None
            finally:
                if not environment.is_built:
                    shutil.rmtree(environment.folder, ignore_errors=True)
    with replacing(environment.last_good_note) as partial:
        private_file(partial).write_text(environment.key)
    return is_due


def _build(folder: Path, environment: Environment) -> None:
    """In place, since an environment's scripts hold its path."""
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
        uv("pip", "install", *python, "--overrides", overrides, "-r", source)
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
