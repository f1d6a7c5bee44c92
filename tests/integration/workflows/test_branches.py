"""Branches and items on a real worker."""

from tests.cluster import until
from tests.flows import act, states, undo


def test_a_join_starts_once_and_reads_by_listed_order(flows, receiver):
    receiver.close_gate("a")
    branches = [act(name, needs=[]) for name in "abcdefgh"]
    run = flows.start(act("join", needs=list("abcdefgh")), *branches, output="$steps.join")
    until(lambda: receiver.effects["h"])
    receiver.open_gates()
    assert run.wait(60).output == {"last": "join", "saw": "h"}
    assert set(receiver.requests.values()) == {1}


def test_other_branches_finish_and_a_retry_repeats_only_what_failed(flows):
    run = flows.start(
        act("a", given={"fails": 1}), act("b", needs=[]), act("c"), act("d", needs=["a", "c"])
    )
    assert states(run.wait(60)) == {
        "a": "failed",
        "b": "succeeded",
        "c": "succeeded",
        "d": "pending",
    }
    assert flows.client.retry(run.id).wait(60).state == "succeeded"
    assert flows.client.retry(run.id, from_step="c", force=True).wait(60).state == "succeeded"
    assert flows.effects == {"a": 1, "b": 1, "c": 2, "d": 2}


def test_a_retry_of_one_branch_leaves_another_asleep(flows):
    run = flows.start(act("a", given={"busy": True}, max_retries=0), {"sleep": "1h", "needs": []})
    [before] = flows.record(flows.reach(run, "dead_lettered")).sleepers
    flows.client.retry(run.id, inputs={"busy": False})
    assert flows.record(flows.reach(run, "sleeping")).sleepers == [before]
    assert flows.client.cancel(run.id).state == "cancelled"


def test_each_item_goes_through_a_workflow_and_only_the_failed_one_is_undone(flows):
    inner = flows.define(
        act("hold", undo=undo("hold")),
        {"sleep": 0.05},
        act("post", given={"fails": 1, "fails_at": 2}),
        on_failure="undo",
    )
    each = {"id": "each", "use": inner, "for_each": [1, 2, 3], "with": {"n": "$item"}}
    run = flows.start(each, act("end"), output={"all": "$steps.each.items"}).wait(60)
    assert (run.state, run.error["message"]) == ("failed", "post2 is refused.")
    shown = states(run)
    assert (shown["each[0]/hold"], shown["each[1]/hold"]) == ("succeeded", "undone")
    run = flows.client.retry(run.id).wait(60)
    assert [item["last"] for item in run.output["all"]] == ["post1", "post2", "post3"]
    once = ["hold1", "hold3", "undo hold2", "post1", "post2", "post3", "end"]
    assert flows.effects == dict.fromkeys(once, 1) | {"hold2": 2}


def test_the_steps_of_items_are_approved_and_corrected_one_by_one(flows):
    inner = flows.define(act("a", approval=True), act("b", given={"fails": 9, "fails_at": 2}))
    each = {"id": "each", "use": inner, "for_each": [1, 2], "with": {"n": "$item"}}
    run = flows.start(each).wait(60)
    assert flows.client.approve(run.id, step="each[1]/a").wait(60).state == "waiting"
    flows.client.retry(run.id, step="each[1]/b", inputs={"fails": 0}).wait(60)
    assert flows.client.approve(run.id).wait(60).state == "succeeded"
    assert flows.receiver.requests == dict.fromkeys(["a1", "a2", "b1", "b2"], 1)
