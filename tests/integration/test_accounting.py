"""A request sets off only what it says: each word is used, waited on, or refused."""

from datetime import UTC, datetime

import pytest

from benchmarks import requests
from skillrail.planning.cases import Case
from skillrail.planning.draft import IncompletePlan
from skillrail.planning.evaluate import evaluate
from skillrail.planning.planner import Planner
from tests.planning_kit import ask, built_in_catalog, own_catalog, takes, write_skill

MEETING, SALES, LOG, PDF = "call.txt", "sales.csv", "log.csv", "paper.pdf"
BY_REGION = {"group_by": "region", "sum": "sales"}
FEBRUARY = {"start": "2026-02-01", "end": "2026-02-28"}


@pytest.fixture(scope="module")
def built_in():
    return Planner(built_in_catalog(timezone="Europe/Berlin"))


@pytest.fixture
def own(tmp_path):
    restart = ["Restart the staging server", "Reboot the server for Ana", "重启测试服务器"]
    write_skill(tmp_path, "restart_server", "Restarts the staging server.", examples=restart)
    stock = ["How many lamps are in stock?", "Check the stock of desks"]
    write_skill(tmp_path, "stock", "Says what is in stock.", examples=stock, idempotent=True)
    write_skill(tmp_path, "refund", "Refunds an order.", input_schema=takes(order="string"))
    rules = tmp_path / "routes.yaml"
    rules.write_text("rules:\n- {use: refund, patterns: 'refund order (?P<order>\\d+).*'}")
    return Planner(own_catalog(tmp_path, planning={"routes": [rules]}))


@pytest.mark.parametrize(
    ("request_", "file", "inputs"),
    [
        ("Could you do the minutes and drop them in ops? Thanks!", MEETING, {"channel": "ops"}),
        ("Post the minutes to team and ops", MEETING, {"channel": ["team", "ops"]}),
        ("Send the minutes to ana@example.com", MEETING, {"to": "ana@example.com"}),
        ("Open tickets for only Bo's and Li's action items", MEETING, {"only": ["Bo", "Li"]}),
        ("给每个行动项建工单，Li的除外", MEETING, {"exclude": "Li"}),
        (
            "Write the minutes, post them to ops and open tickets for the action items",
            MEETING,
            {"channel": "ops"},
        ),
        ("I'd like last month's sales by region", SALES, BY_REGION | FEBRUARY),
        ("Do the weekly report for Web and Data", LOG, {"only": ["Web", "Data"]}),
        ("统计各地区销售额", SALES, {"group_by": "地区", "sum": "销售额"}),
        ('Open a ticket for Bo titled "Fix it"', None, {"assignee": "Bo", "title": "Fix it"}),
        ("Open a ticket for Bo to fix the door", None, {"assignee": "Bo", "title": "fix the door"}),
        (
            "Do the minutes, file tickets for the to-dos and post the minutes to ops",
            MEETING,
            {"channel": "ops"},
        ),
        ("Give me the sales by region and post it to ops", SALES, BY_REGION | {"channel": "ops"}),
        ("Total sales.csv by region", SALES, {"group_by": "region"}),
        ("按 region 汇总销售额", SALES, {"group_by": "region", "sum": "销售额"}),
        ("Total last month's sales by region", SALES, BY_REGION | FEBRUARY),
        (
            "Average sales by region, without the desks",
            SALES,
            BY_REGION | {"aggregate": "mean", "exclude": "desks"},
        ),
        (
            "Total the sales by region, only orders over 2000",
            SALES,
            BY_REGION | {"where": "> 2000"},
        ),
        (
            "Count the orders by product line",
            SALES,
            {"aggregate": "count", "group_by": "product line"},
        ),
        (
            "Dedupe this and total the sales by region",
            SALES,
            BY_REGION | {"keep_duplicates": False},
        ),
        (
            "Make the weekly report for the Web team and send it to ops",
            LOG,
            {"team": "Web", "channel": "ops"},
        ),
        ("Write the weekly report without Dana", LOG, {"exclude": "Dana"}),
        ("Extract the text, skip page 1", PDF, {"page_range": "skip page 1"}),
        ("Tell ops the demo is at 3", None, {"channel": "ops", "text": "the demo is at 3"}),
        (
            'Post "Back tomorrow, if all goes well" to ops',
            None,
            {"channel": "ops", "text": "Back tomorrow, if all goes well"},
        ),
    ],
)
def test_a_request_that_is_all_used_goes_ahead(built_in, request_, file, inputs):
    plan = built_in.plan(ask(request_, file))
    assert plan.unused == []
    assert {name: value for name, value in plan.inputs.items() if name != "file"} == inputs


