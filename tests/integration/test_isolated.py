"""Skills with environments of their own, which are built from wheels that the tests make."""

import json
import subprocess

import psutil
import pytest
from uv import find_uv_bin

from skillrail import SkillrailError, Snooze
from skillrail.catalog.install import install, prune
from skillrail.testing import Sandbox
from tests.chat_server import ChatServer
from tests.cluster import PATIENCE_SECONDS, until
from tests.integration.test_agent_skills import calls, results, script
from tests.scripted_llm import ScriptedLlm
from tests.skill_folders import SkillFolders
from tests.wheels import OFFLINE, make_wheel, pin, pin_installed, pin_pydantic_1

VERSIONS = """
import importlib.util, httpx, pydantic
def run(params):
    seen = [httpx.VERSION, pydantic.VERSION, bool(importlib.util.find_spec("redis"))]
    return {"seen": [*params.get("seen", []), seen]}
"""
WHOLE = """
import asyncio, json
from concurrent.futures import ThreadPoolExecutor
from pydantic import BaseModel, SecretStr
from skillrail import Context, DataError, File, bearer
from skillrail.sdk.tables import Wanted, numbers

class Input(BaseModel):
    file: File
    n: int = 1

class Config(BaseModel):
    url: str
    pin: SecretStr

class Answer(BaseModel):
    size: int

def run(params: Input, ctx: Context):
    config = ctx.config_as(Config)
    ctx.log.info("pin %s", config.pin.get_secret_value(), given=params)
    ctx.progress(1, 2)
    ctx.throttle("api", 5, 1)
    ctx.set("n", params.n)

    def post(n):
        def send():
            reply = ctx.http.post(config.url, json={"text": n}, headers=bearer(config.pin))
            return reply.status_code
        return ctx.checkpoint(f"post {n}", send)

    async def later():
        return "awaited"

    def check(answer):
        if answer.size < 2:
            raise ValueError("Too small.")

    with ThreadPoolExecutor(3) as threads:
        statuses = list(threads.map(post, range(3)))
    try:
        ctx.path({"name": "x", "size": 0, "sha256": "0" * 64, "uri": ""})
    except DataError as error:
        code = error.code
    table = ctx.read_table(params.file, {"b": Wanted(["b"])})
    return {
        "statuses": statuses,
        "later": ctx.checkpoint("later", later),
        "copy": ctx.save("copy.csv", ctx.read_text(params.file)),
        "rows": [len(table), sum(numbers(table, table.found["b"])), table.notes],
        "answer": ctx.llm.json("Size?", "It.", Answer, check),
        "rest": [code, ctx.cancelled, ctx.get("n"), ctx.today.year > 2000, params.file.name],
    }
"""
TROUBLES = """
import os, subprocess, sys, time
from skillrail import Snooze

def run(params, ctx):
    url, of = ctx.config["url"], params["of"]
    ctx.checkpoint("effect", lambda: ctx.http.get(f"{url}/effect?of={of}").status_code)
    print("printed", ctx.config["api_token"], params.get("password"))
    ctx.http.get(f"{url}/gate?of={of}&name={of}&pid={os.getpid()}")
    while of == "spin":
        pass
    while of == "cancel":
        if ctx.cancelled:
            ctx.http.get(f"{url}/effect?of=noticed")
            break
        time.sleep(0.05)
    if of == "die" and ctx.attempt == 1:
        os._exit(3)
    if of == "leave":
        return {"pid": subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"]).pid}
    return {"pid": os.getpid()}
"""


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILLRAIL_HOME", str(tmp_path / "home"))
    return SkillFolders(tmp_path)


