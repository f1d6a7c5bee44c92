from pathlib import Path

import pytest
import yaml

from skillrail import DataError, SkillError, TransientError
from skillrail.testing import Sandbox, run_skill
from tests.ticket_server import DROP_AFTER_CREATING, STALL_AFTER_CREATING, Cue, TicketServer

SKILL = Path(__file__).parents[1]
BUG = {"title": "登录 fails"}


@pytest.fixture
def tracker():
    with TicketServer() as server:
        yield server


def failure(kind, **config):
    with pytest.raises(kind) as raised:
        run_skill(SKILL, BUG, config=config)
    return raised.value


def test_opens_a_ticket_with_only_its_own_fields(tracker):
    ticket = {**BUG, "description": 'a "b"\nc', "assignee": "Ana", "due_date": "2026-03-18"}
    config = {"url": tracker.url, "token": "s3cret"}
    output = run_skill(SKILL, {**ticket, "salary": 1}, config=config)
    assert (output["ticket_id"], output["ticket_url"]) == ("T-1", f"{tracker.url}/T-1")
    assert [(r.ticket, r.authorization) for r in tracker.requests] == [(ticket, "Bearer s3cret")]


@pytest.mark.parametrize(
    ("cue", "code"),
    [
        (STALL_AFTER_CREATING, "HTTP_TIMEOUT"),
        (DROP_AFTER_CREATING, "HTTP_BROKEN_REPLY"),
        (Cue(502, creates=True), "HTTP_SERVER_ERROR"),
        (Cue(499, creates=True), "HTTP_SERVER_ERROR"),
        (Cue(409, creates=True), "TICKET_PENDING"),
        (Cue(303, headers={"Location": "/tickets/1"}, creates=True), "HTTP_MOVED"),
    ],
)
def test_a_lost_reply_never_gives_two_tickets(tracker, cue, code):
    tracker.cue(cue)
    step = Sandbox(SKILL, config={"url": tracker.url, "http_timeout": 2})
    with pytest.raises(TransientError) as raised:
        step.run(BUG)
    assert (raised.value.code, raised.value.applied) == (code, None)
    assert step.run(BUG)["ticket_id"] == "T-1"
    assert (len(tracker.requests), len(tracker.tickets)) == (2, 1)


def test_two_runs_with_one_title_give_two_tickets(tracker):
    outputs = [run_skill(SKILL, BUG, config={"url": tracker.url}) for _ in range(2)]
    assert [output["ticket_id"] for output in outputs] == ["T-1", "T-2"]


def test_a_numeric_id_is_text(tracker):
    tracker.cue(Cue(200, {"ticket_id": 0}))
    assert run_skill(SKILL, BUG, config={"url": tracker.url})["ticket_id"] == "0"


@pytest.mark.parametrize("body", [{}, [], {"id": None}, {"id": False}, b"<html>Log in"])
def test_a_success_with_no_id_is_a_failure(tracker, body):
    tracker.cue(Cue(200, body))
    assert failure(DataError, url=tracker.url).code == "EMPTY_OUTPUT"


def test_a_refusal_gives_the_reason_of_the_tracker(tracker):
    tracker.cue(Cue(422, {"message": "No such assignee"}))
    assert "No such assignee" in failure(SkillError, url=tracker.url).message


def test_throttling_did_not_apply(tracker):
    tracker.cue(Cue(429, headers={"Retry-After": 9}))
    error = failure(TransientError, url=tracker.url)
    assert (error.applied, error.retry_after) == (False, 9)


def test_a_blank_title_is_refused(tracker):
    with pytest.raises(SkillError, match="title"):
        run_skill(SKILL, {"title": " "}, config={"url": tracker.url})
    assert tracker.requests == []


def test_with_no_config_it_says_what_to_write():
    error = failure(SkillError)
    written = yaml.safe_load(error.suggestion.partition("\n")[2])
    assert error.code == "NOT_CONFIGURED"
    assert written["skills"]["create_ticket"]["config"].keys() == {"url", "token"}


def test_a_misspelt_setting_is_named_without_its_value(tracker):
    error = failure(SkillError, url=tracker.url, tokn="s3cret")
    assert "tokn" in error.message
    assert "s3cret" not in error.message
