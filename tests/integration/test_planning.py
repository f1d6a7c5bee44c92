"""Recall, with the real encoder."""

import json
from datetime import date
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from benchmarks import routing
from skillrail.cli.commands import plan as plan_commands
from skillrail.planning.cases import Case, read_cases
from skillrail.planning.draft import Declined, IncompletePlan
from skillrail.planning.evaluate import evaluate
from skillrail.planning.planner import Planner
from skillrail.planning.retrieval.encoder import Encoder
from skillrail.planning.routes import RouteFiles
from skillrail.settings import BUNDLED
from tests.planning_kit import ask, built_in_catalog, own_catalog, takes, write_skill

WEATHER = {
    "output_schema": takes(forecast="string"),
    "description": "Gives the weather forecast for a city.",
    "examples": ["Will it rain tomorrow?", "What's the weather in Paris?", "How hot is it today?"],
}


@pytest.fixture(scope="module")
def built_in():
    return Planner(built_in_catalog())


@pytest.fixture
def shop(tmp_path):
    write_skill(tmp_path, "weather", **WEATHER)
    write_skill(
        tmp_path,
        "draw_chart",
        "Draws a bar chart of sales figures.",
        examples=["Plot the sales", "Draw a chart of the figures", "Make a bar graph"],
        input_schema=takes("figures", figures="array"),
    )
    load = {"idempotent": True, "internal": True, "output_schema": takes(figures="array")}
    write_skill(tmp_path, "load_figures", "Loads the sales figures.", **load)
    return tmp_path


def command(*arguments):
    app = typer.Typer()
    app.command()(plan_commands.plan)
    app.command("eval")(plan_commands.evaluate)
    return CliRunner().invoke(app, arguments)


@pytest.mark.parametrize("name", ["tuning", "held_out"])
def test_the_golden_sets(built_in, name):
    report = routing.measure(built_in, routing.GOLDEN / f"{name}.jsonl")
    assert report["selection_accuracy"] >= 0.9, report["misses"]


def test_no_held_out_request_is_an_example():
    hints = RouteFiles([BUNDLED / "config/route_examples.yaml"]).read().hints
    taught = {text.lower() for hint in hints for text in (*hint.examples, *hint.not_for)}
    held_out = {case.request.lower() for case in read_cases(routing.GOLDEN / "held_out.jsonl")}
    assert not taught & held_out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "top1", "recall"),
    [("metatool", 0.77, 0.92), ("clinc150", 0.9, 0.99), ("crosswoz", 0.88, 0.99)],
)
def test_the_reference_sets(reference_data, tmp_path, name, top1, recall):
    folder = reference_data(f"routing/{name}")
    planner = routing.planner_for(json.loads((folder / "skills.json").read_bytes()), tmp_path)
    report = routing.measure(planner, folder / "dev.jsonl")
    assert report["top1"] >= top1
    assert report["recall_at_5"] >= recall
    if name == "clinc150":
        assert min(report["decline_precision"], report["decline_recall"]) >= 0.65


@pytest.mark.parametrize(
    ("request_", "skills", "channel"),
    [
        ("what did we agree on this call?", ["meeting_minutes"], None),
        ("Transcribe it, then write the minutes and post them to ops", ["meeting_minutes"], "ops"),
        ("整理会议纪要，然后发邮件给 a@b.cn", ["meeting_minutes", "email_sender"], None),
        ("Summarize the meeting, but don't post it to the team", ["meeting_minutes"], None),
        ("Email the minutes of this call to a@b.co", ["meeting_minutes", "email_sender"], None),
        ("Email the tickets from this call to a@b.co", ["email_sender"], None),
        ("File a bug: the minutes of calls are empty", ["create_ticket"], None),
        ("Who spoke when?", ["asr_transcribe", "diarize_speakers"], None),
    ],
)
def test_requests_about_a_recording(built_in, request_, skills, channel):
    plan = built_in.plan(ask(request_, "call.m4a"))
    assert (plan.layer, plan.skills, plan.inputs.get("channel")) == ("recall", skills, channel)


@pytest.mark.parametrize(
    "request_",
    [
        "Write the minutes, then order a pizza",
        "Don't send an email to bo@x.org",
        "Did you file a ticket about the login bug?",
        "🙂",
    ],
)
def test_declining_names_the_nearest_skills(built_in, request_):
    with pytest.raises(Declined, match=r"The nearest: \w+") as declined:
        built_in.plan(ask(request_, "call.m4a"))
    assert declined.value.code == "NO_MATCHING_SKILL"


def test_a_users_skill_takes_what_the_built_in_skills_decline(tmp_path):
    catalog = built_in_catalog(tmp_path)
    planner = Planner(catalog)
    with pytest.raises(Declined):
        planner.plan(ask("what's the weather this week"))
    write_skill(tmp_path, "weather", **WEATHER)
    catalog.refresh()
    assert planner.plan(ask("what's the weather this week")).skills == ["weather"]


