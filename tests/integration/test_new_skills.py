"""`skills new`, from a run and from words."""

import os
import subprocess
import sys
from datetime import date

import pytest
import yaml

from skillrail import Settings
from skillrail.catalog.describe import write_skill
from skillrail.engine.plan import Candidate, RunRequest
from skillrail.planning.draft import Declined
from skillrail.planning.planner import Planner
from skillrail.planning.retrieval.clauses import Clause
from skillrail.planning.retrieval.select import Scored, choose
from skillrail.planning.text.excerpt import Excerpt
from tests.cluster import PATIENCE_SECONDS
from tests.scripted_llm import ScriptedLlm
from tests.skill_folders import SkillFolders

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


def test_a_workflow_of_one_step_takes_its_inputs_and_no_secret_of_the_request(shared_cluster):
    cluster, takes = shared_cluster, {"properties": {"month": {"type": "string"}}}
    cluster.add_skill("fetch_it", "def run(): return {}", idempotent=True, input_schema=takes)
    request = "Fetch it with password swordfish, key: abc, sk-4f9a8b7c6d, 密码是xyz9，快点"
    run = cluster.client.submit(request, skills=["fetch_it"], confirmed=True)
    manifest = yaml.safe_load(cluster.client.admin.workflow_from(run.id, "a").strip("-\n"))
    assert manifest["examples"] == ["Fetch it with password … key: … …, 密码是…，快点"]
    assert manifest["input_schema"]["properties"].keys() == {"month"}


def test_short_values_and_numbers_with_spaces_are_not_copied(shared_cluster):
    shared_cluster.add_skill("find_it", "def run(): return {}", idempotent=True)
    request, inputs = "Find jo roe, 张三, card 4111 1111 1111 1111", {"who": ["jo roe", "张三"]}
    run = shared_cluster.client.submit(request, skills=["find_it"], inputs=inputs, confirmed=True)
    assert "- Find …, …, card …\n" in shared_cluster.client.admin.workflow_from(run.id, "a")


def test_a_workflow_of_one_step_does_not_make_its_skills_requests_ambiguous(tmp_path):
    folders, request = SkillFolders(tmp_path), "Water the plants"
    folders.add("water"), folders.add("feed"), folders.add("mine", main_workflow=[{"use": "water"}])

    def chosen(*tied):
        candidates = [Candidate(skill=name, score=0.9) for name in tied]
        whole = Scored(Clause(Excerpt.whole(request)), candidates)
        return [task.skill.name for task in choose(whole, [], folders.catalog().skills)]

    assert chosen("mine", "water") == ["water"]
    with pytest.raises(Declined, match="equally"):
        chosen("mine", "feed")


def test_a_request_says_as_much_to_such_a_workflow_as_to_its_step(tmp_path):
    folders = SkillFolders(tmp_path)
    schema = folders.catalog(builtin_skills=True).get("table_report").manifest.input_schema
    folders.add("mine", main_workflow=[{"use": "table_report"}], input_schema=schema)
    planner = Planner(folders.catalog(builtin_skills=True))
    file = {"name": "a.csv", "size": 1, "sha256": "0" * 64, "uri": "file:///a"}
    asked = {"request": "Total the sales of East", "inputs": {"file": file}, "today": date.today()}
    plan = planner.plan(RunRequest(skills=["mine"], **asked))
    assert (plan.inputs["sum"], plan.inputs["only"]) == ("sales", "East")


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


@pytest.mark.parametrize("description", ["Doubles.", "Doubles: any number."])
def test_a_draft_means_what_the_catalogue_would_read(tmp_path, draft, description):
    front = f"name: other\ndescription: {description}\nversion: 1.10\nexamples: [no, 12:30]"
    with ScriptedLlm(draft | {"manifest": f"---\n{front}\n---\n"}) as model:
        settings = Settings(llm=model.settings(), skills_path=[tmp_path], builtin_skills=False)
        written = yaml.safe_load(write_skill("a", "Double it", settings, print)["SKILL.md"][4:-4])
    assert (written["name"], written["version"]) == ("a", "1.10")
    assert written["examples"] == ["no", "12:30"]
