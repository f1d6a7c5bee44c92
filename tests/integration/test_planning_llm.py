"""The language model's layer, against a scripted server."""

import json

import pytest

from skillrail.engine.flow import advance
from skillrail.planning.draft import Declined, IncompletePlan
from skillrail.planning.planner import Planner
from tests.cluster import share_vectors
from tests.planning_kit import ask, built_in_catalog, own_catalog, takes, write_skill
from tests.scripted_llm import ScriptedLlm, refusal

SOLD_OUT = {"code": "SOLD_OUT", "message": "No seat is left.", "suggestion": "Try another day."}
FINISHED = {"find_city": {"city": "Oslo"}}
BOOK_SEAT = """
from skillrail import SkillError
def run(params):
    if params["day"] < 3:
        raise SkillError("No seat is left.", code="SOLD_OUT")
    return {"seat": f"{params['city']} {params['day']}"}
"""
TRIP = ask("Find the city and book a seat there")


def step(skill, **parameters):
    return {"skill": skill, "parameters": parameters}


@pytest.fixture
def travel(tmp_path):
    write_skill(tmp_path, "find_city", "Finds a city.", output_schema=takes("city", city="string"))
    seat = takes("city", "day", city="string", day="integer", note="string")
    write_skill(tmp_path, "book_seat", "Books a seat on a train.", input_schema=seat)
    write_skill(tmp_path, "by_road", "Goes by road.", main_workflow=[{"use": "find_city"}])
    return lambda server: Planner(own_catalog(tmp_path, llm=server.settings()))


def test_the_model_sees_only_the_candidates_and_never_their_bodies():
    with ScriptedLlm([step("weekly_report", team="data")]) as server:
        catalog = built_in_catalog(llm=server.settings())
        plan = Planner(catalog).plan(ask("hours of the data folks"))
    assert (plan.layer, plan.skills, plan.inputs) == ("llm", ["weekly_report"], {"team": "data"})
    prompt = server.requests[0]["messages"][1]["content"]
    shown = [card["name"] for card in json.loads(prompt)["skills"]]
    assert shown == [candidate.skill for candidate in plan.candidates]
    assert len(shown) == 8
    assert catalog.skills["weekly_report"].body[-40:] not in prompt
    assert "127.0.0.1" not in prompt


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        (step("teleport"), "teleport is not one of the skills"),
        (step("book_seat", city="Oslo", day="soon"), "day"),
        (step("book_seat", city="Oslo", day=1, wagon=2), "no parameter wagon"),
        (step("book_seat", city="$steps.nowhere.city", day=1), "leads nowhere"),
        (step("book_seat", city={"name": "a", "size": 1, "sha256": "", "uri": "/"}), "a file"),
    ],
)
def test_a_bad_reply_goes_back_once_with_the_error(travel, bad, complaint):
    with ScriptedLlm([bad], {"steps": [step("book_seat", city="Oslo", day=2)]}) as server:
        plan = travel(server).plan(TRIP)
    assert plan.inputs == {"city": "Oslo", "day": 2}
    assert complaint in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("reply", [refusal(503), [step("teleport")]])
def test_a_model_that_is_down_or_stays_wrong_is_done_without(travel, reply):
    with ScriptedLlm(reply) as server:
        plan = travel(server).plan(ask("Find a city"))
    assert (plan.layer, plan.skills) == ("recall", ["find_city"])
    assert "without the language model" in plan.warnings[0]


def test_the_model_may_decline_or_lack_an_input(travel):
    with ScriptedLlm([]) as server, pytest.raises(Declined):
        travel(server).plan(TRIP)
    lacking = ScriptedLlm([step("book_seat", city="Oslo")])
    with lacking as server, pytest.raises(IncompletePlan, match="the input day"):
        travel(server).plan(TRIP)


def test_each_step_gets_its_own_parameters_and_the_requests_words_stay_text(travel):
    reply = [
        step("book_seat", city="A", day=1, note="$input.day"),
        step("book_seat", city="B", day=1),
    ]
    with ScriptedLlm(reply) as server:
        plan = travel(server).plan(ask("Book A, noting $input.day, and B"))
    first, second = (
        advance(plan, {}).ready[0].params(),
        advance(plan, {"book_seat": {}}).ready[0].params(),
    )
    assert (first["city"], first["note"]) == ("A", "$input.day")
    assert (second["city"], second.get("note")) == ("B", None)


