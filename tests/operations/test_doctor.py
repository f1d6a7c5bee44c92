"""The doctor's checks, against a real Redis and servers on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from skillrail.catalog.catalog import Catalog
from skillrail.monitoring.doctor import channels, durability, models, triggers
from skillrail.monitoring.doctor.cluster import check_files, check_workers
from skillrail.settings import Channel, LlmSettings, Settings
from skillrail.store.storage_check import check_shared_store
from tests.cluster import Cluster, free_port
from tests.scripted_llm import ScriptedLlm, refusal

FETCHING = """
    from pathlib import Path
    from skillrail import TransientError

    def run(params): return {}

    def prepare(ctx):
        weights = Path(ctx.config["weights"])
        if not weights.exists():
            try:
                ctx.progress(1, 2, "Downloading the weights")
            except Exception:
                pass
            if not weights.parent.exists():
                raise TransientError("No source.", suggestion="Name one.")
            weights.touch()
"""


@pytest.fixture
def cluster(cluster, tmp_path):
    """With a folder for the planner's encoder, so that no test asks the hub."""
    cluster.configure(planning={"encoder": str(tmp_path)})
    return cluster


def faults(findings):
    found = [finding for finding in findings if finding.status != "ok"]
    assert all(finding.suggestion for finding in found)
    return [(f.status, f"{f.message} {f.suggestion}") for f in found]


def test_a_sound_cluster_passes_and_keeps_no_trace(cluster):
    report = cluster.cli_json("doctor")
    assert report["ok"]
    assert [(c["area"], c["status"]) for c in report["checks"] if c["status"] != "ok"] == [
        ("workers", "warning")
    ]
    assert cluster.redis.client.keys() == []
    assert not list((cluster.folder / "home/files").glob("*/*"))


def test_every_fault_is_reported_at_once_with_no_secret(cluster):
    cluster.add_skill("crashy", "import nothing_of_the_kind")
    (cluster.skills / "torn").mkdir()
    (cluster.skills / "torn/SKILL.md").write_text("---\nname: [\n---\n")
    (cluster.folder / "a-file").touch()
    closed = f"127.0.0.1:{free_port()}"
    done = cluster.cli(
        "doctor",
        SKILLRAIL_REDIS_URL=f"redis://:hush-hush@{closed}",
        SKILLRAIL_STORAGE_URL=str(cluster.folder / "a-file"),
        SKILLRAIL_CHANNELS__TEAM__URL=f"http://{closed}/hook?token=hush-hush",
    )
    areas = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("ERROR")]
    assert areas == ["redis", "files", "skills", "skills", "channels"], done.stdout
    assert done.stdout.count("What to do") >= len(areas)
    assert (done.returncode, done.stderr) == (1, "")
    assert "hush-hush" not in done.stdout


def test_it_starts_no_private_redis(cluster):
    assert cluster.cli_json("doctor", SKILLRAIL_REDIS_URL="")["ok"]
    assert not (cluster.folder / "home/redis").exists()


def test_settings_that_do_not_load_are_a_finding(cluster):
    bad = {"SKILLRAIL_CHANNELS__TEAM__KIND": "pigeon"}
    (check,) = cluster.cli_json("doctor", exit_code=1, **bad)["checks"]
    assert check["area"] == "settings" and "channels.team" in check["message"]


@pytest.mark.parametrize(
    ("name", "value", "status", "words"),
    [
        ("appendonly", "no", "error", "appendonly yes"),
        ("appendfsync", "no", "error", "appendfsync always"),
        ("appendfsync", "everysec", "warning", "appendfsync always"),
        ("maxmemory-policy", "allkeys-lru", "error", "noeviction"),
        ("maxmemory-policy", "volatile-lru", "warning", "noeviction"),
        ("maxmemory", "100kb", "error", "Raise maxmemory"),
    ],
)
def test_a_redis_that_would_lose_data(cluster, name, value, status, words):
    cluster.redis.client.config_set(name, value)
    ((found, text),) = faults(durability.check(cluster.client._backend.store))
    assert found == status and words in text