def build(folders, name):
    skill = folders.catalog().get(name)
    install(skill, skill.environment)
    return skill.folder


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_clashing_packages_in_one_chain_and_across_a_deploy(cluster, tmp_path):
    def deploy(name, pinned, **manifest):
        cluster.add_skill(name, VERSIONS, environment="isolated", **manifest)
        pin(cluster.skills / name, httpx=pinned, pydantic=pinned)

    def seen(*skills):
        run = cluster.new_client().submit(skills=skills).wait(PATIENCE_SECONDS)
        return run.output["seen"], run.to_dict()["warnings"]

    deploy("one", "0.1"), deploy("two", "0.2")
    cluster.start_worker("-c1")
    run = cluster.client.submit(skills=["one", "two"])
    reason = "Run `skillrail skills install one`"
    until(lambda: reason in str(cluster.client.get(run.id).to_dict()["blocked_reason"]))
    assert not (cluster.folder / "home/environments").exists() and not run.to_dict()["warnings"]
    assert [one["state"] for one in cluster.cli_json("skills", "install")] == ["built"] * 2
    old, two = ["0.1", "0.1", False], ["0.2", "0.2", False]
    assert run.wait(PATIENCE_SECONDS).output["seen"] == [old, two]

    (cluster.skills / "two/requirements.txt").write_text(OFFLINE + "no-such-thing==1\n")
    [failed] = cluster.cli_json("skills", "install", "two", exit_code=1)
    assert "no-such-thing" in failed["error"]["message"]
    assert until(lambda: (found := seen("two"))[1] and found)[0] == [two]

    cluster.add_skill("later", main_workflow=[{"wait_for": "go"}, {"use": "one"}])
    sleeping = cluster.new_client().submit(skills=["later"])
    deploy("one", "0.3", version="2")
    fresh = {"SKILLRAIL_HOME": str(tmp_path / "fresh")}
    fresh["SKILLRAIL_STORAGE_URL"] = str(cluster.folder / "home/files")
    built = cluster.cli_json("skills", "install", "one", **fresh)
    assert [one["version"] for one in built] == ["2", "1.0.0"]
    cluster.cli_json("skills", "install", "one")
    assert cluster.cli_json("skills", "prune") == {"deleted": []}
    assert cluster.client.signal(sleeping.id, "go").wait(PATIENCE_SECONDS).output["seen"] == [old]

    cluster.client.delete(run.id), cluster.client.delete(sleeping.id)
    assert len(cluster.cli_json("skills", "prune")["deleted"]) == 1
    assert seen("one", "two")[0] == [["0.3", "0.3", False], two]


def test_an_environment_stays_while_another_project_has_it(folders):
    folders.add("a", "def run(): pass", environment="isolated")
    skill = folders.catalog().get("a")
    for project in "xy":
        install(skill, skill.environment, project)
    assert not list(prune(skill.environment.place, "x", used=[]))
    assert list(prune(skill.environment.place, "y", used=[])) == [skill.environment.folder]


def test_packages_come_from_where_pip_is_set_to_look(folders, tmp_path, monkeypatch):
    make_wheel(tmp_path / "in-house", "lib", "1.5")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "in-house"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    folders.add("a", "import lib\ndef run(): return {'v': lib.VERSION}", environment="isolated")
    folders.write("a/requirements.txt", "lib==1.5")
    assert Sandbox(build(folders, "a")).run() == {"v": "1.5"}


def test_ctx_http_takes_and_raises_the_objects_of_the_skills_own_httpx(folders):
    code = """
    import httpx, json

    class Signed(httpx.Auth):
        def auth_flow(self, request):
            request.headers["Signature"] = "me"
            yield request

    def run(params, ctx):
        http, url = ctx.http.with_options(expect=range(600)), ctx.config["url"]
        reply = http.get(url, params=httpx.QueryParams("a=1&a=2"), auth=Signed())
        seen = [reply.request.url.query.decode(), reply.request.headers["Signature"]]
        reply = http.send(httpx.Request("GET", url), auth=httpx.BasicAuth("a", "b"))
        try:
            reply.raise_for_status()
        except httpx.HTTPStatusError as error:
            seen += [error.response.status_code, error.request.headers["Authorization"]]
        try:
            reply.json()
        except json.JSONDecodeError as error:
            return {"seen": [*seen, error.pos]}
    """
    pin_installed(folders.add("a", code, environment="isolated"), "httpx", "idna")
    with ScriptedLlm() as server:  # which knows no GET
        output = Sandbox(build(folders, "a"), config={"url": server.url}).run()
    assert output["seen"] == ["a=1&a=2", "me", 501, "Basic YTpi", 0]


