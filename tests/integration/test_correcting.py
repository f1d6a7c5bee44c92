"""Minutes corrected in review and once finished, with a real worker, chat and tracker."""

import json

import docx
import pytest

from skillrail import Refusal
from skillrail.settings import BUNDLED
from tests.chat_server import ChatServer
from tests.cluster import PATIENCE_SECONDS, Cluster
from tests.operations.test_mcp import converse
from tests.ticket_server import DROP_AFTER_CREATING, Cue, TicketServer
from tests.web.site import Site

MEETING = BUNDLED / "examples" / "meeting" / "meeting.txt"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with ChatServer("dingtalk") as chat, TicketServer() as tracker:
        settings = {
            "builtin_skills": True,
            "lease_seconds": 15,
            "channels": {"team": chat.channel},
            "skills": {"create_ticket": {"config": {"url": tracker.url}, "reconcile_after": 1}},
        }
        with Cluster(tmp_path_factory.mktemp("correcting"), **settings) as cluster:
            cluster.start_worker("-Q", "default")
            yield cluster, chat, tracker


@pytest.fixture
def cluster(served):
    return served[0]


@pytest.fixture
def posts(served):
    before = len(served[1].messages)
    return lambda: served[1].messages[before:]


@pytest.fixture
def assignees(served):
    before = len(served[2].tickets)
    return lambda: sorted(ticket["assignee"] for ticket in served[2].tickets[before:])


def start(cluster, skill="meeting_minutes", **inputs):
    run = cluster.client.submit(skills=[skill], inputs={"file": MEETING, **inputs})
    return run.wait(PATIENCE_SECONDS)


def texts_in(folder):
    body = docx.Document(folder / "minutes.docx").element.body
    return [
        "".join(node.text or "" for node in body.iter("{*}t")),
        *((folder / f"minutes.{kind}").read_text() for kind in ("md", "json")),
    ]


def test_what_a_reviewer_approves_is_in_the_post_the_result_and_every_file(
    cluster, posts, tmp_path
):
    run = start(cluster, review=True, channel="team")
    assert "A1" in cluster.cli("status", run.id).stdout
    cluster.cli_json("correct", run.id, "--owner", "payment=anna", "--rename", "David=Dave")
    draft = cluster.client.minutes(run.id)
    assert (draft["in_review"], draft["files"], posts()) == (True, [], [])
    assert "Dave" in {segment["speaker"] for segment in draft["segments"]}

    edits = {"title": "Launch", "summary": "All is well.", "speaker_names": {"Anna": "Hanna"}}
    edits["action_items"] = [*draft["action_items"], {"task": "Order cake", "owner": "Anna"}]
    output = cluster.client.approve(run.id, inputs=edits).wait(PATIENCE_SECONDS).output
    assert [item["owner"] for item in output["action_items"]] == ["Hanna"] * 2 + ["Sarah", "Hanna"]
    assert posts() == [output["message"]]
    cluster.client.save_minutes(run.id, tmp_path)
    for text in (output["message"], *texts_in(tmp_path)):
        assert all(part in text for part in ("Launch", "All is well.", "Order cake", "Dave"))
        assert "check it before use" not in text
    assert "<v Hanna>" in (tmp_path / "transcript.vtt").read_text()
    assert "\nDave: " in (tmp_path / "transcript.txt").read_text()


def test_tickets_are_those_of_the_approved_minutes(cluster, assignees):
    run = start(cluster, "meeting_tickets", review=True)
    edits = {"action_items": [{"task": "Order cake", "owner": "Ben"}]}
    output = cluster.client.approve(run.id, inputs=edits).wait(PATIENCE_SECONDS).output
    assert [ticket["assignee"] for ticket in output["tickets"]] == assignees() == ["Ben"]
    cluster.cli_json("correct", run.id, "--add-action", "Buy tea", "--owner", "tea=Cy")
    assert assignees() == ["Ben"]
    assert "Buy tea (Cy)" in cluster.cli("correct", run.id, "--ticket", "A2").stdout
    assert assignees() == ["Ben", "Cy"]

    cluster.client.correct(run.id, {"reword": {"A1": "Bake", "A2": "Brew"}}).wait(PATIENCE_SECONDS)
    items = cluster.client.minutes(run.id)["action_items"]
    assert items[0]["ticket"] == output["tickets"][0]["ticket_id"] != items[1]["ticket"]
    for item in ("A1", "A2"):
        with pytest.raises(Refusal, match="already sent"):
            cluster.client.correct(run.id, tickets=item)
    cluster.cli_json("correct", run.id, "--ticket", "A2", "--force")
    assert assignees() == ["Ben", "Cy", "Cy"]
    assert "check it before use" not in cluster.client.minutes(run.id)["markdown"]


def test_a_retry_loses_corrections_only_by_force_and_then_loses_all(cluster):
    def heard(run):
        minutes = cluster.client.minutes(run.wait(PATIENCE_SECONDS).id)
        return {*minutes["speakers"], *(segment["speaker"] for segment in minutes["segments"])}

    run = start(cluster, review=True)
    assert "Dave" in heard(cluster.client.correct(run.id, {"speaker_names": {"David": "Dave"}}))
    assert "Dave" in heard(cluster.client.retry(run.id, inputs={"template": "stand-up"}))
    for how in ({"from_step": "read_transcript"}, {"inputs": {"date": "2026-03-16"}}):
        with pytest.raises(Refusal, match="lose the corrections"):
            cluster.client.retry(run.id, **how)
    assert heard(cluster.client.retry(run.id, force=True, **how)) == {"Anna", "David", "Sarah"}
    assert cluster.client.minutes(run.id)["date"] == "2026-03-16"


