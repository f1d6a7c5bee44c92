"""Ordinary runs, through a real Redis and worker."""

import pytest

from skillrail import Refusal
from tests.cluster import until

ADD = "def run(params): return {'n': params['n'] + 1}"
NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


@pytest.fixture(scope="module")
def cluster(shared_cluster):
    shared_cluster.add_skill("add", ADD, idempotent=True, input_schema=NUMBER, output_schema=NUMBER)
    shared_cluster.add_skill("echo", "def run(params): return params", idempotent=True)
    return shared_cluster


def finish(cluster, *skills, **inputs):
    return cluster.client.submit(skills=skills, inputs=inputs).wait(60)


def test_a_chain_passes_outputs_on_and_logs_each_attempt(cluster):
    run = finish(cluster, "add", "add", n=1)
    assert (run.state, run.output, run.error) == ("succeeded", {"n": 3}, None)
    assert [(s["id"], s["result"]) for s in run.steps] == [("add", {"n": 2}), ("add_2", {"n": 3})]
    assert run.steps[0]["meta"].items() >= {"version": "1.0.0", "degraded": False}.items()
    first, second = cluster.client.logs(run.id)
    expected = {"run": run.id, "skill": "add", "input": "n=1", "output": "n=2", "fallback": False}
    assert first.items() >= expected.items() and second["duration_ms"] >= 0


def test_values_cross_redis_unchanged_however_large(cluster):
    odd = {
        "list": [],
        "map": {},
        "big": 2**70 + 1,
        "float": 0.1 + 0.2,
        "text": '会议\0"\\',
        "no": None,
    }
    assert finish(cluster, "echo", "echo", **odd).output == odd
    run = finish(cluster, "echo", "echo", text="长" * 500_000)
    assert run.output == {"text": "长" * 500_000}
    assert cluster.redis.client.memory_usage(f"skillrail:run:{run.id}") < 5000


def test_a_workflow_nests_skips_and_maps_its_output(cluster):
    cluster.add_skill("twice", main_workflow=[{"use": "add"}, {"use": "add"}])
    cluster.add_skill(
        "outer",
        main_workflow=[
            {"use": "add", "when": "$input.early"},
            {"use": "twice", "id": "inner", "with": {"n": 10}},
            {"use": "add", "id": "last", "unless": "$input.early"},
        ],
        output={"inner": "$steps.inner.n", "last": "$steps.last.n"},
    )
    run = finish(cluster, "outer", n=1)
    assert run.output == {"inner": 12, "last": 13}
    assert {step["id"]: step["state"] for step in run.steps} == {
        "add": "skipped",
        "inner/add": "succeeded",
        "inner/add_2": "succeeded",
        "last": "succeeded",
    }


def test_named_values_appear_only_when_their_attempt_commits(cluster):
    code = """
        from skillrail import TransientError
        def run(params, ctx):
            ctx.set(f"from_{ctx.attempt}", {"a": [ctx.attempt]})
            if ctx.attempt == 1:
                raise TransientError("later", retry_after=0.05)
            return {"ok": True}
    """
    cluster.add_skill("setter", code, idempotent=True)
    paths = ["from_1", "from_2.a.0", "$last_output", "$input.x", "steps.setter.ok"]
    cluster.add_skill("getter", f"def run(p, ctx): return {{'got': [*map(ctx.get, {paths})]}}")
    assert finish(cluster, "setter", "getter", x=5).output == {
        "got": [None, 2, {"ok": True}, 5, True]
    }


def test_files_go_in_and_out_by_content(cluster, tmp_path):
    code = """
        def run(params, ctx):
            text = ctx.path(params["file"]).read_text()
            return {"files": [ctx.save("../out.txt", text.upper()), ctx.save("out.txt", "2")]}
    """
    cluster.add_skill("shout", code)
    (source := tmp_path / "in.txt").write_text("hi")
    run = cluster.client.submit(skills=["shout"], inputs={"file": source})
    source.unlink()
    saved = run.wait(60).save(tmp_path / "out")
    assert {path.name: path.read_text() for path in saved} == {"out.txt": "HI", "out-2.txt": "2"}


def test_a_key_returns_the_first_run_and_refuses_other_content(cluster, tmp_path):
    def submit(name, text):
        (tmp_path / name).write_text(text)
        return cluster.client.submit(skills=["echo"], inputs={"file": tmp_path / name}, key="k")

    assert submit("a.txt", "same").id == submit("b.txt", "same").id
    with pytest.raises(Refusal) as refused:
        submit("a.txt", "other")
    assert refused.value.code == "KEY_REUSED"


