"""A run whose plan leaves words unused waits before its first effect."""

import os
import pty
import subprocess
import sys
from unittest import mock

import pytest

from skillrail.catalog.catalog import Catalog
from skillrail.monitoring.doctor.triggers import check_schedules
from skillrail.planning.planner import Planner
from skillrail.settings import Schedule
from tests.planning_kit import ask, takes

UNUSED = ["once I've had a look"]
ECHO = "def run(params): return params"
POST = """
from skillrail import SkillError

def run(params):
    if params.get("to") == "nobody":
        raise SkillError("There is no such chat.")
    return {"sent": params.get("to")}
"""


@pytest.fixture(scope="module")
def cluster(shared_cluster):
    add = shared_cluster.add_skill
    add("draft", "def run(params): return {'text': 'Hi'}", idempotent=True)
    add("post", POST, input_schema=takes(to="string", text="string"))
    add("mail", POST, input_schema=takes(to="string", text="string"))
    add("look_up", ECHO, idempotent=True, required_permissions=["crm.read"])
    add("keyed", ECHO, idempotent="keyed")
    add("shaky", ECHO, idempotent=True, fallback=[{"when": "data", "then": "post"}])
    add("guarded", main_workflow=[{"use": "draft"}], required_permissions=["crm.read"])
    mail = {"use": "mail", "with": {"to": "$input.boss", "text": "$steps.post.sent"}}
    add("both", main_workflow=[{"use": "draft"}, {"use": "post"}, mail])
    add("maybe", main_workflow=[{"use": "draft"}, {"use": "post", "when": "$input.to"}])
    add("outer", main_workflow=[{"use": "maybe", "with": {"to": "$input.chat"}}])
    add("depends", main_workflow=[{"use": "draft"}, {"use": "post", "when": "$steps.draft.text"}])
    add("each", main_workflow=[{"use": "post", "for_each": "$input.all", "with": {"to": "$item"}}])
    add("reviewed", main_workflow=[{"use": name, "approval": True} for name in ("post", "mail")])
    return shared_cluster


@pytest.fixture(autouse=True)
def unused_words():
    """Which words are unused is the planner's business, and has its own tests."""
    plan_at_once = Planner.plan_at_once

    def leaving_words(planner, ask):
        return plan_at_once(planner, ask).model_copy(update={"unused": UNUSED})

    with mock.patch.object(Planner, "plan_at_once", leaving_words):
        yield


def finish(cluster, skill, key=None, confirmed=False, **inputs):
    return cluster.client.submit(skills=skill, inputs=inputs, key=key, confirmed=confirmed).wait(60)


def states(run):
    return [step["state"] for step in run.steps]


@pytest.mark.parametrize(
    ("skill", "inputs", "waits"),
    [
        ("draft", {}, False),
        ("post", {}, True),
        ("keyed", {}, True),
        ("look_up", {}, True),
        ("shaky", {}, True),
        ("guarded", {}, True),
        ("maybe", {}, False),
        ("maybe", {"to": "team"}, True),
        ("outer", {}, False),
        ("outer", {"chat": "team"}, True),
        ("depends", {}, True),
        ("each", {"all": []}, False),
        ("each", {"all": ["a", "b"]}, True),
    ],
)
def test_the_plan_tells_whether_the_run_will_wait(cluster, skill, inputs, waits):
    run = finish(cluster, skill, **inputs)
    plan = Planner(Catalog(cluster.client.settings)).plan(ask(skills=[skill], inputs=inputs))
    assert (plan.confirm, run.state) == (waits, "waiting" if waits else "succeeded")


def test_one_approval_covers_the_later_effects_which_it_shows(cluster):
    run = finish(cluster, "both", to="team", boss="ana")
    assert states(run) == ["succeeded", "waiting", "pending"]
    assert run.steps[1]["input"].items() >= {"to": "team", "text": "Hi"}.items()
    [later] = run.to_dict()["confirmation"]["later_effects"]
    assert (later["id"], later["input"]["to"], "text" in later["input"]) == ("mail", "ana", False)
    shown = cluster.cli("status", run.id).stdout
    assert all(words in shown for words in (UNUSED[0], "to: team", "to: ana"))
    assert cluster.client.approve(run.id).wait(60).output == {"sent": "ana"}


def test_a_step_with_its_own_approval_asks_once_and_a_later_one_still_asks(cluster):
    run = cluster.client.approve(finish(cluster, "reviewed").id).wait(60)
    assert (states(run), run.to_dict()["confirmation"]) == (["succeeded", "waiting"], None)


def test_the_word_may_be_given_beforehand_and_is_no_part_of_the_key(cluster):
    assert finish(cluster, "both", confirmed=True, boss="ana").state == "succeeded"
    first = finish(cluster, "post", key="once")
    again = finish(cluster, "post", key="once", confirmed=True)
    assert (again.id, again.state) == (first.id, "waiting")


def test_no_retry_goes_round_it(cluster):
    client, run = cluster.client, finish(cluster, "maybe")
    client.retry(run.id, from_step="draft", inputs={"to": "team"}).wait(60)
    for way in ({}, {"force": True}, {"upgrade": True}, {"from_step": "post"}):
        client.reject(run.id)
        assert states(client.retry(run.id, **way).wait(60)) == ["succeeded", "waiting"]


def test_an_approval_outlasts_a_retry_but_not_an_upgrade_to_other_effects(cluster):
    cluster.add_skill("growing", main_workflow=[{"use": "post"}])
    client, run = cluster.client, finish(cluster, "growing", to="nobody")
    assert client.approve(run.id).wait(60).state == "failed"
    assert client.retry(run.id, upgrade=True).wait(60).state == "failed"
    cluster.add_skill("growing", main_workflow=[{"use": "mail"}, {"use": "post"}])
    assert states(client.retry(run.id, upgrade=True).wait(60)) == ["waiting", "pending"]


def test_a_retry_that_may_change_what_is_sent_asks_again(cluster):
    client, run = cluster.client, finish(cluster, "maybe", to="nobody")
    for way in ({"from_step": "draft"}, {"inputs": {"to": "team"}}):
        assert client.approve(run.id).wait(60).state == "failed"
        assert client.retry(run.id, **way).wait(60).state == "waiting"


@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1), (b"\x04", 3), (None, 3)])
def test_run_asks_on_a_terminal_and_only_there(cluster, answer, code):
    run = finish(cluster, "post", key=f"asked {answer}", to="team")
    arguments = ["run", "-s", "post", "-i", "to=team", "--key", f"asked {answer}"]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer or b"y\n")
    done = subprocess.run(
        [sys.executable, "-m", "skillrail", *arguments],
        env=os.environ | cluster.env,
        stdin=terminal if answer else subprocess.DEVNULL,
        stderr=terminal,
        timeout=90,
    )
    shown = os.read(keyboard, 65536).decode()
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == code and UNUSED[0] in shown
    assert cluster.client.get(run.id).state == {0: "succeeded", 1: "cancelled", 3: "waiting"}[code]


def test_the_doctor_reports_a_schedule_that_would_wait_or_be_refused(cluster):
    def schedule(skill, **inputs):
        return Schedule(cron="0 9 * * *", request="Do it", skills=[skill], inputs=inputs)

    schedules = {"a": schedule("draft"), "b": schedule("post"), "c": schedule("post", to=[5])}
    settings = cluster.client.settings.model_copy(update={"schedules": schedules})
    sound, waiting, refused = check_schedules(Catalog(settings))
    assert (sound.status, waiting.status, refused.status) == ("ok", "warning", "error")
    assert UNUSED[0] in waiting.message
