"""What people do to runs that stopped: retry, resolve, discard, approve."""

import shlex

import pytest

from skillrail import Refusal

POST = """
from skillrail import SkillError, TransientError

def run(params, ctx):
    ctx.log.info("called", key=ctx.idempotency_key)
    how = params.get("how", "well")
    if how == "silent" and ctx.attempt == 1:
        raise TransientError("No answer.")
    if how == "refused":
        raise SkillError("Refused.")
    return {"id": how}
"""
ID = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
HOW = {"type": "object", "properties": {"how": {"type": "string"}}}


@pytest.fixture(scope="module")
def cluster(shared_cluster):
    add = shared_cluster.add_skill
    add("post", POST, input_schema=HOW, output_schema=ID)
    add("keyed", POST, input_schema=HOW, output_schema=ID, idempotent="keyed", max_retries=0)
    add("echo", "def run(params): return params", idempotent=True)
    add("reviewed", main_workflow=[{"use": "echo"}, {"use": "post", "approval": "$input.review"}])
    each = {"use": "post", "for_each": "$input.hows", "with": {"how": "$item"}, "max_parallel": 2}
    add("each", main_workflow=[each | {"approval": "$input.review"}, {"use": "echo"}])
    return shared_cluster


def finish(cluster, *skills, **inputs):
    return cluster.client.submit(skills=skills, inputs=inputs).wait(60)


def keys(cluster, run):
    """The idempotency key of each call so far."""
    return [line["key"] for line in cluster.client.logs(run.id) if line["event"] == "log"]


def attempts(run):
    return [step["attempts"] for step in run.steps]


def refusal(action, *args, **kwargs):
    with pytest.raises(Refusal) as refused:
        action(*args, **kwargs)
    return refused.value.code


def test_a_retry_resumes_with_edited_input(cluster):
    run = finish(cluster, "echo", "post", how="refused")
    assert refusal(cluster.client.retry, run.id, inputs={"how": 5}) == "INVALID_INPUT"
    run = cluster.client.retry(run.id, inputs={"how": "mended"}).wait(60)
    assert (run.output, attempts(run)) == ({"id": "mended"}, [2, 2])
    assert refusal(cluster.client.retry, run.id) == "WRONG_STATE"


def test_the_key_changes_only_with_an_edit_or_a_deliberate_repeat(cluster):
    run = finish(cluster, "keyed", how="silent")
    assert cluster.client.dead_letters(run_id=run.id)[0]["reason"] == "retries_exhausted"
    cluster.client.retry(run.id).wait(60)
    cluster.client.retry(run.id, from_step="keyed").wait(60)
    first, retried, repeated = keys(cluster, run)
    assert first == retried != repeated

    run = finish(cluster, "keyed", how="silent")
    cluster.client.retry(run.id, inputs={"how": "edited"}).wait(60)
    assert len(set(keys(cluster, run))) == 2


def test_every_way_to_repeat_an_unknown_outcome_needs_force(cluster):
    run = finish(cluster, "echo", "post", how="silent")
    for command in (
        ["retry"],
        ["retry", "--from", "echo"],
        ["retry", "--upgrade"],
        ["dlq", "retry"],
    ):
        assert cluster.cli_json(*command, run.id, exit_code=2)["error"]["code"] == "FORCE_REQUIRED"
    assert cluster.cli("dlq", "retry", "--all").returncode == 2
    assert cluster.cli_json("dlq", "discard", run.id)["state"] == "cancelled"
    assert not cluster.client.dead_letters(run_id=run.id)
    assert refusal(cluster.client.retry, run.id) == "FORCE_REQUIRED"

    run = cluster.client.retry(run.id, force=True, inputs={"how": "refused"}).wait(60)
    assert run.state == "failed"  # that attempt did nothing, but the first still may have
    assert refusal(cluster.client.retry, run.id) == "FORCE_REQUIRED"


def test_going_back_over_a_side_effect_needs_force(cluster):
    run = finish(cluster, "echo", "post", "echo")
    assert attempts(cluster.client.retry(run.id, from_step="echo_2").wait(60)) == [1, 1, 2]
    assert refusal(cluster.client.retry, run.id, from_step="echo") == "FORCE_REQUIRED"
    assert attempts(cluster.client.retry(run.id, from_step="echo", force=True).wait(60)) == [
        2,
        2,
        3,
    ]


def test_an_upgrade_that_renames_a_finished_side_effect_needs_force(cluster):
    steps = [{"use": "post", "with": {"how": "well"}}, {"use": "keyed"}]
    cluster.add_skill("renamed", main_workflow=steps)
    run = finish(cluster, "renamed", how="refused")
    cluster.add_skill("renamed", main_workflow=[steps[0] | {"id": "announce"}, steps[1]])
    assert refusal(cluster.client.retry, run.id, upgrade=True) == "FORCE_REQUIRED"


