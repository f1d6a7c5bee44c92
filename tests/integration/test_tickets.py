"""Tickets through a real Redis, real workers and a tracker on loopback."""

from collections import Counter
from pathlib import Path

import pytest

from skillrail import Refusal
from tests.cluster import PATIENCE_SECONDS, until
from tests.ticket_server import DROP_AFTER_CREATING, STALL_AFTER_CREATING, Cue, TicketServer

MEETING = Path(__file__).parents[2] / "examples/create_ticket/standup.txt"


@pytest.fixture
def tracker():
    with TicketServer() as server:
        yield server


def start_worker(cluster, tracker, under="create_ticket", **config):
    config = {"url": tracker.url, "http_timeout": 60} | config
    skills = {under: {"config": config}}
    skills.setdefault("create_ticket", {})["reconcile_after"] = 0.1
    cluster.configure(builtin_skills=True, skills=skills)
    return cluster.start_worker("-Q", "default", "-c", "3")


def submit_ticket(cluster):
    return cluster.client.submit(skills=["create_ticket"], inputs={"title": "Login fails"})


def submit_meeting(cluster, file=MEETING, **inputs):
    return cluster.client.submit(skills=["meeting_tickets"], inputs={"file": file, **inputs})


def test_a_time_out_after_creation_gives_one_ticket(cluster, tracker):
    tracker.cue(STALL_AFTER_CREATING)
    start_worker(cluster, tracker, http_timeout=3, drops_repeats=True)
    assert submit_ticket(cluster).wait(PATIENCE_SECONDS).output["ticket_id"] == "T-1"
    assert (len(tracker.requests), len(tracker.tickets)) == (2, 1)


def test_a_worker_killed_after_creation_gives_one_ticket(cluster, tracker):
    tracker.cue(STALL_AFTER_CREATING)
    worker = start_worker(cluster, tracker, drops_repeats=True)
    run = submit_ticket(cluster)
    until(lambda: tracker.tickets)
    worker.kill()
    start_worker(cluster, tracker, drops_repeats=True)
    assert run.wait(PATIENCE_SECONDS).output["ticket_id"] == "T-1"
    assert (len(tracker.requests), len(tracker.tickets)) == (2, 1)


def test_by_default_a_tracker_that_ignores_the_key_is_asked_once(cluster):
    with TicketServer(drops_repeats=False) as tracker:
        tracker.cue(DROP_AFTER_CREATING)
        start_worker(cluster, tracker)
        run = submit_ticket(cluster)
        assert run.wait(PATIENCE_SECONDS).state == "dead_lettered"
        cluster.cli_json("resolve", run.id, "--output", '{"ticket_id": "T-1"}')
        assert run.wait(PATIENCE_SECONDS).state == "succeeded"
        assert len(tracker.tickets) == 1
        assert run.output["ticket"]["title"] == tracker.tickets[0]["title"]


def test_by_default_a_lost_worker_leaves_a_dead_letter(cluster, tracker):
    tracker.cue(STALL_AFTER_CREATING)
    worker = start_worker(cluster, tracker)
    run = submit_ticket(cluster)
    until(lambda: tracker.tickets)
    worker.kill()
    start_worker(cluster, tracker)
    assert (run.wait(PATIENCE_SECONDS).state, len(tracker.requests)) == ("dead_lettered", 1)
    assert cluster.cli_json("retry", run.id, exit_code=2)["error"]["code"] == "FORCE_REQUIRED"


def test_a_tracker_that_looks_keys_up_needs_no_person(cluster):
    with TicketServer(drops_repeats=False) as tracker:
        tracker.cue(Cue(500), DROP_AFTER_CREATING)
        start_worker(cluster, tracker, lookup_url=tracker.lookup_url)
        run = submit_ticket(cluster).wait(PATIENCE_SECONDS)
        assert (run.output["ticket_id"], run.steps[0]["meta"]["reconciled"]) == ("T-1", True)
        assert (len(tracker.requests), len(tracker.tickets)) == (2, 1)

        for answer in (
            lambda key: Cue(404, {"message": "Not found"}),
            lambda key: Cue(200, {"found": False}),
            lambda key: Cue(200, {"id": "T-99"}),
            lambda key: Cue(200, {"idempotency_key": "another", "found": False}),
            lambda key: Cue(200, {"idempotency_key": key}),
            lambda key: Cue(429, {"idempotency_key": key, "found": False}),
        ):
            tracker.answer_lookup, before = answer, len(tracker.requests)
            tracker.cue(DROP_AFTER_CREATING)
            assert submit_ticket(cluster).wait(PATIENCE_SECONDS).state == "dead_lettered"
            assert len(tracker.requests) == before + 1


