import textwrap
from datetime import date

import pytest

from skillrail import SkillError, TransientError
from skillrail.testing import Sandbox, run_skill
from tests.skill_folders import schema


def test_a_pydantic_handler_gets_its_model_and_the_fake_context(folders):
    code = """
        from __future__ import annotations
        from . import models
        async def run(params: models.Params, ctx: NotImported):
            ctx.progress(1, 2)
            ctx.log("Hello")
            return {"n": params.n + ctx.config["more"], "day": ctx.today}
    """
    folder = folders.add("a", code)
    folders.write("a/models.py", "import pydantic\nclass Params(pydantic.BaseModel):\n  n: int")
    sandbox = Sandbox(folder, config={"more": 2}, today=date(2026, 3, 10))
    assert sandbox.run({"n": 1}) == {"n": 3, "day": "2026-03-10"}
    assert sandbox.progress == [(1, 2, None)]
    assert sandbox.logs == [{"level": "info", "message": "Hello"}]
    with pytest.raises(SkillError) as raised:
        sandbox.run({"n": "many"})
    assert raised.value.code == "INVALID_INPUT"


def test_a_checkpoint_is_remembered_across_attempts(folders):
    code = """
        from skillrail import TransientError
        def run(params, ctx):
            first = ctx.checkpoint("once", lambda: ctx.attempt)
            if ctx.attempt == 1:
                raise TransientError("Later.")
            return {"first": first}
    """
    sandbox = Sandbox(folders.add("a", code))
    with pytest.raises(TransientError):
        sandbox.run()
    assert sandbox.run() == {"first": 1}


def test_a_fake_stands_in_for_a_side_effect(folders):
    folders.add("send", "def run(): raise SystemError", input_schema=schema("text", text="string"))
    flow = folders.add("flow", main_workflow=[{"use": "send"}])
    sent = []
    run_skill(flow, {"text": "Hi"}, fakes={"send": lambda params: sent.append(params)})
    assert sent == [{"text": "Hi"}]
    with pytest.raises(SystemError):
        run_skill(flow, {"text": "Hi"})


def test_a_fallback_runs_and_marks_the_result(folders):
    folders.add("spare", "def run(): return {'new': 1}")
    code = "from skillrail import DataError\ndef run(): raise DataError('No.')"
    rule = {"when": "data", "then": "spare"}
    sandbox = Sandbox(folders.add("a", code, fallback=[rule], output_aliases={"old": "new"}))
    assert sandbox.run() == {"new": 1, "old": 1}
    assert sandbox.degraded


def attempts(folders, code):
    """The output of a skill's second attempt, after its first has failed at the end."""
    head = "from skillrail import *\nimport asyncio\nsent = []\n"
    tail = """
def finish(ctx, got):
    if ctx.attempt == 1:
        raise TransientError("Later.", code="LATER")
    return {"got": got, "sent": sent}
"""
    sandbox = Sandbox(folders.add("a", head + textwrap.dedent(code) + tail))
    with pytest.raises(TransientError, match="Later"):
        sandbox.run()
    return sandbox.run()


def test_each_use_of_a_checkpoint_name_is_made_once(folders):
    code = """
        def run(params, ctx):
            return finish(ctx, [ctx.checkpoint("send", lambda: sent.append(x) or x) for x in "abc"])
    """
    assert attempts(folders, code) == {"got": ["a", "b", "c"], "sent": ["a", "b", "c"]}


def test_a_skills_own_retry_loop_does_not_succeed_twice(folders):
    code = """
        replies = iter([False, True, True])
        def send():
            if not next(replies):
                raise TransientError("Busy.", applied=False)
            sent.append("x")
        def run(params, ctx):
            for tries in range(3):
                try:
                    ctx.checkpoint("send", send)
                    break
                except TransientError:
                    pass
            return finish(ctx, tries)
    """
    assert attempts(folders, code) == {"got": 1, "sent": ["x"]}


@pytest.mark.parametrize(("kind", "wait"), [("async def", "await"), ("def", "")])
def test_a_checkpoint_takes_an_async_function(folders, kind, wait):
    code = f"""
        async def send(x="a"):
            await asyncio.sleep(0)
            return sent.append(x) or x
        {kind} run(params, ctx):
            first = {wait} ctx.checkpoint("one", send)
            return finish(ctx, [first, {wait} ctx.checkpoint("two", lambda: send("b"))])
    """
    assert attempts(folders, code) == {"got": ["a", "b"], "sent": ["a", "b"]}


@pytest.mark.filterwarnings("ignore:coroutine")
def test_a_checkpoint_that_is_not_awaited_is_no_success(folders):
    code = "async def send(): pass\nasync def run(params, ctx): ctx.checkpoint('one', send)"
    with pytest.raises(SkillError, match="did not await"):
        run_skill(folders.add("a", code))


def test_what_a_skill_gets_from_the_context_is_its_own_copy(folders):
    folders.add("lists", "def run(): return {'todo': [1]}")
    folders.add("drains", "def run(params, ctx): ctx.get('$steps.lists.todo').clear()")
    folders.add("last", "def run(params, ctx): return {'todo': ctx.get('$steps.lists.todo')}")
    steps = [{"use": "lists"}, {"use": "drains"}, {"use": "last", "when": "$steps.lists.todo"}]
    assert run_skill(folders.add("flow", main_workflow=steps)) == {"todo": [1]}


def test_an_output_may_look_like_an_error_if_its_schema_says_so(folders):
    advice = {"code": "E1", "message": "Too long.", "suggestion": "Cut it."}
    declared = schema(**dict.fromkeys(advice, "string"))
    assert run_skill(folders.add("a", output_schema=declared), advice) == advice
    with pytest.raises(SkillError, match="Too long"):
        run_skill(folders.add("b"), advice)


def test_a_step_that_is_sure_to_be_denied_stops_a_workflow_before_its_first(folders):
    folders.add("first")
    folders.add("guarded", required_permissions=["x.y"])
    flow = folders.add("flow", main_workflow=[{"use": "first"}, {"use": "guarded"}])
    called = []
    with pytest.raises(SkillError, match="needs the permission"):
        Sandbox(flow, fakes={"first": lambda p: called.append(p)}, permissions=[]).run()
    assert not called