@pytest.mark.parametrize(
    ("request_", "file", "unused"),
    [
        ("Write the minutes and post them to team when Bo agrees", MEETING, "when Bo agrees"),
        ("Write the minutes and post them to team, blorp permitting", MEETING, "blorp permitting"),
        ("Write the minutes and post the decisions to team", MEETING, "decisions"),
        ("Email this to bo@example.com, or maybe not", MEETING, "or maybe not"),
        ("Create one ticket for all the action items", MEETING, "ticket"),
        ("Post the minutes to team?", MEETING, "Post"),
        ("Open a ticket for the first thing", MEETING, "ticket"),
        ("领导同意的话就把待办建成工单", MEETING, "领导同意的话"),
        ("给我的行动项建工单", MEETING, "我"),
        ("给 bo@example.com 发邮件说合同签好了，语气客气点", None, "语气客气点"),
        ("Tell ops lunch is here in Spanish", None, "in Spanish"),
        (
            "Do the minutes, file tickets for the to-dos and mail the minutes to a@b.co",
            MEETING,
            "minutes",
        ),
        ("Tell ops the demo is off and email bo@example.com too", None, "email"),
        ("会后把纪要发到 team", MEETING, "后"),
        ("行动项都建成工单，都给王芳", MEETING, "王芳"),
        ("Tell ops the build is green and team the bill is paid", None, "team"),
        ("Open a ticket to renew the licence and give it to Bo", None, "give it to Bo"),
        ("整理会议纪要，明天发到 team", MEETING, "明天"),
        ("Write the weekly report and post it to ops on Friday", LOG, "Friday"),
        ("Total the sales by region and post it to ops every Monday", SALES, "every Monday"),
        ("Open a ticket about the crash if it happens again", None, "if it happens again"),
        ('Post "Done" to ops' + " please" * 300 + " tomorrow", None, "please"),
    ],
)
def test_an_effect_waits_on_any_other_word(built_in, request_, file, unused):
    plan = built_in.plan(ask(request_, file))
    assert plan.confirm
    assert unused in " ".join(plan.unused)


@pytest.mark.parametrize(
    ("request_", "file", "named"),
    [
        ("Write the minutes, translate them and post them to team", MEETING, "translate"),
        ("Write the minutes and post them to team and Bo", MEETING, "Bo"),
        ("Write the minutes and send them to Bo", MEETING, "Bo"),
        ("Write the minutes as a haiku", MEETING, "haiku"),
        ("Total the sales by region, top 2 only", SALES, "top 2 only"),
        ("Total by region, I mean by product", SALES, "I mean"),
        ("Write the minutes, I'd like them in French", MEETING, "French"),
        ("Total the sales by region and average them by product", SALES, "product"),
        ("Write the weekly report, Eli is out", LOG, "Eli"),
        ("Total the lamps in the North and the desks in the South", SALES, "South"),
        ("Total the sales by region except desks in the South", SALES, "except"),
        ("Total the sales by region except desks in March", SALES, "except"),
        ("Total the sales by region for North or Lamp orders", SALES, "or"),
        ("Median sale by region", SALES, "Median"),
        ("Extract the text from the odd pages", PDF, "odd"),
    ],
)
def test_a_word_that_would_change_the_result_is_refused(built_in, request_, file, named):
    with pytest.raises(IncompletePlan, match=named) as refused:
        built_in.plan(ask(request_, file, confirmed=True))
    assert refused.value.code == "UNUSED_WORDS"


@pytest.mark.parametrize(
    ("request_", "file"),
    [
        ("Write the minutes but don't post them to team yet", MEETING),
        ("I missed the call, what did we agree?", MEETING),
        ("Total the sales by region for my boss, she needs it by Friday", SALES),
    ],
)
def test_loose_wording_does_not_stop_a_job_with_no_effect(built_in, request_, file):
    plan = built_in.plan(ask(request_, file))
    assert plan.unused and not plan.has_effect()


@pytest.mark.parametrize(
    ("request_", "unused"),
    [
        ("Please restart the staging server", []),
        ("帮我重启测试服务器", []),
        ("Restart the production server", ["production"]),
        ("Reboot the server for Ana", ["Ana"]),
        ("Restart the staging server tonight", ["tonight"]),
        ("Refund order 12", []),
        ("Refund order 12 once it comes back", ["once it comes back"]),
    ],
)
def test_a_users_skill_has_the_words_that_describe_it(own, request_, unused):
    plan = own.plan(ask(request_))
    assert (plan.unused, plan.confirm) == (unused, bool(unused))


def test_a_users_skill_with_no_effect_is_refused_only_for_what_changes_a_result(own):
    assert own.plan(ask("Check the stock of lamps, old chap")).unused == ["old chap"]
    with pytest.raises(IncompletePlan, match="last month"):
        own.plan(ask("Check the stock of lamps last month"))


POST = "Write the minutes and post them to team "
#: A Wednesday, at 14:00 in Berlin.
NOW = datetime(2026, 3, 11, 13, tzinfo=UTC)


