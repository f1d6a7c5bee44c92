import pytest

from skillrail import Refusal
from skillrail.sdk.minutes.corrections import Corrections, corrected
from skillrail.sdk.minutes.record import Minutes

MINUTES = Minutes(
    date="2026-03-10",
    method="extractive",
    speakers=["Tom", "Tom Lee", "发言人1", "Speaker 2"],
    guessed_names={"Speaker 2": "David"},
    summary="Tom met Tom Lee tomorrow. 发言人1同意了。",
    topics=[
        {"title": "Lease", "summary": "Tom met Tom Lee tomorrow."},
        {"title": "Van", "summary": "发言人1同意了。"},
    ],
    decisions=[{"text": "Move in April", "start": 90, "topic": 1}],
    likely_decisions=[{"text": "Paint it green", "start": 30, "topic": 0}],
    action_items=[
        {"task": "Book the van", "owner": "Tom", "quote": "Tom will.", "topic": 1},
        {"task": "Sign the lease", "owner": "Speaker 2", "topic": 0},
    ],
)


def correct(**asked):
    return corrected(MINUTES, Corrections(**asked))[0]


def test_only_whole_names_are_renamed_and_never_in_a_quote():
    minutes = correct(speaker_names={"tom": "Tim", "1": "王芳", "David": "Dave"})
    assert minutes.summary == "Tim met Tom Lee tomorrow. 王芳同意了。"
    assert [(a.owner, a.quote) for a in minutes.action_items] == [
        ("Tim", "Tom will."),
        ("Dave", None),
    ]
    assert (minutes.guessed_names, minutes.rewritten) == ({}, [])


def test_a_wrongly_guessed_name_goes_with_its_label():
    guessed = MINUTES.model_copy(update={"summary": "David signed."})
    minutes, _ = corrected(guessed, Corrections(speaker_names={"Speaker 2": "Ana"}))
    assert (minutes.summary, minutes.action_items[1].owner) == ("Ana signed.", "Ana")


def test_ids_count_in_the_minutes_as_they_were():
    minutes = correct(drop="A1,T1", owner={"2": "tom"}, confirm="green")
    assert [(a.task, a.owner, a.topic) for a in minutes.action_items] == [
        ("Sign the lease", "Tom", None)
    ]
    assert [(d.text, d.topic) for d in minutes.decisions] == [
        ("Paint it green", None),
        ("Move in April", 0),
    ]
    assert (minutes.likely_decisions, minutes.summary) == ([], "发言人1同意了。")


@pytest.mark.parametrize("due", ["2026-03-13", "by Friday", "周五前", "13 March"])
def test_a_new_item_is_named_by_its_words(due):
    added = correct(add_action="Order cake", due={"cake": due}, move={"A3": "van"}).action_items[2]
    assert (str(added.deadline), added.topic) == ("2026-03-13", 1)


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"drop": "the"}, "fits A1, A2"),
        ({"drop": "1"}, "names no"),
        ({"owner": {"D1": "Tom"}}, "no action item"),
        ({"due": {"A1": "03/04/2026"}}, "not one day"),
        ({"due": {"A1": "2026-02-30"}}, "not one day"),
        ({"due": {"A1": "not before Friday"}}, "not one day"),
    ],
)
def test_what_is_unclear_is_refused(asked, reason):
    with pytest.raises(Refusal, match=reason):
        correct(**asked)