def test_a_key_holds_from_shell_to_python_and_after_the_skill_changes(cluster):
    cluster.add_skill("once", ADD, input_schema=NUMBER)
    first = cluster.cli_json("run", "--skill", "once", "-i", "n=1", "--key", "once")
    cluster.add_skill("once", ADD, version="2.0.0", input_schema={"required": ["other"]})
    again = cluster.new_client().submit(skills=["once"], inputs={"n": 1}, key="once")
    assert again.id == first["id"]


def test_what_would_go_wrong_after_the_effect_is_refused_before_it(cluster):
    cluster.add_skill("never", "def run(params): pass")
    for flags in (["--out", f"{__file__}/below"], ["--key", ""], ["--key", "\udce9"]):
        assert cluster.cli_json("run", "--skill", "never", *flags, exit_code=2)["error"]
    assert not cluster.client.runs(skill="never")


def test_a_run_whose_plan_the_worker_cannot_read_becomes_a_dead_letter(cluster, tmp_path):
    laptop = cluster.new_client(SKILLRAIL_HOME=str(tmp_path))
    run = laptop.submit(skills=["echo"], inputs={"text": "x" * 40_000}).wait(60)
    assert (run.state, run.error["code"]) == ("dead_lettered", "STORAGE_UNAVAILABLE")
    assert cluster.client.runs(limit=1)[0]["id"] == run.id
    assert cluster.client.dead_letters(run_id=run.id)[0]["input"] is None


def test_a_default_for_an_empty_output_may_be_nested(cluster):
    policy = {"page.rows": {"action": "default", "default": [0]}}
    cluster.add_skill("bare", "def run(params): return {}", empty_output_policy=policy)
    assert finish(cluster, "bare").output == {"page": {"rows": [0]}}


@pytest.mark.parametrize(
    ("code", "body", "state_if_not_idempotent"),
    [
        ("NO_STOCK", "raise SkillError('x', code='NO_STOCK')", "failed"),
        ("DATA_ERROR", "raise DataError('x')", "failed"),
        ("UNEXPECTED_ERROR", "return 1 / 0", "dead_lettered"),
        ("INVALID_OUTPUT", "return {'n': 'one'}", "dead_lettered"),
        ("INVALID_OUTPUT", "return {'n': 1, 'when': object()}", "dead_lettered"),
        ("EMPTY_OUTPUT", "return {}", "dead_lettered"),
        ("E1", "return {'error': {'code': 'E1'}}", "dead_lettered"),
        ("E2", "return {'code': 'E2', 'message': 'm', 'suggestion': 's'}", "dead_lettered"),
    ],
)
def test_a_failure_keeps_finished_steps_and_says_what_to_do(
    cluster, code, body, state_if_not_idempotent
):
    for idempotent, state in [(True, "failed"), (False, state_if_not_idempotent)]:
        name = f"fails_{abs(hash(body))}_{idempotent}".lower()
        cluster.add_skill(
            name,
            f"from skillrail import *\ndef run(params): {body}",
            idempotent=idempotent,
            output_schema=NUMBER,
            empty_output_policy={"n": {"action": "fail"}},
        )
        run = finish(cluster, "add", name, "add", n=1)
        assert (run.state, run.error["code"]) == (state, code)
        assert run.error["message"] and run.error["suggestion"]
        assert [(s["state"], s["attempts"]) for s in run.steps] == [
            ("succeeded", 1),
            (state, 1),
            ("pending", 0),
        ]
        assert run.steps[0]["result"] == {"n": 2}


def test_a_skill_that_cannot_be_imported_has_applied_nothing(cluster):
    cluster.add_skill("unimportable", "import not_installed_anywhere")
    run = finish(cluster, "unimportable")
    assert (run.state, run.error["code"]) == ("failed", "SKILL_LOAD_FAILED")


def test_input_is_checked_before_the_run_and_again_at_each_step(cluster):
    with pytest.raises(Refusal, match="integer"):
        cluster.client.submit(skills=["add"], inputs={"n": "one"})
    cluster.add_skill("wordy", "def run(params): return {'n': 'one'}")
    assert finish(cluster, "wordy", "add", n=1).error["code"] == "INVALID_INPUT"


def test_a_misspelt_input_of_a_workflow_is_refused(cluster):
    cluster.add_skill("careful", main_workflow=[{"use": "echo", "approval": "$input.review"}])
    with pytest.raises(Refusal, match="Did you mean review"):
        finish(cluster, "careful", reveiw=True)
    assert finish(cluster, "careful", other=1).output == {"other": 1}


