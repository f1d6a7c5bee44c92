"""Minutes that an earlier release stored, while they still waited after being laid out."""

from hashlib import sha256
from pathlib import Path

from tests.chat_server import ChatServer
from tests.cluster import PATIENCE_SECONDS, Cluster
from tests.integration.test_stored_format import restore
from tests.ticket_server import TicketServer

STORED = Path(__file__).with_name("format_2_minutes.json")
TRANSCRIPT = (
    b"Stand-up, 2026-03-09\n\nAna: We decided to ship in April.\n"
    b"Bo: I will fix the login page by Friday.\n"
)


def restore_in(cluster):
    name = sha256(TRANSCRIPT).hexdigest()
    (folder := cluster.folder / "home" / "files" / name[:2]).mkdir(parents=True)
    (folder / name).write_bytes(TRANSCRIPT)
    moved = cluster.folder / STORED.name
    moved.write_text(STORED.read_text().replace("/FOLDER", str(cluster.folder)))
    restore(cluster.redis.client, moved)


def test_they_finish_and_can_be_corrected(tmp_path):
    with ChatServer("dingtalk") as chat, TicketServer() as tracker:
        settings = {
            "builtin_skills": True,
            "lease_seconds": 15,
            "retention_days": 1e6,
            "channels": {"team": chat.channel},
            "skills": {"create_ticket": {"config": {"url": tracker.url}}},
        }
        with Cluster(tmp_path, **settings) as cluster:
            restore_in(cluster)
            client = cluster.client
            runs = [client.get(run["id"]) for run in client.runs()]
            assert sorted(run.state for run in runs) == ["queued", "succeeded", *["waiting"] * 2]
            cluster.start_worker("-Q", "default")
            for run in runs:
                if run.state == "waiting":
                    client.approve(run.id)
                assert run.wait(PATIENCE_SECONDS).state == "succeeded", run.error
                corrected = client.correct(run.id, {"owner": {"A1": "Cy"}}).wait(PATIENCE_SECONDS)
                [item] = corrected.output["action_items"]
                assert (item["owner"], item["deadline"]) == ("Cy", "2026-03-13")
                assert ("ticket" in item) == ("meeting_tickets" in run.to_dict()["skills"])
        assert (len(chat.messages), len(tracker.tickets)) == (2, 1)


def test_an_upgraded_one_is_reviewed_and_posted_as_corrected(tmp_path):
    with ChatServer("dingtalk") as chat:
        settings = {"builtin_skills": True, "lease_seconds": 15, "retention_days": 1e6}
        with Cluster(tmp_path, channels={"team": chat.channel}, **settings) as cluster:
            restore_in(cluster)
            client = cluster.client
            waiting = client.runs(state="waiting")
            [found] = [run for run in waiting if run["skills"] == ["meeting_minutes"]]
            client.cancel(client.runs(state="queued")[0]["id"])
            cluster.start_worker("-Q", "default")
            run = client.retry(found["id"], upgrade=True).wait(PATIENCE_SECONDS)
            client.approve(run.id, inputs={"title": "Corrected"})
            assert run.wait(PATIENCE_SECONDS).state == "succeeded", run.error
        assert len(chat.messages) == 1 and "Corrected" in str(chat.messages)