def test_the_promise_holds(cluster, receiver):
    config = {"url": receiver.url, "api_token": "hunter2-token"}
    cluster.configure(skills={name: {"config": config} for name in ("keyed", "brief")})
    cluster.add_skill("keyed", TROUBLES, environment="isolated", idempotent="keyed", backoff=0)
    cluster.add_skill("brief", TROUBLES, environment="isolated", timeout=3)
    cluster.cli_json("skills", "install")
    worker = cluster.start_worker("-c1")

    def start(of, skill="keyed", **inputs):
        run = cluster.client.submit(skills=[skill], inputs={"of": of, **inputs})
        return run, until(lambda: receiver.arrivals[of, of])[0]

    (first, pid), (second, same) = start("a", password="open-sesame"), start("b")
    assert second.wait(60).output == first.wait(60).output == {"pid": pid} and same == pid
    assert "printed *** ***" in worker.log.read_text()

    cancelled, _ = start("cancel")
    cluster.client.cancel(cancelled.id)
    until(lambda: receiver.effects["noticed"])

    spinning, pid = start("spin", "brief")
    assert spinning.wait(60).steps[0]["error"]["code"] == "TIMEOUT" and has_ended(pid)
    assert spinning.state == "dead_lettered"
    assert start("die")[0].wait(60).steps[0]["attempts"] == 2
    assert has_ended(start("leave")[0].wait(60).output["pid"])

    receiver.close_gate("kill")
    killed, pid = start("kill")
    worker.kill()
    until(lambda: has_ended(pid))
    receiver.open_gates()
    cluster.start_worker("-c1")
    assert killed.wait(60).state == "succeeded"
    assert set(receiver.effects.values()) == {1}


def test_the_whole_context_with_pydantic_1(folders, tmp_path):
    pin_pydantic_1(folders.add("whole", WHOLE, environment="isolated", idempotent="keyed"))
    (file := tmp_path / "表.csv").write_text("a,b\n1,2\n3,4\n")
    with ChatServer(secret=None) as chat, ScriptedLlm({"size": 1}, {"size": 2}) as model:
        config = {"url": chat.channel["url"], "pin": "123-456"}
        sandbox = Sandbox(build(folders, "whole"), config=config, llm=model.settings())
        output = sandbox.run({"file": file})
        assert sandbox.run({"file": file}) == output
    assert output.pop("copy")["size"] == file.stat().st_size
    assert output == {
        "statuses": [204] * 3,
        "later": "awaited",
        "rows": [2, "6", []],
        "answer": {"size": 2},
        "rest": ["FILE_NOT_FOUND", False, 1, True, "表.csv"],
    }
    keys = {request.headers["Idempotency-Key"] for request in chat.requests}
    assert len(keys) == len(chat.requests) >= 3
    assert sandbox.logs[0]["message"] == "pin ***" and sandbox.progress[0][:2] == (1, 2)
    with pytest.raises(SkillrailError, match="n: value is not a valid integer"):
        sandbox.run({"file": file, "n": "many"})


def test_errors_snoozes_and_reconcile(folders):
    code = """
    from skillrail import Snooze, TransientError

    def run(params, ctx):
        if params["do"] == "snooze":
            raise Snooze("5m")
        if params["do"] == "busy":
            raise TransientError("Busy.", code="BUSY", applied=False, retry_after=7)
        return {"set": {1}} if params["do"] == "odd" else {"n": params["n"]}

    def reconcile(params, ctx):
        raise TransientError("Not there.", applied=False)
    """
    folder = folders.add("a", code, environment="isolated")
    with pytest.raises(SkillrailError, match="needs its own environment") as raised:
        Sandbox(folder).run({"do": "it"})
    assert raised.value.code == "MISSING_PACKAGES"
    sandbox = Sandbox(build(folders, "a"))
    with pytest.raises(Snooze) as raised:
        sandbox.run({"do": "snooze"})
    assert raised.value.seconds == 300
    with pytest.raises(SkillrailError) as raised:
        sandbox.run({"do": "busy"})
    assert (raised.value.code, raised.value.applied, raised.value.retry_after) == ("BUSY", False, 7)
    with pytest.raises(SkillrailError, match="output of a is not valid"):
        sandbox.run({"do": "odd"})
    with pytest.raises(KeyError) as raised:
        sandbox.run({"do": "it"})
    assert "main.py" in raised.value.__notes__[0]
    sandbox.crash("a", applied=False)
    assert sandbox.start({"do": "it", "n": 1}).wait().output == {"n": 1}


