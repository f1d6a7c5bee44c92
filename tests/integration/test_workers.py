"""Several workers on one Redis: sharing, placement, pools, retention, schedules and alerts."""

from hashlib import sha256

import pytest

from skillrail import Refusal
from tests.chat_server import ChatServer, HangUp
from tests.cluster import until

WHO = "import os\ndef run(params): return {'parent': os.getppid(), 'pid': os.getpid()}"
HELD = """
import os, urllib.request

def run(params, ctx):
    url = f"{params['receiver']}/gate?of=all&name={params['gate']}&pid={os.getpid()}"
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url)
    return {"parent": os.getppid()}
"""


def submit_held(cluster, receiver, skill, count):
    receiver.close_gate(skill)
    inputs = {"receiver": receiver.url, "gate": skill}
    return [cluster.client.submit(skills=[skill], inputs=inputs) for _ in range(count)]


def test_two_workers_share_a_batch_and_neither_hoards(cluster, receiver):
    cluster.add_skill("held", HELD)
    first = cluster.start_worker("-c", "2")
    runs = submit_held(cluster, receiver, "held", 4)
    until(lambda: len(receiver.arrivals["held", "all"]) == 2)
    second = cluster.start_worker("-c", "2")
    until(lambda: len(receiver.arrivals["held", "all"]) == 4)
    receiver.open_gates()
    assert [run.wait(60).output["parent"] for run in runs].count(first.pid) == 2
    assert {worker["pid"] for worker in cluster.cli_json("workers")} == {first.pid, second.pid}


def test_a_dedicated_queue_cannot_starve_short_steps(cluster, receiver):
    cluster.configure(dedicated_queues={"speech": 1})
    cluster.add_skill("held", HELD, queue="speech")
    cluster.add_skill("who", WHO)
    worker = cluster.start_worker("-c", "2")
    runs = submit_held(cluster, receiver, "held", 5)
    until(lambda: receiver.arrivals["held", "all"])
    assert cluster.client.submit(skills=["who"]).wait(60).output["parent"] == worker.pid
    receiver.open_gates()
    assert all(run.wait(60).state == "succeeded" for run in runs)
    assert len(set(receiver.arrivals["held", "all"])) == 1


def test_a_fan_out_keeps_to_its_cap(cluster, receiver):
    cluster.add_skill("held", HELD)
    cluster.add_skill(
        "each", main_workflow=[{"use": "held", "for_each": [1] * 5, "max_parallel": 2}]
    )
    cluster.start_worker("-c", "5")
    [run] = submit_held(cluster, receiver, "each", 1)
    until(lambda: len(receiver.arrivals["each", "all"]) == 2)
    states = [step["state"] for step in cluster.client.get(run.id).steps[1:]]
    assert states == ["running"] * 2 + ["pending"] * 3
    receiver.open_gates()
    assert len(run.wait(60).output["items"]) == 5


def test_a_step_waits_for_a_worker_that_has_its_skill_and_queue(cluster, tmp_path):
    cluster.add_skill("who", WHO, queue="gpu")
    run = cluster.client.submit(skills=["who"])

    def reason():
        return cluster.client.get(run.id).steps[0]["blocked_reason"]

    cluster.start_worker("-Q", "default")
    assert "worker -Q gpu" in reason()
    (tmp_path / "none").mkdir()
    cluster.start_worker(SKILLRAIL_SKILLS_PATH=str(tmp_path / "none"))
    until(lambda: cluster.redis.client.scard("skillrail:needs"))
    assert "has the skill who" in reason()
    able = cluster.start_worker("-Q", "gpu")
    assert run.wait(60).output["parent"] == able.pid
    assert run.steps[0]["attempts"] == 1


def test_a_running_worker_follows_new_and_edited_skills_and_queues(cluster):
    cluster.start_worker()
    cluster.add_skill("late", "def run(params): return {'v': 1}", queue="new")
    assert cluster.client.submit(skills=["late"]).wait(60).output == {"v": 1}
    cluster.add_skill("late", "def run(params): return {'v': 2}", queue="new")
    until(lambda: cluster.client.submit(skills=["late"]).wait(60).output == {"v": 2})


def test_retention_takes_finished_runs_and_their_files_and_nothing_else(cluster, tmp_path):
    cluster.configure(retention_days=2 / 86_400)
    cluster.add_skill("keep", "def run(params): return {'n': 1 // params['n']}")
    cluster.start_worker()

    def submit(n, **texts):
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
        inputs = {"n": n} | {name: tmp_path / name for name in texts}
        return cluster.client.submit(skills=["keep"], inputs=inputs, key=str(n)).wait(60)

    def stored():
        store = cluster.client._backend.store.payloads.files
        return {
            text for text in ("shared", "its own") if store.has(sha256(text.encode()).hexdigest())
        }

    dead, finished = submit(0, a="shared"), submit(1, a="shared", b="its own")
    until(lambda: stored() == {"shared"})
    assert [run["id"] for run in cluster.client.runs()] == [dead.id]
    assert not cluster.redis.client.keys(f"*{finished.id}*")
    assert submit(1).id != finished.id  # its key went with it


def test_data_from_a_newer_release_is_refused(cluster):
    cluster.add_skill("who", WHO)
    run = cluster.client.submit(skills=["who"])
    assert cluster.redis.client.getset("skillrail:format", 4) == "3"
    for attempt in (
        lambda: cluster.client.get(run.id),
        lambda: cluster.client.submit(skills=["who"]),
    ):
        with pytest.raises(Refusal, match="format 4, from a newer Skillrail"):
            attempt()
    worker = cluster.cli("worker")
    assert (worker.returncode, "FORMAT_TOO_NEW" in worker.stderr) == (2, True)