def test_without_config_it_says_so_and_still_reads_info(tmp_path):
    with Cluster(tmp_path, {"maxmemory-policy": "allkeys-lru"}) as cluster:
        cluster.redis.client.execute_command("ACL SETUSER default -config")
        (unknown, evicts) = faults(durability.check(cluster.client._backend.store))
    assert unknown[0] == "warning" and "CONFIG" in unknown[1]
    assert evicts[0] == "error" and "allkeys-lru" in evicts[1]


def test_a_queue_with_no_worker_and_a_client_on_another_store(cluster, tmp_path):
    cluster.add_skill("draw", "def run(params): return {}", queue="gpu")
    cluster.client.submit(skills=["draw"])
    cluster.start_worker("-c1", "-Qdefault")
    ((status, text),) = faults(check_workers(cluster.client._backend.store, is_private=False))
    assert status == "error" and "skillrail worker -Q gpu" in text

    check_shared_store(cluster.client._backend.store)
    assert not faults(check_files(cluster.client._backend.store, with_redis=True))
    astray = cluster.new_client(SKILLRAIL_STORAGE_URL=str(tmp_path / "elsewhere"))
    ((status, text),) = faults(check_files(astray._backend.store, with_redis=True))
    assert status == "error" and "cannot see the shared file store" in text


def test_a_missing_model_is_fetched_only_when_asked(cluster, tmp_path):
    weights = tmp_path / "weights"
    cluster.add_skill("heavy", FETCHING)
    cluster.configure(skills={"heavy": {"config": {"weights": str(weights)}}})

    def heavy(*flags):
        done = cluster.cli("doctor", "--json", *flags, HF_HUB_OFFLINE="0")
        checks = json.loads(done.stdout)["checks"]
        (check,) = (c for c in checks if c["area"] == "models" and "heavy" in c["message"])
        return check["status"], weights.exists(), done.stderr

    assert heavy() == ("warning", False, "")
    assert heavy("--download") == ("ok", True, "Downloading the weights: 50%\n")


def test_one_failed_download_stops_no_other(cluster, tmp_path):
    cluster.add_skill("a_crash", "import os\ndef run(p): ...\ndef prepare(ctx): os._exit(3)")
    cluster.add_skill("b_lost", FETCHING)
    cluster.add_skill("c_own_helper", "def run(p): ...\ndef prepare(rows): raise ValueError")
    cluster.add_skill("d_fine", "def run(p): ...\nasync def prepare(ctx): ...")
    cluster.configure(skills={"b_lost": {"config": {"weights": str(tmp_path / "no/where")}}})
    catalog = Catalog(cluster.client.settings)
    planner, crash, lost, fine = models.check_downloads(catalog, True, lambda _: None)
    assert (planner.status, fine.status) == ("ok", "ok")
    assert crash.status == "error" and "exit code 3" in crash.message
    assert (lost.message, lost.suggestion) == ("For b_lost: No source.", "Name one.")


