"""An error speaks the language of where it shows, and no other."""

import ast
import re
from pathlib import Path

import pytest

from skillrail import Refusal
from skillrail.client.hints import shown

ROOT = Path(__file__).parents[2]
SOURCES = ["orchestrator", "worker", "skills"]
#: The shells, the hints, and the tools that only a terminal shows.
MAY_NAME_COMMANDS = re.compile(
    r"skillrail/(cli|web|mcp|triggers|local|monitoring|catalog/(checks|scaffold))"
    r"|client/hints|/tests/"
)
COMMAND = re.compile(
    r"`(skillrail|skills|retry|submit) [a-z-]|(?<=[ (`])(-[if] |--[a-z]{3})|^-[if] |\b(GET|POST) /"
)
OTHER_TOOLS = re.compile(r"ocrmypdf|qpdf|ffmpeg|pip |--hash=")


def sentences(file):
    if file.suffix == ".lua":
        return re.findall(r"'([^'\n]*)'", re.sub(r"(?m)(^|\s)-- .*", "", file.read_text()))
    nodes = list(ast.walk(ast.parse(file.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
    return [text for text in texts if isinstance(text, str)]


def test_the_lower_layers_name_no_flag_command_or_route():
    files = [f for s in SOURCES for kind in ("py", "lua") for f in (ROOT / s).rglob(f"*.{kind}")]
    assert len(files) > 100
    found = [
        f"{file.relative_to(ROOT)}: {text}"
        for file in files
        if not MAY_NAME_COMMANDS.search(str(file.relative_to(ROOT)))
        for text in sentences(file)
        if COMMAND.search(text) and not OTHER_TOOLS.search(text)
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("surface", "retry", "add"),
    [
        ("terminal", "`skillrail retry r1 --from a --force`", "`-i start=VALUE`"),
        ("http", '`POST /runs/r1/retry {"from": "a", "force": true}`', '{"start": "VALUE"}'),
        ("python", "`client.retry('r1', from_step='a', force=True)`", "`inputs={'start': ...}`"),
        ("mcp", "Mend it. Add", '{"inputs": {"start": "VALUE"}}'),
    ],
)
def test_each_surface_has_its_own_words(surface, retry, add):
    hints = {"retry": {"from_step": "a", "force": True}, "add": {"inputs": ["start"]}}
    error = shown(Refusal("No.", suggestion="Mend it.", hints=hints).as_dict(), surface, "r1")
    assert error.keys() == {"code", "message", "suggestion"}
    assert retry in error["suggestion"] and add in error["suggestion"]


def test_what_users_wrote_is_never_a_template():
    hints = {"skill": {"name": "{run}"}, "add": {"inputs": ["{0}"]}, "from_a_newer_worker": {}}
    error = shown(Refusal("{x}", suggestion="Use {run} or {}.", hints=hints), "terminal", "r1")
    assert error["suggestion"] == (
        "Use {run} or {}. See `skillrail skills show {run}`. Add `-i '{0}'=VALUE`."
    )


def test_a_hint_about_a_run_is_left_out_where_there_is_none():
    error = Refusal("No.", suggestion="Mend it.", hints={"logs": {}, "doctor": {}})
    assert shown(error, "terminal")["suggestion"] == "Mend it. Run `skillrail doctor`."
