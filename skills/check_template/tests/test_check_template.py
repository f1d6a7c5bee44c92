from pathlib import Path

import pytest

from _shared.templates.sandbox import LAYOUTS
from skillrail import SkillError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]


def test_a_built_in_template_has_many_spellings_and_a_copy_of_it_works():
    assert run_skill(SKILL, {"template": "Daily Standup"}) == {"template_name": "stand-up"}
    assert run_skill(SKILL, {"template": LAYOUTS / "standard.md.j2"})


def test_an_unknown_name_gets_the_known_ones():
    with pytest.raises(SkillError) as raised:
        run_skill(SKILL, {"template": "retro"})
    assert raised.value.code == "UNKNOWN_TEMPLATE" and "stand-up" in raised.value.suggestion


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("# Title\n\n{% for x %}", "line 3"),
        ("\n{% if false %}{{ titel }}{% endif %}", "line 2: there is no variable titel. Did you"),
        ("{% for a in action_items %}\n{{ a.who }}{% endfor %}", "line 2: there is no field who"),
        ("{{ likely_decisions }}", "reach no document"),
        ("{{ title.__class__.__mro__ }}", "unsafe"),
        ("{% include '../sandbox.py' %}", "line 1: there is no template"),
        ("{% for n in range(99999) %}{{ summary }}{% endfor %}", "1,000,000 characters"),
        ("{{ title * 10**8 }}", "512 MB"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "5 sec"),
        (" \n", "empty"),
        ("", "empty"),
        pytest.param("x" * 100_001, "100 kB", id="long"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, source, fault):
    (file := tmp_path / "ours.j2").write_text(source)
    with pytest.raises(SkillError) as raised:
        run_skill(SKILL, {"template": file})
    assert raised.value.code == "INVALID_TEMPLATE"
    assert "ours.j2" in raised.value.message and fault in raised.value.message
