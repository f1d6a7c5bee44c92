"""The crash test finds skills that lie about being safe to repeat, and passes honest ones."""

import json
import textwrap

import pytest
import yaml

from skillrail import Refusal
from skillrail.client.crash_test import read_replies
from skillrail.settings import BUNDLED
from skillrail.testing import Sandbox, assert_crash_safe
from tests.scripted_llm import ScriptedLlm
from tests.skill_folders import SkillFolders

HEAD = """
import datetime, platform, subprocess, sys, time, urllib.request, uuid
from skillrail import SkillError, SkillrailError, Snooze, TransientError
URL = "https://shop.example/orders"
AT_IMPORT = uuid.uuid4().hex

def run(params, ctx):
    post = lambda **more: ctx.http.post(URL, **{"json": {"n": 1}, **more}).json()["order_number"]
"""
RETHROW = "try: post()\nexcept SkillrailError: raise TransientError('Busy.', applied=False)"
THROTTLE = "ctx.throttle('shop', 1, 60, nothing_applied=True)"
CASES = {
    "a post": (True, "post()", "repeated"),
    "a post in a checkpoint": (True, "ctx.checkpoint('a', post)", "repeated"),
    "a put to a new address": (True, "ctx.http.put(f'{URL}/{uuid.uuid4()}')", "repeated"),
    "reads and a put": (
        True,
        "ctx.http.get(URL); ctx.http.put(URL); ctx.http.with_options(read_only=True).post(URL)",
        None,
    ),
    "its own key": ("keyed", "post(headers={'Idempotency-Key': AT_IMPORT})", "key_changed"),
    "an empty key": ("keyed", "post(headers={'Idempotency-Key': ''})", "key_changed"),
    "a new checkpoint name": ("keyed", "ctx.checkpoint(AT_IMPORT, post)", "key_changed"),
    "a date in the body": ("keyed", "post(json=str(datetime.date.today()))", "body_changed"),
    "a date in a checkpoint": (
        "keyed",
        "post(json=ctx.checkpoint('now', lambda: str(datetime.datetime.now())))\n"
        "post(json=None, files={'a': b'b'})",
        None,
    ),
    "a set in the body": ("keyed", "post(json=list(set('abcdefghijklmnop')))", "body_changed"),
    "a header for tracing": ("keyed", "post(headers={'X-Request-Id': AT_IMPORT})", None),
    "a look at the machine": (True, "ctx.http.get(URL, params={'os': platform.platform()})", None),
    "a nested reply": (
        True,
        "for one in ctx.http.get(URL).json()['data']['orders']: post(json=one['cents'] + 1)",
        "repeated",
    ),
    "pages": (True, "while ctx.http.get(URL).json()['next']: time.sleep(60)", None),
    "not applied after any error": (False, RETHROW, "false_not_applied"),
    "not applied after a success": (
        False,
        "post(); raise TransientError('No.', applied=False)",
        "false_not_applied",
    ),
    "a snooze after a post": (False, "post(); raise Snooze(1)", "false_not_applied"),
    "a gateway's time-out taken for a refusal": (
        False,
        "if ctx.http.with_options(expect=[504]).post(URL).is_error: raise SkillError('Down.')",
        "false_not_applied",
    ),
    "a throttle after a post": (False, f"post(); {THROTTLE}", "false_not_applied"),
    "a throttle after a checkpoint": (False, f"ctx.checkpoint('a', post); {THROTTLE}", None),
    "twice on purpose": (False, "for name in 'ab': ctx.checkpoint(name, post)", None),
    "two posts": (False, "post(); post(json=2)", None),
}


def skill(folder, idempotent, body, after=""):
    (folder := folder / "tested").mkdir()
    manifest = {"name": "tested", "description": "Under test.", "idempotent": idempotent}
    (folder / "SKILL.md").write_text(f"---\n{yaml.safe_dump(manifest)}---\n")
    head = HEAD if "post" in body else HEAD.partition("    post =")[0]
    code = head + textwrap.indent(f"{body}\nreturn {{'done': True}}\n", "    ") + after
    (folder / "main.py").write_text(code)
    return folder