def test_offline_the_built_in_models_are_each_found_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for name in ("HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / name))
    findings = list(models.check_downloads(Catalog(Settings(home=tmp_path)), False, print))
    assert any(finding.message.startswith("Speech is transcribed on the") for finding in findings)
    found = faults(findings)
    assert all(status == "error" and "--download" in text for status, text in found)
    for name in ("the planner", "asr_transcribe", "diarize_speakers"):
        assert any(name in text for _, text in found)


def test_the_language_model_is_really_asked(cluster):
    assert not faults(models.check_llm(LlmSettings()))
    with ScriptedLlm("OK", refusal(401, "Bad key hush-hush")) as server:
        assert not faults(models.check_llm(server.settings()))
        key = {"SKILLRAIL_LLM__API_KEY": "hush-hush"}
        report = cluster.cli_json("doctor", exit_code=1, **server.env, **key)
    assert [c["area"] for c in report["checks"] if c["status"] == "error"] == ["llm"]
    assert "hush-hush" not in str(report)


def test_a_channel_is_reached_without_its_token_and_without_a_post():
    heard = []

    class Robot(BaseHTTPRequestHandler):
        def log_request(self, *_):
            heard.append(self.requestline)

    with HTTPServer(("127.0.0.1", 0), Robot) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        team = Channel(url=f"http://127.0.0.1:{server.server_port}/send?access_token=abc")
        found = faults(channels.check(Settings(channels={"team": team}, alerts_channel="tema")))
    assert heard == ["HEAD / HTTP/1.1"]
    ((status, text),) = found
    assert status == "error" and "alerts_channel names the channel 'tema'" in text


DINGTALK = "https://oapi.dingtalk.com/robot/send?access_token="


@pytest.mark.parametrize(
    ("kind", "url", "secret", "words"),
    [
        ("dingtalk", f" {DINGTALK}abc\n", "SECabc", None),
        ("slack", "https://hooks.slack.com/services/T/B/abc", None, None),
        ("webhook", "http://127.0.0.1:9/hook", "abc", None),
        ("webhook", "chat.example.com/hook", None, "not an http"),
        ("webhook", "https://chat.example.com:port/", None, "not an http"),
        ("webhook", "http://chat.example.com/hook", None, "unencrypted"),
        ("webhook", f"{DINGTALK}abc", None, "`kind` to dingtalk"),
        ("dingtalk", f"{DINGTALK}...", None, "lacks the robot's token"),
        ("feishu", "https://open.feishu.cn/open-apis/bot/v2/hook/", None, "lacks the robot's"),
        ("dingtalk", f"{DINGTALK}abc", "abc", "SEC"),
        ("wecom", "https://qyapi.weixin.qq.com/send?key=abc", "abc", "never uses"),
    ],
)
def test_a_channel_as_written(kind, url, secret, words):
    """Only the text is judged; nothing is sent to these addresses."""
    found = faults(channels.faults_as_written("team", Channel(kind=kind, url=url, secret=secret)))
    assert [words in text for _, text in found] == ([True] if words else [])


def test_alerts_schedules_and_rollouts_are_checked_before_they_are_due(tmp_path):
    for name, kind in (("send", "string"), ("dry_run", "string"), ("count", "integer")):
        (folder := tmp_path / "skills" / name).mkdir(parents=True)
        output = json.dumps({"properties": {"id": {"type": kind}}})
        (folder / "SKILL.md").write_text(
            f"---\nname: {name}\ndescription: Does it.\noutput_schema: {output}\n---\n"
        )
        (folder / "main.py").write_text("def run(params): return {}")
    weekly = {"cron": "0 17 * * FRI", "timezone": "Asia/Shanghai"}
    rollouts = {"send": "dry_run", "count": "dry_run", "sned": "dry_run", "dry_run": "nothing"}
    catalog = Catalog(
        Settings(
            home=tmp_path,
            skills_path=[tmp_path / "skills"],
            builtin_skills=False,
            skills={name: {"rollout": {"to": to, "percent": 5}} for name, to in rollouts.items()},
            schedules={"a": weekly | {"skills": ["send"]}, "b": weekly | {"skills": ["sned"]}},
        )
    )
    sound, misspelt = triggers.check_schedules(catalog)
    assert "on Fri 20" in sound.message and "at 17:00:00, Asia/Shanghai" in sound.message
    assert (misspelt.status, misspelt.suggestion) == ("error", "Did you mean send?")
    assert [found.status for found in triggers.check_rollouts(catalog)] == ["ok"] + ["error"] * 3

    assert not faults(triggers.check_alerts(Settings(alerts_channel="ops", builtin_skills=False)))
    disabled = {"send_chat_message": {"enabled": False}}
    mute = Settings(alerts_channel="ops", skills=disabled)
    assert [status for status, _ in faults(triggers.check_alerts(mute))] == ["error"]