def test_a_workflow_s_config_may_say_that_repeats_are_dropped(cluster, tracker):
    tracker.cue(Cue(500, creates=True, headers={"Retry-After": 0}))
    start_worker(cluster, tracker, under="meeting_tickets", drops_repeats=True)
    assert submit_meeting(cluster).wait(PATIENCE_SECONDS).state == "succeeded"
    assert (len(tracker.requests), len(tracker.tickets)) == (4, 3)


def test_runs_that_were_frozen_as_keyed_follow_today_s_config(cluster, tracker):
    failing = Cue(500, creates=True, headers={"Retry-After": 0})
    config = {"url": tracker.url, "drops_repeats": True}
    keyed = {"create_ticket": {"config": config, "max_retries": 1, "reconcile_after": 0.1}}
    cluster.configure(builtin_skills=True, skills=keyed)
    worker = cluster.start_worker("-Q", "default")
    tracker.cue(failing, failing, STALL_AFTER_CREATING, failing)
    dead = submit_ticket(cluster).wait(PATIENCE_SECONDS)
    running = submit_ticket(cluster)
    until(lambda: len(tracker.requests) == 3)
    worker.kill()
    queued = submit_ticket(cluster)

    start_worker(cluster, tracker)
    assert [run.wait(PATIENCE_SECONDS).state for run in (running, queued)] == ["dead_lettered"] * 2
    letters = cluster.client.dead_letters(reason="outcome_unknown")
    assert ([one["needs_force"] for one in letters], len(tracker.requests)) == ([True] * 3, 4)
    for run in (dead, running, queued):
        with pytest.raises(Refusal, match="taken effect"):
            cluster.client.retry(run.id)
        assert cluster.client.retry(run.id, force=True).wait(PATIENCE_SECONDS).state == "succeeded"


def test_a_retry_repeats_only_the_items_that_failed(cluster, tracker):
    tracker.cue(Cue(422, {"message": "No such assignee"}), title="certificate")
    start_worker(cluster, tracker)
    run = submit_meeting(cluster)
    assert run.wait(PATIENCE_SECONDS).state == "failed"
    assert {ticket["assignee"] for ticket in tracker.tickets} == {"Ana", "Carla"}

    cluster.cli_json("retry", run.id)
    tickets = run.wait(PATIENCE_SECONDS).output["tickets"]
    assert [ticket["assignee"] for ticket in tickets] == ["Ana", "Ben", "Carla"]
    assert tickets[1]["ticket_id"] == "T-3"
    asked = Counter((request.ticket["assignee"], request.key) for request in tracker.requests)
    assert sorted((name, n) for (name, _), n in asked.items()) == [
        ("Ana", 1),
        ("Ben", 2),
        ("Carla", 1),
    ]


def test_review_holds_every_ticket_back(cluster, tracker):
    start_worker(cluster, tracker)
    run = submit_meeting(cluster, review=True)
    assert (run.wait(PATIENCE_SECONDS).state, tracker.requests) == ("waiting", [])
    cluster.cli_json("approve", run.id)
    assert len(run.wait(PATIENCE_SECONDS).output["tickets"]) == len(tracker.tickets) == 3


def test_a_meeting_with_no_action_items_succeeds(cluster, tracker, tmp_path):
    (file := tmp_path / "chat.txt").write_text("Ana: The weather is lovely.\nBen: It really is.\n")
    start_worker(cluster, tracker)
    run = submit_meeting(cluster, file).wait(PATIENCE_SECONDS)
    assert (run.state, run.output["tickets"], tracker.requests) == ("succeeded", [], [])