def faults(report):
    return {finding["kind"] for finding in report["findings"]} - {"not_judged"}


@pytest.mark.parametrize("case", CASES)
def test_the_verdict(tmp_path, case):
    idempotent, body, fault = CASES[case]
    report = Sandbox(skill(tmp_path, idempotent, body)).crash_test()
    assert (report["safe"], faults(report)) == (not fault, {fault} - {None}), report
    assert report["scenarios"] >= 7


@pytest.mark.parametrize(
    ("body", "words"),
    [("post()", "After a crash after POST"), ("subprocess.run(['lp', 'a'])", "asks no receiver")],
)
def test_a_reconcile_that_never_looks_is_caught(tmp_path, body, words):
    blind = "def reconcile(params, ctx): raise TransientError('No.', applied=False)"
    with pytest.raises(AssertionError, match=words):
        assert_crash_safe(skill(tmp_path, False, body, blind))


def test_a_post_that_a_file_of_its_own_hides_is_not_called_safe(tmp_path):
    mark = repr(str(tmp_path / "sent"))
    body = f"import os\nif not os.path.exists({mark}): ctx.http.post(URL); os.mkdir({mark})"
    with pytest.raises(AssertionError, match="did less when it was started afresh"):
        assert_crash_safe(skill(tmp_path, True, body))


def test_a_workflow_is_tested_past_its_waits_and_back_through_its_undo_steps(tmp_path):
    folders = SkillFolders(tmp_path)
    for name in ("book", "unbook", "rare"):
        code = "def run(params, ctx): ctx.http.post('https://shop.example/a')"
        folders.add(name, code, idempotent=name == "unbook" or "keyed")
    steps = [
        {"wait_for": "go"},
        {"use": "book", "undo": "unbook", "approval": True},
        {"use": "rare", "when": "$input.is_rare"},
    ]
    report = Sandbox(folders.add("trip", main_workflow=steps)).crash_test({"is_rare": False})
    found = [(finding["kind"], finding["skill"]) for finding in report["findings"]]
    assert found == [("repeated", "unbook"), ("not_judged", "rare")]


@pytest.mark.parametrize("asked", ["ask()", "ctx.checkpoint('ask', ask)"])
def test_the_models_answers_are_made_up_and_differ_between_attempts(tmp_path, asked):
    shape = "class Note(pydantic.BaseModel): text: str | None; level: typing.Literal['a', 'b']\n"
    shape += "class Notes(pydantic.BaseModel): notes: list[Note]; count: int\n"
    body = f"ask = lambda: ctx.llm.json('Judge.', 'It', Notes).notes[0].text\npost(json={asked})"
    folder = skill(tmp_path, "keyed", body, f"import pydantic, typing\n{shape}")
    with ScriptedLlm("Real.") as model:
        report = Sandbox(folder, llm=model.settings()).crash_test()
    assert report["requests"] and not model.requests
    assert report["safe"] if "checkpoint" in asked else faults(report) == {"body_changed"}


def test_a_skill_that_polls_for_ever_is_stopped(tmp_path):
    body = "while ctx.http.get(URL).json()['state'] != 'done': time.sleep(60)"
    report = Sandbox(skill(tmp_path, True, body)).crash_test()
    assert not report["safe"] and "not ended after 500" in report["findings"][0]["message"]


def test_replies_in_json_are_read_as_json(tmp_path):
    (file := tmp_path / "replies.json").write_text('{\n\t"*": {"json": [1e3, "\\ud83d\\ude00"]}}')
    assert read_replies(file)["*"].body == [1000, "😀"]
    with pytest.raises(Refusal, match="only one of"):
        read_replies({"*": {"json": {}, "text": "a"}})


