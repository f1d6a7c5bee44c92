from pathlib import Path

import pytest

from skillrail import SkillError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]


def drafts(*items):
    return run_skill(SKILL, {"action_items": items, "title": "Sync", "date": "2026-03-10"})[
        "drafts"
    ]


def test_a_draft_says_where_it_came_from():
    item = {"task": "Fix it", "owner": "Ana", "deadline": "2026-03-13"}
    assert drafts({**item, "speaker": "Ben", "quote": "Ana, fix it by Friday."}) == [
        {
            "title": "Fix it",
            "description": "Fix it\n\n> Ben: Ana, fix it by Friday.\n\nSync (2026-03-10)",
            "assignee": "Ana",
            "due_date": "2026-03-13",
        }
    ]


def test_a_long_task_is_cut_only_in_the_title():
    [draft] = drafts({"task": "长" * 300, "owner": None, "speaker": None})
    assert draft["title"] == "长" * 199 + "…"
    assert draft["description"] == "长" * 300 + "\n\nSync (2026-03-10)"


def test_an_item_needs_a_task():
    with pytest.raises(SkillError, match="task"):
        drafts({"owner": "Ana"})


def owners(**choice):
    items = [{"task": "Do", "owner": owner} for owner in ("Ana Li", "Ana Wu", "David", None)]
    inputs = {"action_items": items, "title": "Sync", "date": "2026-03-10", "speakers": ["Eve"]}
    return [draft["assignee"] for draft in run_skill(SKILL, inputs | choice)["drafts"]]


def test_tickets_for_some_owners_only():
    assert owners(only="david") == ["David"]
    assert owners(only="Eve") == []
    assert owners(exclude=["Li", "David"]) == ["Ana Wu", None]


@pytest.mark.parametrize("choice", [{"only": "Dave"}, {"exclude": "Ana"}])
def test_a_name_must_mean_one_person(choice):
    with pytest.raises(SkillError, match="no ticket was opened"):
        owners(**choice)
