"""A retry with a changed input keeps nothing that was made from the old one, and all the rest."""

import json

import pytest

from skillrail import Refusal
from tests.planning_kit import takes

FILE = {"properties": {"file": {"type": "object", "format": "file"}}, "additionalProperties": False}
NOTHING = {"additionalProperties": False}
READ = "def run(params, ctx): return {'text': ctx.path(params['file']).read_text()}"
CONVERT = """
def run(params, ctx):
    return {"file": ctx.save("twice", ctx.path(params["file"]).read_text() * 2)}
"""
LAST = """
from skillrail import SkillError

def run(params, ctx):
    if ctx.attempt == 1:
        raise SkillError("Not yet.")
    return params
"""


@pytest.fixture(scope="module")
def cluster(shared_cluster):
    add = shared_cluster.add_skill
    closed = takes(text="string", to="string") | NOTHING
    add("read", READ, idempotent=True, input_schema=FILE)
    shout = "def run(params): return {'text': params['text'].upper()}"
    add("shout", shout, idempotent=True, input_schema=takes(text="string") | NOTHING)
    add("post", "def run(params): return {'sent': params}", input_schema=closed)
    add("keyed", "def run(params): return {}", input_schema=closed, idempotent="keyed")
    add("ping", "def run(params): return {}", input_schema=NOTHING)
    add("last", LAST, idempotent=True, input_schema=closed)
    add("convert", CONVERT, idempotent=True, input_schema=FILE)
    add("last_file", LAST, idempotent=True, input_schema=FILE)
    for name, code in {
        "peek": "return {'text': ctx.get('input.file.name')}",
        "name_it": "ctx.set('name', params['file']['name'])",
        "recall": "return {'text': ctx.get('name')}",
    }.items():
        schema = FILE if name == "name_it" else NOTHING
        add(name, f"def run(params, ctx): {code}", idempotent=True, input_schema=schema)
    return shared_cluster


@pytest.fixture
def files(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(name)
    return {"file": tmp_path / "a"}, {"file": tmp_path / "b"}


@pytest.fixture
def stopped(cluster, files, request):
    def start(*steps, **inputs):
        name = f"flow_{abs(hash(request.node.name))}"
        flow = [{"use": step} if isinstance(step, str) else step for step in steps]
        cluster.add_skill(name, main_workflow=flow)
        run = cluster.client.submit(skills=[name], inputs=files[0] | inputs).wait(60)
        assert run.state in ("failed", "waiting"), run.error
        return run

    return start


def retried(cluster, run, inputs, **how):
    run = cluster.client.retry(run.id, inputs=inputs, **how).wait(60)
    return run.output, [step["attempts"] for step in run.steps]


@pytest.mark.parametrize(
    ("steps", "text", "attempts"),
    [
        (["ping", "read", "ping", "shout"], "B", [1, 2, 1, 2]),
        (["peek"], "b", [2]),
        (["name_it", "recall"], "b", [2, 2]),
    ],
)
def test_only_the_steps_that_a_new_file_reaches_run_again(
    cluster, stopped, files, steps, text, attempts
):
    assert retried(cluster, stopped(*steps, "last"), files[1]) == ({"text": text}, [*attempts, 2])


def test_the_same_file_again_changes_nothing(cluster, stopped, files):
    assert retried(cluster, stopped("read", "post", "last"), files[0])[1] == [1, 1, 2]


@pytest.mark.parametrize("effect", ["post", "keyed"])
@pytest.mark.parametrize("how", [{}, {"from_step": "last"}])
def test_an_effect_that_it_reaches_needs_force(cluster, stopped, files, effect, how):
    run = stopped("read", effect, "last")
    with pytest.raises(Refusal, match=effect) as refused:
        cluster.client.retry(run.id, inputs=files[1], **how)
    assert refused.value.code == "FORCE_REQUIRED"
    assert retried(cluster, run, files[1], force=True, **how) == ({"text": "b"}, [2, 2, 2])


def test_the_stopped_step_gets_what_is_made_of_the_new_file(cluster, stopped, files):
    output, _ = retried(cluster, stopped("convert", "last_file"), files[1])
    assert output["file"]["size"] == len("bb")


def test_an_edit_still_wins_over_the_stopped_step_s_binding(cluster, stopped, files):
    run = stopped("read", {"use": "last", "with": {"to": "nobody"}})
    assert retried(cluster, run, files[1] | {"to": "ana"})[0] == {"text": "b", "to": "ana"}


def test_a_correction_outlasts_only_a_change_to_other_fields(cluster, stopped, files):
    run = stopped("read", {"use": "last", "approval": True}, to="team")
    cluster.client.approve(run.id, inputs={"to": "ana", "text": "a, corrected"}).wait(60)
    run = cluster.client.retry(run.id, inputs=files[1]).wait(60)
    assert run.steps[1]["input"] == {"text": "b", "to": "ana"}


def test_conditions_are_decided_again(cluster, stopped):
    post = {"use": "post", "when": "$input.send"}
    run = stopped("read", {"use": "shout", "unless": "$input.send"}, post, "last")
    assert retried(cluster, run, {"send": True}) == ({"text": "a"}, [1, 1, 1, 2])


def test_a_finished_fan_out_follows_its_list(cluster, stopped):
    each = {"use": "shout", "for_each": "$input.all", "with": {"text": "$item"}}
    run = stopped(each, {"use": "last", "with": {"text": "$steps.shout.items.0.text"}}, all=["x"])
    assert retried(cluster, run, {"all": ["y", "z"]})[0] == {"text": "Y"}


@pytest.mark.parametrize("reads", ["params['to']", "ctx.get('$input.cc')"])
def test_the_finished_items_of_a_stopped_fan_out_follow_an_input(cluster, stopped, reads):
    name = f"picky_{len(reads)}"
    code = f"""
        from skillrail import SkillError
        def run(params, ctx):
            if (params["text"], {reads}) == ("y", "ann"):
                raise SkillError("Not to her.")
            return {{"to": {reads}}}
    """
    cluster.add_skill(name, code, input_schema=takes(text="string", to="string") | NOTHING)
    each = {"use": name, "for_each": ["x", "y"], "with": {"text": "$item"}}
    run = stopped(each, to="ann", cc="ann")
    edit = {"to" if "params" in reads else "cc": "bob"}
    with pytest.raises(Refusal, match=rf"would again: {name}\[0\]") as refused:
        cluster.client.retry(run.id, inputs=edit)
    assert "as the step" in refused.value.suggestion
    assert retried(cluster, run, edit, force=True)[0] == {"items": [{"to": "bob"}] * 2}


def test_a_value_that_a_finished_step_would_refuse_is_refused_at_once(cluster, stopped):
    with pytest.raises(Refusal, match="file"):
        cluster.client.retry(stopped("read", "last").id, inputs={"file": 5})


def test_an_input_that_no_step_takes_is_refused(cluster, files):
    run = cluster.client.submit(skills=["read", "last"], inputs=files[0]).wait(60)
    with pytest.raises(Refusal, match="colour"):
        cluster.client.retry(run.id, inputs={"colour": "red"})


def test_a_step_with_no_record_of_its_reads_follows_any_change_before_it(cluster, stopped, files):
    run = stopped("name_it", "recall", "last")
    key = f"skillrail:run:{run.id}:steps"
    step = json.loads(cluster.redis.client.hget(key, "recall"))
    cluster.redis.client.hset(
        key, "recall", json.dumps({k: step[k] for k in step.keys() - {"reads"}})
    )
    assert retried(cluster, run, files[1])[0] == {"text": "b"}