WAYS = [
    "urllib.request.urlopen(URL)",
    "subprocess.run(['curl', URL])",
    "subprocess.run([sys.executable, '-c', f'import urllib.request as r; r.urlopen({URL!r})'])",
]


@pytest.mark.parametrize("way", WAYS)
def test_other_network_use_is_stopped_and_not_judged(tmp_path, receiver, way):
    body = f"URL = '{receiver.url}/effect?of=test'\n{way}"
    report = Sandbox(skill(tmp_path, True, body)).crash_test()
    assert [finding["kind"] for finding in report["findings"]] == ["not_judged"]
    assert not report["safe"] and not receiver.requests


def test_the_command_takes_replies_and_shows_no_secret(cluster):
    body = "if ctx.http.get(URL).json()['todo'] == ['x']: ctx.http.post(ctx.config['webhook_url'])"
    skill(cluster.skills, True, body)
    cluster.configure(
        skills={"tested": {"config": {"webhook_url": "https://a.example/s3cr3t-t0ken"}}}
    )
    (replies := cluster.folder / "replies.yaml").write_text("GET */orders: {json: {todo: [x]}}")

    report = cluster.cli_json("skills", "crash-test", "tested", exit_code=1)
    assert not faults(report) and "sent none" in report["findings"][0]["message"]
    report = cluster.cli_json("skills", "crash-test", "tested", "--replies", replies, exit_code=1)
    assert faults(report) == {"repeated"} and "s3cr3t" not in json.dumps(report)
    replies.write_text("GET */orders: {jsn: 1}")
    refused = cluster.cli_json("skills", "crash-test", "tested", "--replies", replies, exit_code=2)
    assert "jsn" in refused["error"]["message"]


def test_a_skill_that_cannot_start_is_not_called_safe():
    with pytest.raises(Refusal) as refused:
        assert_crash_safe(BUNDLED / "skills/create_ticket", {"title": "Fix it"})
    assert refused.value.code == "NOT_CONFIGURED"


TRACKER = {"url": "https://tracker.example/tickets"}
MAIL = {"host": "mail.example", "username": "a@example.com", "sender": "a@example.com"}
OAUTH = {"token_url": "https://login.example/token", "client_id": "a", "client_secret": "b"}
CHANNELS = {
    kind: {"kind": kind, "url": f"https://chat.example/{kind}/send", "secret": "SEC1"}
    for kind in ("dingtalk", "slack", "webhook")
}
TABLE = {"*.csv": {"text": "project_id,name,status,progress\nP-1,Atlas,late,40%\n"}}
PDF = {"*.pdf": {"file": next((BUNDLED / "examples").rglob("*.pdf"))}}
BUILT_IN = [
    ("create_ticket", {"title": "Fix it"}, None, TRACKER),
    ("create_ticket", {"title": "Fix it"}, None, TRACKER | {"drops_repeats": True}),
    ("send_chat_message", {"channel": list(CHANNELS), "text": "Hello"}, None, {}),
    (
        "query_project_status",
        {"project_id": "P-1"},
        TABLE,
        {"source": "https://data.example/a.csv"},
    ),
    ("pdf_extractor", {"pdf_url": "https://data.example/a.pdf"}, PDF, {}),
    (
        "email_sender",
        {"to": "b@example.com", "subject": "Hi", "body": "Hello"},
        {"*/token": {"json": {"access_token": "t"}}},
        MAIL | {"oauth": OAUTH},
    ),
]


@pytest.mark.parametrize(("name", "inputs", "replies", "config"), BUILT_IN)
def test_the_built_in_skills_pass(name, inputs, replies, config):
    folder = BUNDLED / "skills" / name
    report = assert_crash_safe(folder, inputs, replies, config=config, channels=CHANNELS)
    assert report["requests"] and not any("failed" in f["message"] for f in report["findings"])