@pytest.mark.parametrize(
    ("request_", "reply", "confirm"),
    [
        ("Write the minutes and post them to team", {"channel": "team"}, False),
        ("Write the minutes and post them to team tomorrow", {"channel": "team"}, True),
        ("Write the minutes for team and ops", {"channel": "ops"}, True),
        ("Recap this meeting", {"channel": "team"}, True),
        ("Write the minutes of the team meeting", {"channel": "team"}, True),
    ],
)
def test_a_models_effect_waits_unless_the_request_asks_for_it(request_, reply, confirm):
    with ScriptedLlm([step("meeting_minutes", **reply)]) as server:
        plan = Planner(built_in_catalog(llm=server.settings())).plan(ask(request_, "call.txt"))
    assert (plan.layer, plan.confirm) == ("llm", confirm)


def test_a_model_that_drops_a_period_is_told_so():
    march = {"start": "2026-03-01", "end": "2026-03-31"}
    replies = (
        [step("table_report", group_by="region")],
        [step("table_report", group_by="region", **march)],
    )
    with ScriptedLlm(*replies) as server:
        planner = Planner(built_in_catalog(llm=server.settings()))
        plan = planner.plan(ask("Total by region for March 2026", "sales.csv"))
    assert "March 2026" in server.requests[1]["messages"][-1]["content"]
    assert (plan.inputs["start"], plan.unused) == ("2026-03-01", [])


def test_a_replan_with_another_effect_waits(travel):
    with ScriptedLlm(
        [step("book_seat", city="Oslo", day=1)], [step("book_seat", city="Oslo", day=2)]
    ) as server:
        planner, asked = travel(server), ask("Book a seat to Oslo on day 1")
        first = planner.plan(asked)
        second = planner.replan(asked, first, {}, "book_seat", SOLD_OUT)
    assert (first.confirm, second.confirm) == (False, True)


def test_a_replan_keeps_what_finished_and_replaces_the_rest(travel):
    first = [step("find_city"), step("book_seat", day=1)]
    with ScriptedLlm(first, [step("book_seat", day=2)]) as server:
        planner = travel(server)
        plan = planner.replan(TRIP, planner.plan(TRIP), FINISHED, "book_seat", SOLD_OUT)
    assert [node.id for node in plan.root.steps()] == ["find_city", "book_seat_2"]
    params = advance(plan, FINISHED).ready[0].params()
    assert (params["city"], params["day"]) == ("Oslo", 2)
    assert json.loads(server.requests[1]["messages"][1]["content"])["failed"]["error"] == SOLD_OUT


@pytest.mark.parametrize(
    "again", [[step("find_city")], [step("by_road")], [step("book_seat", day=1)], []]
)
def test_a_replan_repeats_neither_a_finished_step_nor_the_failure(travel, again):
    with ScriptedLlm([step("find_city"), step("book_seat", day=1)], again) as server:
        planner = travel(server)
        plan = planner.plan(TRIP)
        with pytest.raises(Declined, match="no other way"):
            planner.replan(TRIP, plan, FINISHED, "book_seat", SOLD_OUT)


def test_a_worker_plans_again_once_and_repeats_no_finished_step(cluster):
    # The other tests' vectors spare this worker its first, slow, reading of the examples.
    share_vectors(cluster.folder / "home")
    cluster.add_skill("find_city", "def run(): return {'city': 'Oslo'}")
    cluster.add_skill("book_seat", BOOK_SEAT, input_schema=takes(city="string", day="integer"))
    cluster.configure(lease_seconds=15)
    first = [step("find_city"), step("book_seat", day=1)]
    script = first, [step("book_seat", day=3)], first, [step("book_seat", day=2)]
    with ScriptedLlm(*script) as server:
        cluster.start_worker("-c", "1", **server.env)
        mended = cluster.client.submit(TRIP.request, confirmed=True).wait(timeout=300)
        failed_twice = cluster.client.submit(TRIP.request, confirmed=True).wait(timeout=300)
    assert mended.output == {"seat": "Oslo 3"}
    assert [(s["id"], s["state"], s["attempts"]) for s in mended.steps] == [
        ("find_city", "succeeded", 1),
        ("book_seat", "failed", 1),
        ("book_seat_2", "succeeded", 1),
    ]
    assert (failed_twice.error["code"], len(server.requests)) == ("SOLD_OUT", 4)