def test_a_catalogue_of_one_still_declines(tmp_path):
    write_skill(tmp_path, "weather", **WEATHER)
    planner = Planner(own_catalog(tmp_path))
    assert planner.plan(ask("明天会下雨吗")).skills == ["weather"]
    with pytest.raises(Declined):
        planner.plan(ask("Transfer 50 dollars to my savings account"))


def test_twins_are_not_guessed_between(tmp_path):
    write_skill(tmp_path, "weather_a", **WEATHER)
    write_skill(tmp_path, "weather_b", **WEATHER)
    with pytest.raises(Declined, match="equally"):
        Planner(own_catalog(tmp_path)).plan(ask("Will it snow in Oslo?"))


def test_not_for_counts_against_a_skill(tmp_path):
    request = ask("what was the weather like last year")
    write_skill(tmp_path, "weather", **WEATHER)
    assert Planner(own_catalog(tmp_path)).plan(request).skills == ["weather"]
    write_skill(tmp_path, "weather", **WEATHER, not_for=["What was the weather last year?"])
    with pytest.raises(Declined):
        Planner(own_catalog(tmp_path)).plan(request)


def test_a_producer_is_added_only_while_it_is_the_only_one(shop):
    request = ask("Get the forecast for Rome, then plot the sales")
    assert Planner(own_catalog(shop)).plan(request).skills == [
        "weather",
        "load_figures",
        "draw_chart",
    ]
    write_skill(shop, "guess", idempotent=True, internal=True, output_schema=takes(figures="array"))
    with pytest.raises(IncompletePlan, match="the input figures"):
        Planner(own_catalog(shop)).plan(request)


def test_a_producer_with_side_effects_is_never_added(shop):
    write_skill(shop, "load_figures", internal=True, output_schema=takes(figures="array"))
    with pytest.raises(IncompletePlan, match="the input figures"):
        Planner(own_catalog(shop)).plan(ask("plot the sales"))


def test_only_new_texts_are_encoded(shop, monkeypatch):
    Planner(own_catalog(shop)).plan(ask("Will it snow?"))
    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda e, t, p: seen.extend(t) or encode(e, t, p))
    write_skill(shop, "weather", **WEATHER, when_to_use="Someone asks about the sky.")
    Planner(own_catalog(shop)).plan(ask("Will it snow?"))
    assert seen == ["Someone asks about the sky.", "Will it snow?"]


def test_eval_counts_each_measure(shop):
    cases = [
        Case(request="Will it snow?", expect=["weather"], output_schema=takes("degrees")),
        Case(request="Is it sunny in Rome?", expect=["weather"], output_schema=takes("wind")),
        Case(request="Will it rain tomorrow?", expect=["draw_chart"]),
        Case(request="Sing me a lullaby", expect=[]),
        Case(request="How hot is it today?", expect=[]),
    ]
    ran = []

    def execute(request, inputs):
        ran.append(request)
        return "succeeded", {"degrees": 3}

    report = evaluate(cases, Planner(own_catalog(shop)), date.today(), execute, lambda *_: None)
    assert {name: round(x, 2) for name, x in report.items() if isinstance(x, float)} == {
        "selection_accuracy": 0.6,
        "top1": 0.67,
        "recall_at_5": 1,
        "decline_precision": 1,
        "input_accuracy": 1,
        "confirm_accuracy": 1,
        "decline_recall": 0.5,
        "execution_success": 0.67,
        "schema_conformance": 0.5,
    }
    assert ran == ["Will it snow?", "Is it sunny in Rome?"]
    assert report["confusions"][0] == {"expect": ["draw_chart"], "chosen": ["weather"], "count": 1}


def test_plan_shows_the_chain_beside_the_flag_to_add():
    result = command("plan", "Write the minutes", "--json")
    shown = json.loads(result.stdout)
    assert (result.exit_code, shown["skills"]) == (2, ["meeting_minutes"])
    assert "-f PATH" in shown["error"]["message"]


def test_plan_shows_its_layer_scores_and_sources():
    result = command("plan", "what did we decide yesterday?", "-f", str(Path(__file__)))
    assert result.exit_code == 0
    for part in ("Layer: recall", "SCORE", "the request: “yesterday”"):
        assert part in result.stdout


def test_eval_names_the_line_of_a_bad_case(tmp_path):
    (tmp_path / "cases.jsonl").write_text('{"request": "a", "expect": []}\n\n{"request": "b"}')
    result = command("eval", str(tmp_path / "cases.jsonl"), "--json")
    assert result.exit_code == 2
    assert "line 3: expect" in json.loads(result.stdout)["error"]["message"]
