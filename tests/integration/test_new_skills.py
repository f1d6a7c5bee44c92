"""`skills new`, from a run and from words."""

import os
import subprocess
import sys

import pytest
import yaml

from tests.cluster import PATIENCE_SECONDS
from tests.scripted_llm import ScriptedLlm

FILE = {"type": "object", "format": "file"}


def test_a_runs_plan_becomes_a_workflow_with_none_of_its_data(shared_cluster, tmp_path):
    cluster, client = shared_cluster, shared_cluster.client
    schema = {"properties": {"file": FILE, "api_token": {"type": "string"}}, "required": ["file"]}
    reads = "def run(params, ctx): return {'text': ctx.read_text(params['file'])}"
    cluster.add_skill("read_it", reads, idempotent=True, input_schema=schema)
    takes = {"properties": {"text": {"type": "string"}}, "required": ["text"]}
    shouts = "def run(params): return {'loud': params['text'].upper() * params['times']}"
    cluster.add_skill("shout", shouts, idempotent=True, input_schema=takes)
    (file := tmp_path / "payroll-2026.txt").write_text("salaries")
    request = 'Shout payroll-2026.txt as "Dear board" with hunter2-secret'
    inputs = {"file": file, "api_token": "hunter2-secret", "times": 2}
    run = client.submit(request, skills=["read_it", "shout"], inputs=inputs, confirmed=True)
    assert run.wait(PATIENCE_SECONDS).state == "succeeded", run.error

    cluster.cli_json("skills", "new", "shout_file", "--from-run", run.id)

    written = (cluster.skills / "shout_file/SKILL.md").read_text()
    for data in ("payroll", "salaries", "board", "hunter2", run.id):
        assert data not in written
    manifest = yaml.safe_load(written.strip("-\n"))
    assert manifest["examples"] == ['Shout … as "…" with ***']
    assert manifest["input_schema"]["required"] == ["file"]
    assert cluster.cli("skills", "check").returncode == 0
    file.write_text("hi")
    again = client.submit(skills=["shout_file"], inputs={"file": file, "times": 3})
    assert again.wait(PATIENCE_SECONDS).output == {"loud": "HIHIHI"}


@pytest.fixture
def draft(tmp_path):
    """Its code leaves a mark if it is so much as imported."""
    return {
        "manifest": "---\nname: other\ndescription: Doubles a number.\nstatus: active\n---\n",
        "code": f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef run(): return {{'n': 2}}\n",
        "tests": "def test_it(): assert 1 + 1 == 2\n",
    }


def describe(cluster, model, name, answer):
    command = [sys.executable, "-m", "skillrail", "skills", "new", name, "--describe", "Double it"]
    env = os.environ | cluster.env | (model.env if model else {}) | {"TMPDIR": str(cluster.folder)}
    return subprocess.run(command, env=env, input=answer, capture_output=True, text=True)


def test_a_described_skill_is_corrected_shown_and_only_then_added(shared_cluster, draft, tmp_path):
    broken = draft | {"manifest": "---\ndescription: Doubles.\ntimeout: soon\n---\n"}
    hidden = draft | {"code": draft["code"] + "#\rimport os\n"}
    with ScriptedLlm(broken, draft | {"code": "def run(:"}, hidden, draft) as model:
        unanswered = describe(shared_cluster, model, "double", "")
        corrections = [request["messages"][-1]["content"] for request in model.requests]
        assert unanswered.returncode == 2 and draft["code"] in unanswered.stderr
        assert not (shared_cluster.skills / "double").exists()
        assert describe(shared_cluster, model, "double", "y\n").returncode == 0

    assert "'soon'" in corrections[1] and "SYNTAX_ERROR" in corrections[2]
    assert not (tmp_path / "ran").exists()
    assert shared_cluster.cli_json("skills", "show", "double")["status"] == "experimental"
    assert shared_cluster.cli_json("skills", "call", "double")["result"] == {"n": 2}


def test_nothing_is_written_without_a_model_or_a_sound_draft(shared_cluster, draft):
    assert "No language model is set" in describe(shared_cluster, None, "triple", "y\n").stderr
    with ScriptedLlm(draft | {"code": "x = 1"}) as model:
        assert "BAD_DRAFT" in describe(shared_cluster, model, "triple", "y\n").stderr
    assert len(model.requests) == 4 and not (shared_cluster.skills / "triple").exists()
