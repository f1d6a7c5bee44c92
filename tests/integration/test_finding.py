"""Labels and search, pages of long lists, actions in bulk, and who did what."""

import getpass
import json
import subprocess
import sys
import uuid
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillrail import Refusal
from tests.cluster import PATIENCE_SECONDS, until

FILE = {"type": "object", "properties": {"file": {"type": "object", "format": "file"}}}


@pytest.fixture(scope="module")
def site(shared_cluster):
    add = shared_cluster.add_skill
    add("echo", "def run(params): return {'got': params}", idempotent=True)
    add("titled", "def run(params): return {'title': 'Budget 评审会'}", idempotent=True)
    add("nowhere", "def run(params): return {}", queue="nowhere")
    add(
        "unsure",
        "def run(params, ctx):\n if ctx.attempt == 1: raise OSError('cut')\n return {'a': 1}",
    )
    refuses = "from skillrail import SkillError\ndef run(params, ctx):\n if ctx.attempt == 1: "
    add("refuses", refuses + "raise SkillError('No.')\n return {'a': 1}", input_schema=FILE)
    add("reviewed", main_workflow=[{"use": "echo", "approval": True}])
    add("large", "def run(params): return {'text': 'x' * 3_000_000}", idempotent=True)
    return shared_cluster


def found(site, **filters):
    return [run["id"] for run in site.client.runs(limit=1000, **filters)]


def rested(site, skill, **submitted):
    return site.client.submit(skills=[skill], **submitted).wait(PATIENCE_SECONDS)


def unique():
    return {"batch": uuid.uuid4().hex}


def flag(labels):
    return "--label={}={}".format(*next(iter(labels.items())))


def test_each_filter_finds_its_runs_and_they_combine(site):
    batch, before = unique(), datetime.now(UTC)
    first = rested(site, "echo", labels=batch | {"order": 1042}, key="k-1", priority="high").id
    between = datetime.now(UTC)
    second = rested(site, "refuses", labels=batch | {"order": "7"}).id

    assert found(site, labels=batch) == [second, first]
    assert found(site, labels=batch | {"order": "1042"}) == found(site, key="k-1") == [first]
    assert found(site, labels=batch, state="failed") == [second]
    assert found(site, labels=batch, skill="echo") == [first]
    assert found(site, labels=batch, priority="normal") == [second]
    assert found(site, since=before, priority="high") == [first]
    assert found(site, labels=batch, since=between) == [second]
    assert found(site, labels=batch, until=between, since="1h") == [first]
    assert found(site, labels=batch | {"order": "104"}) == found(site, key="k") == []
    [listed] = site.cli_json("runs", flag(batch), "--key", "k-1")
    assert (listed["labels"]["order"], listed["key"], listed["priority"]) == ("1042", "k-1", "high")


def test_text_is_found_in_the_request_the_title_and_file_names(site, tmp_path):
    (old := tmp_path / "Q3_Umsatzübersicht.csv").write_text("a")
    (new := tmp_path / "九月销售.csv").write_text("b")
    inputs = {"title": "Order A-1042", "password": "hunter2-secret"}
    asked = site.client.submit("use hunter2-secret please", skills=["echo"], inputs=inputs).id
    titled, filed = rested(site, "titled"), rested(site, "refuses", inputs={"file": old}).id

    assert found(site, search="a-1042") == found(site, search="ＰＬＥＡＳＥ 104") == [asked]
    assert found(site, search="b-1042") == found(site, search="hunter2") == []
    assert found(site, search="评审") == found(site, search="会 budg") == [titled.id]
    assert titled.to_dict()["title"] == "Budget 评审会"
    assert found(site, search="ÜBERSICHT.csv") == [filed]
    site.client.retry(filed, inputs={"file": new})
    assert found(site, search="销售") == [filed]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("ab1周会-é", min_size=1, max_size=60), st.data())
def test_any_part_of_a_title_finds_its_run(site, title, data):
    start = data.draw(st.integers(0, len(title) - 1))
    part = title[start : data.draw(st.integers(start + 1, len(title)))]
    run = site.client.submit(skills=["nowhere"], inputs={"title": title}, delay="1d")
    assert found(site, search=part)[0] == run.id