def test_a_fallback_gets_the_input_and_is_marked(cluster):
    code = """
        from skillrail import TransientError
        def run(params): raise TransientError("down", applied=False, retry_after=0)
    """
    fallback = [{"when": "transient", "then": "add"}]
    cluster.add_skill("flaky", code, input_schema=NUMBER, output_schema=NUMBER, fallback=fallback)
    run = finish(cluster, "flaky", n=1)
    [step] = run.steps
    assert (run.output, step["skill"], step["attempts"]) == ({"n": 2}, "flaky", 4)
    assert (step["meta"]["degraded"], step["meta"]["fallback"]) == (True, "add")
    assert [line["fallback"] for line in cluster.client.logs(run.id)] == [False] * 3 + [True]


def test_a_bad_edit_made_after_the_submit_is_told_on_the_run(cluster):
    cluster.add_skill("edited", ADD, idempotent=True)
    cluster.add_skill("edited_later", main_workflow=[{"use": "edited", "approval": True}])
    run = finish(cluster, "edited_later", n=1)
    (cluster.skills / "edited" / "main.py").write_text("def run(:")

    def warnings():  # the worker sees the edit within a second
        cluster.client.retry(run.id, from_step="edited").wait(60)
        return cluster.client.approve(run.id).wait(60).to_dict()["warnings"]

    assert "last good version" in until(warnings)[0]


def test_permissions_are_the_submitters_and_then_the_retriers(cluster):
    cluster.add_skill("guarded", ADD, required_permissions=["tickets.write"])
    cluster.add_skill("guarded_flow", main_workflow=[{"use": "add"}], required_permissions=["x.y"])
    steps = [{"use": "add"}, {"use": "guarded", "when": "$steps.add.n", "with": {"n": 1}}]
    cluster.add_skill("guarded_perhaps", main_workflow=steps)
    limited = cluster.new_client(SKILLRAIL_PERMISSIONS="tickets.read")
    for chain in (["guarded_flow"], ["add", "guarded"]):
        with pytest.raises(Refusal, match="needs the permission"):
            limited.submit(skills=chain, inputs={"n": 1})
    run = limited.submit(skills=["guarded_perhaps"], inputs={"n": 1}).wait(60)
    assert (run.state, run.error["code"]) == ("failed", "PERMISSION_DENIED")
    with pytest.raises(Refusal, match="needs the permission"):
        limited.retry(run.id)
    granted = cluster.new_client(SKILLRAIL_PERMISSIONS="a,tickets.*")
    assert granted.retry(run.id).wait(60).output == {"n": 2}


def test_a_cached_result_is_reused_for_the_same_input_and_version(cluster):
    code = "import uuid\ndef run(params): return {'id': uuid.uuid4().hex}"
    cluster.add_skill("costly", code, idempotent=True, cache=600)
    first, again, other = (finish(cluster, "costly", n=n) for n in (1, 1, 2))
    assert first.output == again.output != other.output
    assert [run.steps[0]["meta"]["cached"] for run in (first, again, other)] == [False, True, False]
    assert cluster.client.retry(again.id, from_step="costly").wait(60).output != first.output


def test_a_cached_result_is_not_reused_for_a_file_of_another_name(cluster, tmp_path):
    code = "def run(params): return {'title': params['file']['name']}"
    cluster.add_skill("titled", code, idempotent=True, cache=600)
    for name in ("march.txt", "april.txt"):
        (tmp_path / name).write_text("the same bytes")
        assert finish(cluster, "titled", file=tmp_path / name).output == {"title": name}


def test_a_result_that_rests_on_ctx_get_is_not_cached(cluster):
    code = "def run(params, ctx): return {'label': ctx.get('$input.label')}"
    closed = {"type": "object", "additionalProperties": False}
    cluster.add_skill("peeks", code, idempotent=True, cache=600, input_schema=closed)
    schema = {"type": "object", "properties": {"label": {"type": "string"}}}
    cluster.add_skill("labelled", main_workflow=[{"use": "peeks"}], input_schema=schema)
    for label in "ab":
        assert finish(cluster, "labelled", label=label).output == {"label": label}


def test_runs_are_listed_newest_first_by_state_and_skill(cluster):
    cluster.add_skill("picky", "def run(params): return {'q': 1 // params['n']}", idempotent=True)
    ids = [finish(cluster, "picky", n=n).id for n in (1, 0, 1)]

    def listed(**filters):
        return [run["id"] for run in cluster.client.runs(skill="picky", **filters)]

    assert listed() == ids[::-1]
    assert listed(state="failed") == [ids[1]]
    assert listed(limit=1, before=ids[2]) == [ids[1]]


def test_wait_raises_only_a_timeout(cluster):
    cluster.add_skill("unserved", ADD, queue="gpu")
    client = cluster.new_client(SKILLRAIL_KEY_PREFIX="elsewhere")
    run = client.submit(skills=["unserved"], inputs={"n": 1})
    with pytest.raises(TimeoutError):
        run.wait(0.05)
    assert "No worker is running" in client.get(run.id).steps[0]["blocked_reason"]