def test_a_dead_letter_shows_the_commands_that_settle_it(cluster):
    run = finish(cluster, "post", "echo", how="silent")
    [letter] = cluster.cli_json("dlq", "list", run.id)
    assert (letter["step"], letter["input"], letter["attempts"]) == ("post", {"how": "silent"}, 1)
    assert letter["error"]["message"] == "No answer."
    assert letter["commands"]["retry"] in cluster.cli("dlq", "list").stdout
    assert refusal(cluster.client.resolve, run.id, {"id": 7}) == "INVALID_OUTPUT"

    resolve = shlex.split(letter["commands"]["resolve"].replace("...", "T-7"))
    assert cluster.cli(*resolve[1:]).returncode == 0
    run.wait(60)
    assert (run.output["id"], attempts(run), run.steps[0]["meta"]["resolved"]) == (
        "T-7",
        [1, 1],
        True,
    )


def test_checkpoints_are_not_repeated_and_an_open_one_is_an_unknown_outcome(cluster):
    code = """
        from skillrail import TransientError

        def run(params, ctx):
            def send(part):
                ctx.log.info("sending", key=part)
                if (part, ctx.attempt) == ("b", 1):
                    raise TransientError("Throttled.", applied=False, retry_after=0)
                if (part, ctx.attempt) == ("c", 2):
                    raise OSError("reset")
                return part
            try:
                return {"sent": [ctx.checkpoint(part, lambda: send(part)) for part in "abc"]}
            except OSError:
                raise TransientError("Wrongly sure.", applied=False)
    """
    cluster.add_skill("parts", code)
    run = finish(cluster, "parts")
    [letter] = cluster.client.dead_letters(run_id=run.id, reason="outcome_unknown")
    assert letter["checkpoints"] == {"a": "done", "b": "done", "c": "started"}
    assert cluster.client.retry(run.id, force=True).wait(60).output == {"sent": ["a", "b", "c"]}
    assert keys(cluster, run) == ["a", "b", "b", "c", "c"]


def test_an_edit_that_would_redo_checkpoints_needs_force(cluster):
    code = """
        from skillrail import SkillError
        def run(params, ctx):
            ctx.checkpoint("first part", lambda: ctx.log.info("sent", key="part"))
            raise SkillError("The second part is too long.")
    """
    cluster.add_skill("halfway", code)
    run = finish(cluster, "halfway", text="a")
    cluster.client.retry(run.id).wait(60)
    assert keys(cluster, run) == ["part"]
    assert refusal(cluster.client.retry, run.id, inputs={"text": "b"}) == "FORCE_REQUIRED"


def test_an_approval_is_for_the_input_that_was_seen_or_corrected(cluster):
    run = finish(cluster, "reviewed", review=True, how="draft")
    assert (run.state, run.steps[1]["input"]["how"], attempts(run)) == ("waiting", "draft", [1, 0])
    assert cluster.cli("status", run.id, "--wait").returncode == 3
    assert refusal(cluster.client.approve, run.id, inputs={"who": "x"}) == "INVALID_INPUT"
    cluster.cli_json("approve", run.id, "-i", "how=refused")
    assert run.wait(60).state == "failed"
    assert cluster.client.retry(run.id).wait(60).state == "failed"  # still approved
    assert cluster.client.retry(run.id, inputs={"how": "other"}).wait(60).state == "waiting"
    assert cluster.client.approve(run.id).wait(60).output == {"id": "other"}


def test_a_rejected_run_is_cancelled_and_posts_nothing(cluster):
    run = finish(cluster, "reviewed", review=True)
    assert cluster.cli_json("reject", run.id)["state"] == "cancelled"
    assert refusal(cluster.client.approve, run.id) == "WRONG_STATE"
    assert keys(cluster, run) == []


def test_a_fan_out_yields_its_items_in_order_and_an_empty_one_succeeds(cluster):
    hows = [str(n) for n in range(30)]
    assert finish(cluster, "each", hows=hows).output["items"] == [{"id": how} for how in hows]
    assert finish(cluster, "each", hows=[]).output["items"] == []


