"""A run whose request names a time does its work at once, and sleeps before its effect."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.cluster import until

STAMP = "import time\ndef run(): return {'at': time.time()}"


@pytest.fixture(scope="module")
def cluster(shared_cluster):
    shared_cluster.add_skill("draft", STAMP, idempotent=True)
    shared_cluster.add_skill("post", STAMP)
    steps = [{"use": "draft"}, {"use": "post", "for_each": [1, 2]}]
    shared_cluster.add_skill("post_news", main_workflow=steps)
    shared_cluster.configure(timezone="Asia/Shanghai")
    return shared_cluster


def test_it_shows_the_time_and_sleeps_once_that_is_confirmed(cluster):
    client = cluster.client
    run = client.submit("Post the news tomorrow at 9", skills=["post_news"]).wait(60)
    assert [step["state"] for step in run.steps] == ["succeeded", "waiting"]
    due = datetime.fromisoformat(run.to_dict()["send_at"]["time"])
    assert due.timetz().isoformat() == "09:00:00+08:00"
    assert timedelta(0) < due - datetime.now(UTC) < timedelta(hours=33)
    assert f"read as {due:%A %F} 09:00:00 (UTC+08:00)" in cluster.cli("status", run.id).stdout

    def wakes_at():
        until(lambda: client.get(run.id).state == "sleeping")
        return datetime.fromisoformat(client.get(run.id).to_dict()["waiting_for"][0]["until"])

    client.approve(run.id)
    assert wakes_at() == due
    client.cancel(run.id), client.retry(run.id, upgrade=True)
    assert wakes_at() == due
    client.cancel(run.id)


def test_confirmed_beforehand_it_sends_at_that_time(cluster):
    began = time.time()
    run = cluster.client.submit("Post the news in 3 seconds", skills=["post_news"], confirmed=True)
    run = run.wait(60)
    due = datetime.fromisoformat(run.to_dict()["send_at"]["time"]).timestamp()
    assert began + 2 <= due <= min(item["at"] for item in run.output["items"])
    assert {step["attempts"] for step in run.steps} == {1}
