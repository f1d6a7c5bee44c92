"""A skill gives the same outcome in a `Sandbox` as on a worker, so a test cannot mislead."""

import pytest

from skillrail.engine.state import RunState
from skillrail.testing import Sandbox
from tests.cluster import until

HEAD = "import os, time\nfrom skillrail import *\n"
NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
BAD_DATA = "def run(): raise DataError('No.', code='BAD')"


def falls_back(to, **manifest):
    return {"fallback": [{"when": "data", "then": to}], **manifest}


def each(skill):
    return {"use": skill, "for_each": [1, 2, 3], "with": {"n": "$item"}}


SKILLS = {
    "echo": ("def run(params): return params", {}),
    "text": ("def run(): return {'n': 'one'}", {"idempotent": True}),
    "number": ("def run(p, ctx): return {'n': ctx.attempt}", {"idempotent": True}),
    "good_fallback": (BAD_DATA, falls_back("number", output_schema=NUMBER)),
    "bad_fallback": (BAD_DATA, falls_back("text", output_schema=NUMBER)),
    "half_done": (
        "def run(p, ctx):\n ctx.checkpoint('a', int)\n raise DataError('No.', code='BAD')",
        falls_back("number"),
    ),
    "slow": ("def run(): time.sleep(1)", {"timeout": 0.3, "max_retries": 0}),
    "throttled": ("def run(p, ctx): [ctx.throttle('k', 1, 1.2) for _ in 'ab']", {"timeout": 1}),
    "tuples": ("def run(): return {1: (2, 3)}", {}),
    "not_json": ("def run(): return {'n': float('nan')}", {}),
    "bad_progress": ("def run(p, ctx): ctx.progress('half')", {"idempotent": True}),
    "random": ("def run(): return {'r': os.urandom(8).hex()}", {"idempotent": True, "cache": 60}),
    "same": ("def run(p): return {'same': p['a'] == p['b']}", {}),
    "sets": (
        "def run(p, ctx):\n seen = ctx.get('n')\n ctx.set('n', p['n'])\n return {'s': seen}",
        {},
    ),
    "gets": ("def run(p, ctx): return {'n': ctx.get('n'), 'items': p['items']}", {}),
    "picky": (
        "def run(p, ctx):\n ctx.log(f'item {p[\"n\"]}')\n if p['n'] == 1: raise SkillError('No.')",
        {},
    ),
    "leaky": ("def run(p, ctx): ctx.log('Using ' + p['password'])", {}),
}
WORKFLOWS = {
    "cached": [
        {"id": "a", "use": "random"},
        {"id": "b", "use": "random"},
        {"use": "same", "with": {"a": "$steps.a.r", "b": "$steps.b.r"}},
    ],
    "item_values": [each("sets"), {"use": "gets"}],
    "item_fails": [each("picky")],
    "no_items": [{"use": "picky", "for_each": "$input.absent"}],
    "skips_guarded": [{"use": "echo"}, {"use": "guarded", "when": False}],
    "meets_guarded": [{"use": "echo"}, {"use": "guarded", "when": "$steps.echo.password"}],
}
INPUTS = {"password": "very-secret"}
EXPECTED = {
    "good_fallback": ({"n": 2}, []),
    "bad_fallback": ("INVALID_OUTPUT", []),
    "half_done": ("BAD", []),
    "slow": ("TIMEOUT", []),
    "throttled": ({}, []),
    "tuples": ({"1": [2, 3]}, []),
    "not_json": ("INVALID_OUTPUT", []),
    "bad_progress": ("UNEXPECTED_ERROR", []),
    "leaky": ({}, ["Using ***"]),
    "cached": ({"same": True}, []),
    "item_values": ({"n": 3, "items": [{"s": None}] * 3}, []),
    "item_fails": ("SKILL_ERROR", ["item 1", "item 2", "item 3"]),
    "no_items": ({"items": []}, []),
    "skips_guarded": (INPUTS, []),
    "meets_guarded": ("PERMISSION_DENIED", []),
}


@pytest.fixture(scope="module")
def cluster(shared_cluster):
    closed = {"input_schema": {"type": "object", "additionalProperties": False}}
    for name, (code, manifest) in SKILLS.items():
        shared_cluster.add_skill(
            name, HEAD + code, **manifest | (closed if name == "random" else {})
        )
    for name, steps in WORKFLOWS.items():
        shared_cluster.add_skill(name, main_workflow=steps)
    shared_cluster.add_skill("guarded", main_workflow=[{"use": "echo"}], required_permissions="a.b")
    shared_cluster.configure(permissions=[])
    return shared_cluster


def messages(lines):
    return sorted(line["message"] for line in lines if line.get("level") == "info")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sandbox_and_a_worker_agree(cluster, name):
    run = cluster.client.submit(skills=[name], inputs=INPUTS).wait(60)
    on_a_worker = run.error["code"] if run.error else run.output
    assert (on_a_worker, messages(cluster.client.logs(run.id))) == EXPECTED[name]

    sandbox = Sandbox(cluster.skills / name, permissions=[], builtin_skills=False)
    try:
        in_a_sandbox = sandbox.run(INPUTS)
    except Exception as error:
        in_a_sandbox = getattr(error, "code", "UNEXPECTED_ERROR")
    assert (in_a_sandbox, messages(sandbox.logs)) == EXPECTED[name]