def test_siblings_finish_and_only_the_failed_items_go_again(cluster):
    run = finish(cluster, "each", hows=["silent", "a", "refused", "silent", "b"])
    states = ["dead_lettered", "succeeded", "failed", "dead_lettered", "succeeded"]
    assert (run.state, [step["state"] for step in run.steps[1:6]]) == ("dead_lettered", states)
    assert len(set(keys(cluster, run))) == 5
    assert refusal(cluster.client.resolve, run.id, {"id": "x"}) == "WRONG_STATE"  # which one?

    cluster.client.resolve(run.id, {"id": "found"}, step="post[0]")
    assert cluster.client.retry(run.id, step="post[3]", force=True).wait(60).state == "failed"
    run = cluster.client.retry(run.id, inputs={"how": "mended"}).wait(60)
    assert [item["id"] for item in run.output["items"]] == ["found", "a", "mended", "silent", "b"]
    assert attempts(run)[1:6] == [1, 1, 2, 2, 1]


def test_a_changed_list_needs_force_once_items_have_applied(cluster):
    run = finish(cluster, "each", hows=["a", "refused"])
    assert refusal(cluster.client.retry, run.id, inputs={"hows": ["b", "c"]}) == "FORCE_REQUIRED"
    run = cluster.client.retry(run.id, inputs={"hows": ["b"]}, force=True).wait(60)
    assert run.output["items"] == [{"id": "b"}]


def test_the_items_of_a_fan_out_can_be_corrected_at_approval(cluster):
    run = finish(cluster, "each", hows=["a", "b"], review=True)
    assert [item["how"] for item in run.steps[0]["input"]["items"]] == ["a", "b"]
    cluster.cli_json("approve", run.id, "-i", 'items=[{"how": "only"}]')
    assert run.wait(60).output["items"] == [{"id": "only"}]


def test_a_corrected_list_keeps_the_items_that_did_not_change(cluster):
    each = {"use": "keyed", "for_each": "$input.hows", "with": {"how": "$item"}}
    cluster.add_skill("each_keyed", main_workflow=[each])
    run = finish(cluster, "each_keyed", hows=["a", "b", "refused"])
    shifted = {"hows": ["b", "c"]}
    assert refusal(cluster.client.retry, run.id, inputs=shifted) == "FORCE_REQUIRED"
    run = cluster.client.retry(run.id, inputs={"hows": ["a", "b", "c", "d"]}).wait(60)
    assert [item["id"] for item in run.output["items"]] == ["a", "b", "c", "d"]
    assert attempts(run)[1:] == [1, 1, 2, 1]


def test_one_item_is_not_named_where_all_would_go_again(cluster):
    run = finish(cluster, "each", hows=["silent", "silent"])
    one = {"step": "post[1]", "force": True}
    assert refusal(cluster.client.retry, run.id, upgrade=True, **one) == "WRONG_STATE"
    cluster.client.discard(run.id)
    assert refusal(cluster.client.retry, run.id, **one) == "WRONG_STATE"


def test_a_stray_edit_does_not_change_the_key(cluster):
    run = finish(cluster, "keyed", how="silent")
    assert refusal(cluster.client.retry, run.id, inputs={"howw": "x"}) == "INVALID_INPUT"
    assert refusal(cluster.client.retry, run.id, inputs={"other": "x"}) == "FORCE_REQUIRED"


@pytest.mark.parametrize(
    "change",
    [
        {"idempotent": False},
        {"input_schema": {"properties": {"how": {}, "priority": {"default": "low"}}}},
    ],
)
def test_an_upgrade_that_could_double_a_keyed_effect_needs_force(cluster, change):
    name, contract = f"changed_{min(change)}", {"idempotent": "keyed", "max_retries": 0}
    cluster.add_skill(name, POST, **contract)
    run = finish(cluster, name, how="silent")
    cluster.add_skill(name, POST, version="1.1.0", **contract | change)
    assert refusal(cluster.client.retry, run.id, upgrade=True) == "FORCE_REQUIRED"
    assert cluster.client.retry(run.id, upgrade=True, force=True).wait(60).state == "succeeded"


def test_an_upgrade_that_hands_a_finished_steps_id_to_another_is_refused(cluster):
    first, second, last = ({"use": "post", "with": {"how": how}} for how in ("a", "b", "refused"))
    cluster.add_skill("shifted", main_workflow=[first, last])
    run = finish(cluster, "shifted")
    cluster.add_skill("shifted", main_workflow=[second, first, last])
    assert refusal(cluster.client.retry, run.id, upgrade=True, force=True) == "INVALID_INPUT"


def test_no_fallback_repeats_a_finished_checkpoint(cluster):
    code = """
        from skillrail import DataError
        def run(params, ctx):
            ctx.checkpoint("first part", lambda: "sent")
            raise DataError("The second part is damaged.")
    """
    cluster.add_skill("partly", code, fallback=[{"when": "data", "then": "echo"}])
    run = finish(cluster, "partly")
    assert (run.state, attempts(run)) == ("failed", [1])