def test_corrections_of_finished_minutes_add_up_and_are_posted_only_if_asked(
    cluster, posts, tmp_path
):
    run = start(cluster, channel="team")
    first = cluster.cli_json("correct", run.id, "--rename", "Anna=Sarah", "--drop", "budget")
    assert [s["skill"] for s in first["steps"] if s["state"] == "succeeded"] == ["render_minutes"]
    failed = cluster.cli_json("correct", run.id, "--template", "retro", "--drop", "A1", exit_code=1)
    cluster.client.correct(failed["id"], {"title": "Launch"})
    last = cluster.cli_json("correct", run.id, "--due", "A1=Monday", "--out", tmp_path)["output"]
    assert (last["title"], last["speakers"], len(posts())) == ("Launch", ["Sarah", "David"], 1)
    assert [(item["owner"], item["deadline"]) for item in last["action_items"]] == [
        ("David", "2026-03-16"),
        ("Sarah", "2026-03-18"),
    ]
    assert json.loads((tmp_path / "minutes.json").read_text())["markdown"] == last["markdown"]

    newest = cluster.client.minutes(run.id)["run_id"]
    [warning] = cluster.client.get(run.id).to_dict()["warnings"]
    assert newest in warning
    assert cluster.client.get(newest).to_dict()["warnings"] == []

    posted = cluster.client.correct(first["id"], post="team").wait(PATIENCE_SECONDS)
    assert posts()[1:] == [last["message"]]
    cluster.client.delete(posted.id)
    cluster.client.correct(run.id, {"speaker_names": {"Sarah": "Sal"}}).wait(PATIENCE_SECONDS)
    speakers = {segment["speaker"] for segment in cluster.client.minutes(run.id)["segments"]}
    assert (speakers, len(posts())) == ({"Sal", "David"}, 2)


def test_corrections_are_in_their_meetings_history_and_are_deleted_with_it(cluster):
    client, run = cluster.client, start(cluster)
    first = client.correct(run.id, {"title": "Launch"}).wait(PATIENCE_SECONDS)
    second = client.correct(first.id, {"title": "Lunch"})
    history = client.get(run.id).to_dict()["history"]
    assert [entry["action"] for entry in history] == ["submit", "correct", "correct"]
    client.delete(run.id)
    assert not {first.id, second.id} & {one["id"] for one in client.runs()}


def test_a_bad_correction_is_refused_and_changes_nothing(cluster):
    run = start(cluster, review=True)
    for bad in ({"drop": "A9"}, {"ownr": {}}, {"speaker_names": {"Bo": "Bob"}}, {}):
        with pytest.raises(Refusal):
            cluster.client.correct(run.id, bad)
    with pytest.raises(Refusal, match="wait for review"):
        cluster.client.correct(run.id, post="team")
    assert cluster.client.get(run.id).state == "waiting"
    cluster.client.reject(run.id)
    with pytest.raises(Refusal, match="no minutes"):
        cluster.client.minutes(run.id)


def test_over_http_and_mcp(cluster):
    run, site = start(cluster), Site(cluster)
    path = f"/runs/{run.id}/correct"
    made = site.ask("POST", path, json={"corrections": {"owner": {"A1": "Ben"}}})
    assert made.status_code == 202
    assert site.ask("POST", path, json={"corrections": {"drop": "A9"}}).status_code == 422
    own = {"template": ("ours.j2", b"{{ title }}: {{ action_items[0].owner }}")}
    made = site.ask("POST", path, data={"corrections": '{"title": "Launch"}'}, files=own)
    site.settled(made.json()["id"])
    assert site.ask("GET", f"/runs/{run.id}/minutes").json()["markdown"] == "Launch: Ben\n"

    async def talk(call, _):
        await call("correct_minutes", run_id=run.id, corrections={"due": {"A1": None}})
        return (await call("get_minutes", run_id=run.id))["action_items"][0]

    first = converse(cluster, talk)
    assert (first["id"], first["owner"], first["deadline"]) == ("A1", "Ben", None)


def test_inputs_that_name_another_run_do_not_open_its_minutes(cluster):
    run = start(cluster)
    inputs = {"corrects": run.id, "correction": 1, "template": "retro", "method": "llm"}
    inputs |= {"date": "2026-03-10", "decisions": [], "action_items": []}
    forged = cluster.client.submit(
        skills=["correct_minutes"], inputs=inputs | {"segments": [{"text": "Hello."}]}
    )
    with pytest.raises(Refusal, match="no minutes"):
        cluster.client.minutes(forged.wait(PATIENCE_SECONDS).id)


def test_a_ticket_whose_answer_was_lost_counts_as_opened(served, cluster):
    run = start(cluster)
    served[2].cue(DROP_AFTER_CREATING)
    lost = cluster.client.correct(run.id, tickets="A1").wait(PATIENCE_SECONDS)
    with pytest.raises(Refusal, match="dead_lettered"):
        cluster.client.correct(run.id, tickets="A1")
    cluster.client.discard(lost.id).wait(PATIENCE_SECONDS)
    with pytest.raises(Refusal, match="ticket unknown"):
        cluster.client.correct(run.id, tickets="A1")


def test_a_ticket_that_a_correction_opened_is_not_sent_again_by_a_retry(served, cluster, assignees):
    run = start(cluster)
    served[2].cue(Cue(status=422))
    refused = cluster.client.correct(run.id, tickets="A1").wait(PATIENCE_SECONDS)
    assert refused.state == "failed"
    opened = cluster.client.correct(run.id, tickets="A1").wait(PATIENCE_SECONDS)
    with pytest.raises(Refusal, match=f"corrected later, in run {opened.id}"):
        cluster.client.retry(refused.id)
    assert len(assignees()) == 1