ACT = f"""{HEAD}
def run(p, ctx):
    ctx.log(p["of"] + str(p.get("n", "")))
    if ctx.attempt <= p.get("fails", 0) and p.get("n") == p.get("at"):
        raise {{
            "refused": SkillError("No."),
            "busy": TransientError("Busy.", applied=False),
            "unsure": TransientError("Cut off."),
        }}[p["how"]]
    return {{"last": p["of"], "saw": p.get("last")}}
"""
ASKS = f"""{ACT}
def reconcile(p, ctx):
    if p["found"] is False:
        raise TransientError("It is not there.", applied=False)
    return p["found"]
"""


def act(id, how=None, fails=9, given=None, **keys):
    params = {"of": id, "how": how, "fails": fails if how else 0, **(given or {})}
    return {"id": id, "use": "act", "with": params, "backoff": 0.01, **keys}


def undoable(id, how=None, undo_fails=None, **keys):
    return act(id, how, **keys, undo={"use": "act", "with": act(f"undo {id}", undo_fails)["with"]})


def asks(found):
    return act("a", "unsure", 1, {"found": found}, use="asks")


def over_items(use, **keys):
    return {"id": "each", "use": use, "for_each": [1, 2], "with": {"n": "$item"}, **keys}


NEVER = {"wait_for": "never"}
UNDO = {"on_failure": "undo"}
ITEM = [undoable("hold"), {"sleep": 0.01}, act("post", "refused", given={"at": 2})]
#: Steps, the rest of the manifest, the state to end in, and what is done each time it stands still.
STORIES = {
    "join": ([act("j", needs=["a", "b"]), act("a", needs=[]), act("b", needs=[])], {}, "succeeded"),
    "branch_fails": (
        [act("a", "refused"), act("b", needs=[]), NEVER, act("c", needs=["a"])],
        {},
        "failed",
    ),
    "retries": ([act("a", "busy", 2), act("b", "busy", max_retries=1)], {}, "dead_lettered"),
    "times_out": (
        [{"wait_for": "go", "timeout": 0.05}, act("a", when="$steps.go.received")],
        {},
        "succeeded",
    ),
    "early_signal": (
        [{"wait_for": "one"}, {"wait_for": "two"}],
        {},
        "succeeded",
        ("signal", "two", {"n": 2}),
        ("signal", "one"),
    ),
    "approved": ([act("a", approval=True), {"sleep": 0.01}], {}, "succeeded", ("approve",)),
    "rejected": ([undoable("a"), act("b", approval=True)], {}, "cancelled", ("reject",)),
    "undone": ([undoable("a"), undoable("b"), act("c", "busy", max_retries=1)], UNDO, "failed"),
    "undo_fails": (
        [undoable("a"), undoable("b", undo_fails="refused"), NEVER],
        {},
        "cancelled",
        ("cancel",),
        ("resolve", {}),
    ),
    "failed_then_cancelled": ([undoable("a"), act("b", "refused")], {}, "cancelled", ("cancel",)),
    "in_doubt": (
        [undoable("a"), undoable("b", "unsure")],
        UNDO,
        "cancelled",
        ("cancel",),
        ("resolve", {"last": "b"}),
    ),
    "found": ([asks({"last": "found"})], {}, "succeeded"),
    "not_found": ([asks(False)], {}, "succeeded"),
    "no_answer": ([asks(None)], {}, "dead_lettered"),
    "one_item_undone": ([over_items("item_undoing"), act("end")], {}, "failed"),
    "all_items_undone": ([over_items("item", max_parallel=1)], UNDO, "failed"),
}


@pytest.fixture(scope="module")
def stage(cluster):
    cluster.add_skill("act", ACT)
    cluster.add_skill("asks", ASKS, reconcile_after=0.01)
    cluster.add_skill("item", main_workflow=ITEM)
    cluster.add_skill("item_undoing", main_workflow=ITEM, **UNDO)
    for name, (steps, manifest, *_) in STORIES.items():
        cluster.add_skill(name, main_workflow=steps, **manifest)
    return cluster


@pytest.mark.parametrize("name", STORIES)
def test_a_run_in_a_sandbox_goes_as_on_a_worker(stage, name):
    _, _, end, *actions = STORIES[name]
    client, sandbox = stage.client, Sandbox(stage.skills / name, builtin_skills=False)
    run_id, simulated = client.submit(skills=[name]).id, sandbox.start()

    def standing_still():
        run = client.get(run_id)
        sleepers = run._record.sleepers
        is_listening = run.state == "sleeping" and not any(step.due_at for step in sleepers)
        return run if RunState(run.state).is_at_rest or is_listening else None

    for action in [*actions, None]:
        real = until(standing_still)
        simulated.wait()
        assert (simulated.state, simulated.output) == (real.state, real.output)
        assert (simulated.error or {}).get("code") == (real.error or {}).get("code")
        begun = [s for s in real.steps if s["state"] != "pending" or ":undo" not in s["id"]]
        assert simulated.states == {step["id"]: step["state"] for step in begun}
        attempts = {step["id"]: step["attempts"] for step in begun if step["attempts"]}
        assert {id: s.attempts for id, s in simulated.steps.items() if s.attempts} == attempts
        if action:
            getattr(client, action[0])(run_id, *action[1:])
            getattr(simulated, action[0])(*action[1:])

    assert simulated.state == end
    lines = client.logs(run_id)
    assert messages(sandbox.logs) == messages(lines)
    undone = [s["step"] for s in lines if s.get("message", "").startswith("undo")]
    assert [call.step for call in simulated.calls if ":undo" in call.step] == undone