@pytest.mark.parametrize(
    ("request_", "time"),
    [
        (POST + "tomorrow at 9", "03-12T09:00:00+01:00"),
        (POST + "in two hours", "03-11T16:00:00+01:00"),
        (POST + "in 1440 minutes", "03-12T14:00:00+01:00"),
        (POST + "in an hour and a half", "03-11T15:30:00+01:00"),
        (POST + "on Friday at 5pm", "03-13T17:00:00+01:00"),
        (POST + "at 9 tonight, please", "03-11T21:00:00+01:00"),
        (POST + "on 3 April at 10:30", "04-03T10:30:00+02:00"),
        ("Tomorrow at 9, post the minutes to team", "03-12T09:00:00+01:00"),
        ("Write the minutes now and mail them to a@b.co at noon tomorrow", "03-12T12:00:00+01:00"),
        ("Open tickets for the action items at 17:30", "03-11T17:30:00+01:00"),
        ("整理会议纪要，明天早上九点发到 team", "03-12T09:00:00+01:00"),
        ("明天下午三点半把会议纪要发到 team", "03-12T15:30:00+01:00"),
        ("整理会议纪要，半小时后发到 team", "03-11T14:30:00+01:00"),
    ],
)
def test_a_clear_time_is_read_and_confirmed(built_in, request_, time):
    plan = built_in.plan(ask(request_, MEETING, asked_at=NOW))
    assert (plan.unused, plan.confirm) == ([], True)
    assert plan.skills[0].startswith("meeting_")
    assert plan.send_at.time.isoformat() == f"2026-{time}"


@pytest.mark.parametrize(
    ("request_", "why"),
    [
        (POST + "at 9am", "has passed"),
        (POST + "tomorrow", "not one day and hour"),
        (POST + "in a few hours", "not one day and hour"),
        (POST + "on Fridays at 5pm", "not one day and hour"),
        (POST + "tomorrow at 5", "05:00 or Thu 2026-03-12 17:00"),
        (POST + "next Friday at 5pm", "03-13 17:00 or Fri 2026-03-20"),
        (POST + "on 29 March at 2:30am", "can mean"),  # the clocks leave that hour out
        (POST + "tomorrow at 9 or 10", "not be all"),
        (POST + "tomorrow at 9pm, London time", "not be all"),
        (POST + "now and to ops tomorrow at 9", "may not"),
        ("Post the minutes of the meeting today at 5pm to team", "may not say when"),
        ("Write the minutes tomorrow at 9 and post them to team", "may not say when"),
        ("Open tickets for the to-dos and post the minutes to ops tomorrow at 9", "only part"),
        ("整理明天九点的会议纪要发到 team", "may not say when"),
    ],
)
def test_an_unclear_time_waits_and_is_never_confirmed_beforehand(built_in, request_, why):
    plan = built_in.plan(ask(request_, MEETING, asked_at=NOW))
    assert plan.confirm and not plan.send_at and why in plan.warnings[-1]
    with pytest.raises(IncompletePlan, match=why) as refused:
        built_in.plan(ask(request_, MEETING, asked_at=NOW, confirmed=True))
    assert refused.value.code == "UNCLEAR_TIME"


@pytest.mark.parametrize(
    ("request_", "file"),
    [
        (POST + "every Friday at 5pm", MEETING),
        (POST + "for tomorrow's meeting", MEETING),
        (POST + "by 5pm", MEETING),
        ("Tell ops the build is green tomorrow at 9am", None),
        ('Open a ticket titled "Fix it" due tomorrow at 5pm', None),
    ],
)
def test_a_time_that_is_about_something_else_only_waits(built_in, request_, file):
    plan = built_in.plan(ask(request_, file, asked_at=NOW))
    assert plan.confirm and not plan.send_at


def test_a_statement_is_no_order(own):
    assert own.plan(ask("The staging server restarts")).confirm


@pytest.mark.parametrize(
    ("name", "request_", "day", "confirm"),
    [
        ("book_room", "book a room on Friday", "2026-03-13", False),
        ("send_invoice", "send yesterday's invoice", "2026-03-10", False),
        ("send_invoice", "send the invoice tomorrow", "2026-03-12", True),
    ],
)
def test_a_day_that_may_say_when_to_act_is_confirmed(tmp_path, name, request_, day, confirm):
    write_skill(tmp_path, name, input_schema=takes(day={"type": "string", "format": "date"}))
    plan = Planner(own_catalog(tmp_path)).plan(ask(request_, skills=[name]))
    assert (plan.inputs, plan.confirm) == ({"day": day}, confirm)


def test_a_named_skill_with_no_request_never_waits(own):
    assert not own.plan(ask(skills=["restart_server"])).confirm


def test_eval_checks_inputs_and_confirmation(own):
    cases = [
        Case(
            request="Refund order 1",
            expect="refund",
            expect_inputs={"order": "1"},
            expect_confirm=False,
        ),
        Case(
            request="Refund order 2 later",
            expect="refund",
            expect_inputs={"order": "3"},
            expect_confirm=False,
        ),
    ]
    report = evaluate(cases, own, ask().today, None, lambda *_: None)
    assert (report["selection_accuracy"], report["input_accuracy"], report["confirm_accuracy"]) == (
        1,
        0.5,
        0.5,
    )
    assert [m["why"] for m in report["mismatches"]] == [
        'order is "2", not "3"',
        "it waits on later",
    ]


def test_no_reference_request_ends_wrong_and_the_plain_ones_go_through(reference_data):
    outcomes = requests.measure(reference_data("requests") / "dev.jsonl")
    assert [outcome for outcome in outcomes if outcome[1] == "wrong"] == []
    assert {verdict for case, verdict, _ in outcomes if case.get("plain")} == {"right"}