def test_pages_join_up(site):
    batch = unique()
    ids = [site.client.submit(skills=["unsure"], labels=batch).id for _ in range(40)]
    until(lambda: len(found(site, labels=batch, state="dead_lettered")) == 40)
    page = site.client.runs(labels=batch, limit=7, before=ids[20], offset=2)
    assert [run["id"] for run in page] == ids[17:10:-1]

    whole = [letter["run_id"] for letter in site.cli_json("dlq", "list")]
    assert set(ids) <= set(whole) and len(whole) == len(set(whole))
    assert [one["run_id"] for one in site.client.dead_letters(limit=5, offset=33)] == whole[33:38]
    printed = site.cli("dlq", "list")
    assert printed.stdout.count("To give up") == 20 and "--offset 20" in printed.stderr
    site.client.bulk("cancel", labels=batch)

    site.client.retry(ids[0], force=True).wait(PATIENCE_SECONDS)
    log = site.client.logs(ids[0])
    assert site.client.logs(ids[0], offset=1, limit=2) == log[1:3] != []
    assert site.cli_json("logs", ids[0], "--offset", "-1") == log[-1:]


@pytest.mark.parametrize(
    "bad",
    [{"labels": {"a": ""}}, {"labels": {"a=b": "c"}}, {"labels": "a"}, {"priority": "urgent"}],
)
def test_bad_labels_and_priorities_are_refused(site, bad):
    with pytest.raises(Refusal):
        site.client.submit(skills=["echo"], **bad)
    with pytest.raises(Refusal):
        site.client.runs(**bad)


def test_a_retry_in_bulk_keeps_the_rules_of_one(site):
    batch = unique()
    failed, unsure, ended = (
        rested(site, s, labels=batch).id for s in ("refuses", "unsure", "echo")
    )
    discarded = site.client.discard(rested(site, "unsure", labels=batch).id).id

    unanswered = subprocess.run(
        [sys.executable, "-m", "skillrail", "retry", "--all", flag(batch)],
        env=site.env,
        input="n\n",
        capture_output=True,
        text=True,
    )
    assert unanswered.returncode == 2 and "2 runs to retry" in unanswered.stderr
    assert site.client.get(failed).state == "failed"

    outcomes = site.cli_json("retry", "--all", flag(batch), "--yes", exit_code=2)
    assert [one["id"] for one in outcomes] == [failed, unsure]
    assert outcomes[1]["error"]["code"] == "FORCE_REQUIRED"
    assert site.client.get(failed).wait(PATIENCE_SECONDS).state == "succeeded"
    left = site.client.bulk("retry", ids=[discarded, ended], force=True)
    assert [one["error"]["code"] for one in left] == ["WRONG_STATE"] * 2


def test_cancel_and_delete_in_bulk(site):
    batch = unique()
    done = rested(site, "echo", labels=batch).id
    asleep = site.client.submit(skills=["echo"], labels=batch, delay="1h").id
    for mistake in (["--search", " ", "--all"], [flag(batch)], [done, "--all"], []):
        assert site.cli("delete", *mistake, "--yes").returncode == 2

    outcomes = site.cli_json("delete", "--all", flag(batch), "-y", exit_code=2)
    assert outcomes[1] == {"id": done, "state": "deleted"}
    assert f"skillrail cancel {asleep}" in outcomes[0]["error"]["suggestion"]
    assert site.cli_json("cancel", "--all", flag(batch), "--dry-run") == [{"id": asleep}]
    assert site.cli_json("cancel", "--all", flag(batch), "-y")[0]["state"] == "cancelled"


def test_the_history_says_who_did_what(site):
    run = rested(site, "unsure")
    site.cli("retry", run.id, "--force")
    history = site.client.get(run.id).to_dict()["history"]
    assert [(h["actor"], h["action"], h["step"]) for h in history] == [
        (getpass.getuser(), "submit", None),
        (getpass.getuser(), "retry", "unsure"),
    ]
    assert f"{getpass.getuser()}: retry unsure (force)" in site.cli("status", run.id).stdout

    run = rested(site, "reviewed", inputs={"token": "first-secret"})
    history = site.client.approve(run.id, inputs={"token": "other-secret"}).to_dict()["history"]
    assert history[1]["action"] == "approve" and "secret" not in json.dumps(history)


def test_status_shows_only_the_start_of_a_large_output(site):
    run = rested(site, "large")
    printed = site.cli("status", run.id).stdout
    assert len(printed) < 40_000 and f"skillrail status {run.id} --json" in printed
    assert len(site.cli_json("status", run.id)["output"]["text"]) == 3_000_000