def test_a_lock_and_the_commands(folders):
    folder = folders.add(
        "a", "import lib\ndef run(): return {'v': lib.VERSION}", environment="isolated"
    )
    make_wheel(folder / "wheels", "lib", "1.5")
    project = '[project]\nname = "a"\nversion = "1"\ndependencies = ["lib"]\n'
    folders.write(
        "a/pyproject.toml", project + '[tool.uv]\nno-index = true\nfind-links = ["wheels"]'
    )
    subprocess.run([find_uv_bin(), "lock", "--quiet", "--offline"], cwd=folder, check=True)
    folders.write("a/health_check.py", "import lib\ndef check(ctx): return lib.VERSION == '2'")
    assert "skillrail skills install a" in folders.command("health").stdout
    assert "built" in folders.command("install").stdout
    assert "up to date" in folders.command("install", "a").stdout
    assert json.loads(folders.command("call", "a").stdout)["result"] == {"v": "1.5"}
    assert "returned False" in folders.command("health").stdout
    folders.write("a/main.py", "import redis\ndef run(): pass")
    assert "No module named 'redis'" in folders.command("check").stdout


def test_the_crash_test_calls_nothing_real(folders, receiver):
    code = """
    import datetime, urllib.request

    def run(params, ctx):
        ctx.http.post(params["url"], json={"on": str(datetime.date.today())})
        if params["directly"]:
            urllib.request.urlopen(params["url"])
    """
    folders.add("a", code, environment="isolated", idempotent="keyed")
    sandbox, url = Sandbox(build(folders, "a")), f"{receiver.url}/effect?of=a"
    report = sandbox.crash_test({"url": url, "directly": False})
    assert [finding["kind"] for finding in report["findings"]] == ["body_changed"]
    report = sandbox.crash_test({"url": url, "directly": True})
    assert "went round `ctx.http`" in report["findings"][0]["message"]
    assert not receiver.requests


def test_a_prompts_scripts_run_in_its_environment(folders):
    pin(folders.add("a", body="Run scripts/v.py.", environment="isolated"), httpx="0.1")
    folders.write("a/scripts/v.py", "import httpx; print(httpx.VERSION)")
    with ScriptedLlm(calls(script("scripts/v.py")), "Done.") as model:
        Sandbox(
            build(folders, "a"), llm=model.settings(), skills={"a": {"allow_scripts": True}}
        ).run()
    assert results(model)[0].split() == ["Exit", "code", "0.", "0.1"]


def test_the_names_that_it_can_import(folders):
    code = """
    from skillrail import *

    def run(params):
        if params:
            from skillrail import Client
        raise DataError("No rows.")
    """
    folders.add("a", code, environment="isolated")
    sandbox = Sandbox(build(folders, "a"))
    with pytest.raises(SkillrailError, match="No rows"):
        sandbox.run()
    with pytest.raises(ImportError, match="isolated skill cannot use"):
        sandbox.run({"client": True})


def test_pins_outside_the_folder_are_warned_of(folders):
    folder = folders.add("a", "def run(): pass", environment="isolated")
    (folder / "requirements.txt").write_text("-r own.txt\n-c ../pins.txt\n-f ../wheels\n")
    [warning] = folders.catalog().get("a").warnings
    assert "reads ../pins.txt" in warning.message
