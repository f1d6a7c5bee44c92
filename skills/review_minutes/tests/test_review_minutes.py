from pathlib import Path

import pytest

from skillrail import SkillError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]
LEASE = {"title": "Lease", "summary": "Speaker 1 signed it.", "quote": "The lease.", "start": 0}
VAN = {"title": "Van", "summary": "Speaker 10 drives.", "quote": "The van.", "start": 60}
BOOK = {"task": "Book it with Speaker 1", "owner": "Speaker 10", "quote": "I will.", "topic": 1}
GREEN = {"text": "Paint it green", "quote": "Green, maybe.", "topic": 1}
DRAFT = {
    "date": "2026-03-10",
    "method": "extractive",
    "speakers": ["Speaker 1", "Speaker 10"],
    "summary": "Speaker 1 signed it. Speaker 10 drives.",
    "topics": [LEASE, VAN],
    "decisions": [{"text": "Move in April", "topic": 0}],
    "likely_decisions": [GREEN],
    "action_items": [BOOK | {"deadline": "2026-03-13", "deadline_text": "by Friday"}],
}


def review(**edits):
    return run_skill(SKILL, DRAFT | edits | {"draft": DRAFT})


def places(minutes):
    return [item["topic"] for item in (*minutes["decisions"], *minutes["action_items"])]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"topics": [VAN, LEASE]}, [1, 0]),
        ({"topics": [VAN | {"title": "Transport"}]}, [None, 0]),
        ({"topics": [{"title": "Rent"}, {"title": "Transport"}]}, [0, 1]),
        ({"topics": [VAN], "action_items": [BOOK | {"topic": 0}]}, [None, 0]),
        ({"topics": []}, [None, None]),
        ({"action_items": [BOOK | {"topic": 0}]}, [0, 0]),
        ({"action_items": [{"task": BOOK["task"]}, {"task": "Pack"}]}, [0, 1, None]),
        ({"action_items": [{"task": "A", "start": 70}, {"task": "B", "topic": 9}]}, [0, 1, None]),
    ],
)
def test_items_follow_their_topics(edits, expected):
    assert places(review(**edits)) == expected


def test_a_dropped_topic_leaves_the_summary():
    assert review(topics=[VAN])["summary"] == "Speaker 10 drives."


def test_a_confirmed_decision_is_no_longer_likely():
    minutes = review(decisions=[{"text": "Paint it green"}])
    assert (minutes["likely_decisions"], places(minutes)) == ([], [1, 1])


def test_names_are_swapped_at_once_and_a_stranger_is_noted():
    minutes = review(speaker_names={"1": "Speaker 10", "speaker 10": "Ana", "Bo": "Bob"})
    assert minutes["summary"] == "Speaker 10 signed it. Ana drives."
    [item] = minutes["action_items"]
    assert (item["owner"], item["task"]) == ("Ana", "Book it with Speaker 10")
    assert minutes["renamed"] == {"Speaker 1": "Speaker 10", "Speaker 10": "Ana"}
    assert "called Bo" in minutes["notes"][0]


def test_deadlines_follow_the_meeting_s_date():
    assert review(date="2026-03-17")["action_items"][0]["deadline"] == "2026-03-20"


@pytest.mark.parametrize("item", [{"task": "Pack", "ownr": "Ana"}, {"task": " "}])
def test_a_misspelt_or_blank_item_is_refused(item):
    with pytest.raises(SkillError) as raised:
        review(action_items=[item])
    assert raised.value.code == "INVALID_INPUT"
