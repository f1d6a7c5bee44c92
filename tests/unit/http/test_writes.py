import time
from contextlib import suppress
from functools import partial

import pytest

from skillrail import SkillrailError, TransientError


@pytest.fixture
def sandbox(step, site):
    """The skill is `function(post, ctx)`. Only /busy and /bad fail."""
    site.serve("/", b"ok")
    site.serve("/busy", status=429)
    site.serve("/bad", status=400)

    def post(ctx, path="/", **body):
        return ctx.http.post(site.url(path), json=body).text

    return lambda f: step(lambda ctx: f(partial(post, ctx), ctx), config={"url": site.url()})


def keys(site):
    return [request.headers["Idempotency-Key"] for request in site.requests]


def failure(sandbox):
    with pytest.raises(SkillrailError) as raised:
        sandbox.run()
    return raised.value


def test_each_write_has_its_own_key_and_keeps_it_in_a_later_attempt(sandbox, site):
    def skill(post, ctx):
        post(n=1, at=time.time())
        post(n=2, at=time.time())
        return ctx.idempotency_key

    twice = sandbox(skill)
    steps_key = twice.run()["got"]
    twice.run()
    first, second, *again = keys(site)
    assert steps_key == first != second
    assert again == [first, second]


def test_a_skills_own_retry_keeps_the_key(sandbox, site):
    def skill(post, _):
        for _ in range(2):
            with suppress(TransientError):
                post("/busy")

    sandbox(skill).run()
    assert len(keys(site)) == 2 and len(set(keys(site))) == 1


def test_skipping_a_finished_checkpoint_shifts_no_key(sandbox, site):
    twice = sandbox(lambda post, ctx: [ctx.checkpoint("a", post), post("/busy")])
    assert [failure(twice).applied for _ in range(2)] == [False, False]
    in_checkpoint, second, again = keys(site)
    assert in_checkpoint != second == again


@pytest.mark.parametrize("path", ["/busy", "/bad"])
def test_a_refusal_after_a_write_does_not_say_that_nothing_applied(sandbox, path):
    assert failure(sandbox(lambda post, _: post(path))).applied is False
    assert failure(sandbox(lambda post, _: [post(), post(path)])).applied is None
    both = sandbox(lambda post, ctx: ctx.checkpoint("both", lambda: [post(), post(path)]))
    assert failure(both).applied is None


def test_reads_have_no_key_and_are_no_effect(sandbox, site):
    def skill(post, ctx):
        ctx.http.get(site.url())
        ctx.http.with_options(read_only=True).post(site.url())
        post("/busy")

    assert failure(sandbox(skill)).applied is False
    assert keys(site)[:2] == [None, None]


def test_a_key_that_the_skill_gives_is_kept(sandbox, site):
    sandbox(lambda _, ctx: ctx.http.post(site.url(), headers={"idempotency-key": "k"}).text).run()
    assert keys(site) == ["k"]


def test_a_write_follows_no_redirect(sandbox, site):
    site.serve("/old", status=307, Location="/")
    error = failure(sandbox(lambda post, _: post("/old")))
    assert (error.code, error.applied, len(site.requests)) == ("HTTP_MOVED", False, 1)
