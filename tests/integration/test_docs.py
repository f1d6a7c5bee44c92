"""Follows the docs as a reader would.

A block is a file when the sentence before it ends in "rite `PATH`:". An `sh` block is run, and a
`text` block must appear in the output of the one before it. A `console` block needs something of
the reader's own, such as a mail server, so its commands are only checked against the real options.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import typer.main
import yaml

from skillrail import Settings
from skillrail.cli.app import make_app
from tests.cluster import share_vectors

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"(?:[Ww]rite\s`(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
#: Their Python blocks are whole programs. Those of sdk.md are skills, which test_sdk.py runs.
WITH_PROGRAMS = {"README.md", "python.md"}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks_of(page, *languages):
    return [text for _, language, text in BLOCK.findall(text_of(page)) if language in languages]


@pytest.fixture(scope="module")
def home():
    with tempfile.TemporaryDirectory() as home:  # a short path, for the private Redis's socket
        share_vectors(Path(home))
        yield home


@pytest.fixture
def shell(tmp_path, home):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / ".variables").touch()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {
        "PATH": path,
        "SKILLRAIL_HOME": home,
        "SKILLRAIL_LEASE_SECONDS": "4",
    }

    def shell(script):
        in_one_session = f"set -a; . ./.variables\n{script}\nexport -p >.variables"
        done = subprocess.run(
            ["sh", "-ec", in_one_session],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    yield shell
    shell("skillrail down")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks_of(page, "sh") or page in WITH_PROGRAMS]
)
def test_the_page_works_as_written(page, shell, tmp_path):
    printed = ""
    for path, language, text in BLOCK.findall(text_of(page)):
        if path:
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text, encoding="utf-8")
        elif language == "sh":
            printed = shell(text)
        elif language == "python" and page in WITH_PROGRAMS:
            printed = shell(f"python -c {shlex.quote(text)}")
        elif language == "text":
            assert text.strip() in printed


@pytest.mark.parametrize("page", PAGES)
def test_commands_have_the_options_that_are_shown(page):
    script = "".join(blocks_of(page, "console")).replace("\\\n", " ")
    for line in re.findall(r"(?m)^\$ skillrail (.*)", script):
        command, words = typer.main.get_command(make_app("")), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= options, line


@pytest.mark.parametrize("page", PAGES)
def test_settings_load(page):
    for block in blocks_of(page, "yaml"):
        settings = next(yaml.safe_load_all(block))
        if isinstance(settings, dict) and settings.keys() & Settings.model_fields.keys():
            Settings(**settings)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*\]\([^`]*`", "", text_of(page), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = PAGES[page].parent / (file or page)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