def test_secrets_reach_no_run_and_no_log(cluster):
    url = "https://chat.test/send?access_token=very-secret-token"
    cluster.configure(channels={"team": {"url": url}})
    code = """
        def run(params, ctx):
            url = ctx.channel("team").url.get_secret_value()
            ctx.log.info(f"posting to {url}", nested={"to": [url]})
            raise OSError(f"cannot reach {url}&sign=1")
    """
    cluster.add_skill("leaky", code)
    worker = cluster.start_worker()
    run = cluster.client.submit(skills=["leaky"]).wait(60)
    until(lambda: '"attempt"' in worker.log.read_text())
    assert "cannot reach ***" in run.error["message"]
    kept = [path.read_bytes() for path in (cluster.folder / "redis").rglob("*.aof")]
    assert b"cannot reach" in b"".join(kept)
    assert b"very-secret" not in b"".join([*kept, worker.log.read_bytes()])


def test_a_rollout_sends_a_stable_share_to_the_stand_in(cluster):
    for name in ("send", "dry_run"):
        cluster.add_skill(name, f"def run(params): return {{'by': '{name}'}}", idempotent=True)
    cluster.configure(skills={"send": {"rollout": {"to": "dry_run", "percent": 50}}})
    cluster.start_worker()
    runs = [cluster.client.submit(skills=["send", "send"]) for _ in range(40)]
    chosen = {run.wait(60).output["by"]: run for run in runs}
    assert all(run.steps[0]["result"] == run.steps[1]["result"] for run in runs)
    assert "rollout" not in chosen["send"].steps[0]["meta"]
    assert chosen["dry_run"].steps[0]["meta"]["rollout"] == {"from": "send", "to": "dry_run"}
    for name, run in chosen.items():
        again = cluster.client.retry(run.id, from_step="send", upgrade=True)
        assert again.wait(60).output["by"] == name

    for name, kind in [("send", "string"), ("dry_run", "integer")]:
        cluster.add_skill(name, WHO, output_schema={"properties": {"id": {"type": kind}}})
    with pytest.raises(Refusal, match="cannot go to dry_run"):
        cluster.new_client().submit(skills=["send"])


def test_a_schedule_fires_once_for_each_time_and_once_for_all_those_missed(cluster):
    cluster.add_skill("tick", "def run(params, ctx): return {'day': ctx.today, **params}")
    yearly = {"cron": "0 0 1 1 *", "timezone": "Asia/Shanghai", "skills": ["tick"]}
    cluster.configure(
        schedules={
            "often": {"cron": "*/2 * * * * *", "skills": ["tick"], "inputs": {"often": True}},
            "yearly": yearly,
            "broken": yearly | {"inputs": {"file": "@/no/such/file"}},
        }
    )
    redis = cluster.redis.client
    for _ in range(3):
        cluster.start_worker()
    until(lambda: redis.hlen("skillrail:schedules") == 3)
    for name in redis.hkeys("skillrail:schedules"):  # as if all had been down since 2001
        if not name.startswith("often"):
            redis.hset("skillrail:schedules", name, 10**12)

    def outputs():
        runs = cluster.client.runs(state="succeeded", limit=1000)
        return [(cluster.client.get(run["id"]).output, run["created_at"]) for run in runs]

    until(lambda: len(outputs()) > 4 and cluster.client.runs(state="failed"))
    [late] = [output for output, _ in outputs() if "often" not in output]
    assert late["day"].endswith("-01-01")
    seconds = [at[:17] + str(int(at[17:19]) // 2) for output, at in outputs() if "often" in output]
    assert len(seconds) == len(set(seconds))
    [failed] = cluster.client.runs(state="failed")
    assert failed["error"]["code"] == "FILE_NOT_FOUND"


def test_the_alerts_channel_hears_once_of_each_dead_letter_and_approval(cluster):
    cluster.add_skill("crash", "def run(params): 1 / 0")
    cluster.add_skill("gated", main_workflow=[{"use": "crash", "approval": True}])
    with ChatServer() as chat:
        cluster.configure(channels={"ops": chat.channel}, alerts_channel="ops")
        cluster.start_worker()
        cluster.start_worker()
        run = cluster.client.submit(skills=["gated"]).wait(60)
        until(lambda: chat.messages)
        chat.script(HangUp())  # this alert becomes a dead letter, and must raise no other
        cluster.client.approve(run.id)
        until(lambda: len(cluster.client.dead_letters()) == 2)
        cluster.outlast_leases(1)
        waiting, dead = chat.messages
    assert run.id in waiting and "waiting for approval" in waiting
    assert run.id in dead and "outcome_unknown" in dead


def test_a_batch_does_not_repeat_a_file_whose_run_retention_has_removed(cluster):
    cluster.configure(retention_days=1 / 86_400)
    cluster.add_skill("filing", "def run(params): return {}")
    (cluster.folder / "first.note").write_text("1")
    batch = ["submit", "-s", "filing", "--each", "*.note", "--key", "nightly"]
    assert len(cluster.cli_json(*batch)) == 1
    worker = cluster.start_worker("-c1")
    until(lambda: not cluster.client.runs())
    until(lambda: not cluster.redis.client.zcard("skillrail:files"))  # or the kill leaves a bar
    worker.kill()
    (cluster.folder / "second.note").write_text("2")
    assert [run["file"] for run in cluster.cli_json(*batch)] == ["second.note"]
