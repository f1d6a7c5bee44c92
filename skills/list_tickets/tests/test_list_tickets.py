from pathlib import Path

import pytest

from skillrail import SkillError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]


def test_each_draft_gets_its_id():
    drafts = [{"title": "Fix it", "assignee": "Ana", "due_date": "2026-03-13"}, {"title": "Ship"}]
    opened = [{"ticket_id": "T-2"}, {"ticket_id": "T-1", "ticket_url": "https://t.test/1"}]
    output = run_skill(SKILL, {"drafts": drafts, "opened": opened})
    assert output["text"] == "T-2: Fix it (Ana, 2026-03-13)\nT-1: Ship https://t.test/1"
    assert output["tickets"][1] == drafts[1] | opened[1]


def test_a_ticket_is_listed_as_it_was_sent():
    drafts = [{"title": "Dropped"}, {"title": "Fix it", "assignee": "Ana"}]
    opened = [{"ticket_id": "T-1", "ticket": {"title": "Fix it", "assignee": "Ben"}}]
    assert run_skill(SKILL, {"drafts": drafts, "opened": opened})["text"] == "T-1: Fix it (Ben)"


def test_no_tickets_is_said_in_words():
    assert "no ticket was opened" in run_skill(SKILL, {"drafts": [], "opened": []})["text"]


def test_a_result_needs_an_id():
    with pytest.raises(SkillError, match="ticket_id"):
        run_skill(SKILL, {"drafts": [{"title": "Ship"}], "opened": [{}]})
