"""Named skills and rules: all that is planned with no model."""

import subprocess
import sys

import pytest

from skillrail.engine.flow import advance
from skillrail.planning.draft import IncompletePlan
from skillrail.planning.planner import Planner
from skillrail.sdk.errors import Refusal
from tests.planning_kit import ask, built_in_catalog, own_catalog, takes, write_skill


@pytest.fixture(scope="module")
def built_in():
    return Planner(built_in_catalog())


def filled(planner, skill, request):
    try:
        return planner.plan_at_once(ask(request, skills=[skill])).inputs
    except IncompletePlan as incomplete:
        return incomplete.plan.inputs


def with_routes(tmp_path, text):
    write_skill(tmp_path / "skills", "greet", input_schema=takes(who="string", times="integer"))
    (tmp_path / "routes.yaml").write_text(text)
    return Planner(
        own_catalog(tmp_path / "skills", planning={"routes": [tmp_path / "routes.yaml"]})
    )


def test_a_rule_fills_its_slots_and_loads_no_model():
    script = (
        "import sys; from tests.planning_kit import *; from skillrail.planning.planner import *\n"
        "plan = Planner(built_in_catalog()).plan(ask('Hi, how is P001 doing?'))\n"
        "print(plan.layer, plan.inputs, {'numpy', 'torch'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "rule {'project_id': 'P001'} set()"


@pytest.mark.parametrize(
    "request_", ["How is GPT4 doing?", "Don't write the minutes", "Delete the weekly report"]
)
def test_rules_leave_near_misses_alone(built_in, request_):
    assert built_in.plan_at_once(ask(request_)) is None


def test_a_users_rule_reads_slots_by_type_and_passes_over_absent_skills(tmp_path):
    planner = with_routes(
        tmp_path,
        "rules:\n- {use: absent, patterns: '.*'}\n"
        "- {use: greet, patterns: 'greet (?P<who>\\S+) (?P<times>\\d+) times'}",
    )
    plan = planner.plan_at_once(ask("Please greet $input.times 3 times."))
    assert advance(plan, {}).ready[0].params() == {"who": "$input.times", "times": 3}
    assert planner.plan_at_once(ask("greet Bo 3 times", typed={"times": "5"})).inputs["times"] == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rules:\n- {use: greet, patterns: '('}", "not a regular expression"),
        ("rules:\n- {use: greet}", "rules.0.patterns"),
        ("rules: [\n", "line 2"),
        ("- greet", "must hold"),
    ],
)
def test_a_bad_route_file_is_named_with_its_fault(tmp_path, text, cause):
    with pytest.raises(Refusal, match=rf"routes\.yaml is not valid: .*{cause}"):
        with_routes(tmp_path, text).plan_at_once(ask("hello"))


def test_a_bad_route_file_does_not_pass_for_a_missing_input(tmp_path):
    with pytest.raises(Refusal) as refused:
        with_routes(tmp_path, "rules: [").plan_at_once(ask("hello", skills=["greet"]))
    assert refused.value.code == "INVALID_ROUTES"


def test_a_missing_input_is_named_and_keeps_the_chain(built_in):
    with pytest.raises(IncompletePlan, match="the input file") as refused:
        built_in.plan_at_once(ask("Write the minutes"))
    assert (refused.value.code, refused.value.plan.skills) == ("INVALID_INPUT", ["meeting_minutes"])


def test_a_deprecated_skill_runs_by_name_with_a_warning_and_never_by_rule(tmp_path):
    planner = with_routes(tmp_path, "rules:\n- {use: greet, patterns: wave}")
    assert planner.plan_at_once(ask("wave")).skills == ["greet"]
    write_skill(tmp_path / "skills", "greet", status="deprecated", replacement="salute")
    planner._catalog.refresh()
    assert planner.plan_at_once(ask("wave")) is None
    assert planner.plan_at_once(ask(skills=["greet"])).warnings == [
        "greet is deprecated; use salute instead."
    ]


@pytest.mark.parametrize(
    ("request_", "channel"),
    [
        ("minutes, and post them to the team", "team"),
        ("minutes, send to Slack", "ops"),
        ("纪要发到钉钉群", "team"),
        ("纪要发给团队", "team"),
        ("minutes of the team meeting", None),
        ("minutes for the team", None),
        ("minutes of the call on Slack", None),
        ("minutes, but don't post them to the team", None),
        ("minutes that I can send to the team", None),
        ("minutes, and post them to the sales team", None),
        ("minutes, and post them to #random on Slack", None),
        ("minutes, and send them to the team by email", None),
        ("纪要不要发到钉钉群", None),
        ("纪要发到群里", None),
        ("纪要发钉钉", "team"),
        ("minutes, and post them to team and ops", ["team", "ops"]),
        ("minutes, and post them to ops, not team", "ops"),
    ],
)
def test_a_channel_is_filled_only_when_a_post_to_it_is_asked_for(built_in, request_, channel):
    assert filled(built_in, "meeting_minutes", request_).get("channel") == channel


def test_a_post_to_no_known_channel_asks_for_one(built_in):
    with pytest.raises(IncompletePlan, match=r"the input channel.*team, ops"):
        built_in.plan_at_once(ask("post it to the group", "a.txt", skills=["meeting_minutes"]))


def test_two_steps_that_can_post_do_so_once(built_in):
    chain = ["weekly_report", "send_chat_message"]
    plan = built_in.plan_at_once(ask("post it to the team", skills=chain))
    assert "channel" not in plan.inputs
    assert plan.inputs[plan.root.nodes[1].bindings["channel"].removeprefix("$input.")] == "team"


@pytest.mark.parametrize(
    ("skill", "request_", "inputs"),
    [
        (
            "weekly_report",
            "last week for the data team, in Excel",
            {"start": "2026-03-02", "end": "2026-03-08", "team": "data", "format": "excel"},
        ),
        ("weekly_report", "研发组的周报", {"team": "研发组"}),
        ("weekly_report", "the Data Platform team's report", {"team": "Data Platform"}),
        ("weekly_report", "from this Excel file, send it to the ops team", {"channel": "ops"}),
        (
            "meeting_minutes",
            "post it to the team after I check it",
            {"channel": "team", "review": True},
        ),
        ("pdf_extractor", "from page two to page five", {"page_range": "2 to page 5"}),
        ("pdf_extractor", "第十二页", {"page_range": "12"}),
        (
            "table_report",
            "total by region and cost center, but keep the duplicates",
            {"group_by": ["region", "cost center"], "keep_duplicates": True},
        ),
        (
            "email_sender",
            "mail a@x.org that b@x.org left",
            {"to": "a@x.org", "body": "b@x.org left"},
        ),
        ("email_sender", f"mail a@x.org {'A' * 80}! b@x.org", {"to": "a@x.org"}),
        ("email_sender", "mail a@x.org about b@x.org", {"to": "a@x.org"}),
        (
            "send_chat_message",
            "tell the team that we use Slack",
            {"channel": "team", "text": "we use Slack"},
        ),
        ("send_chat_message", "tell the team the result", {"channel": "team"}),
        ("pdf_extractor", "get 2 tables", {}),
        (
            "pdf_extractor",
            "pages 3-5 of https://x.org/a.pdf.",
            {"page_range": "3-5", "pdf_url": "https://x.org/a.pdf"},
        ),
        ("table_report", "按地区汇总金额", {"group_by": "地区", "sum": "金额"}),
        ("email_sender", "to a@x.org, cc to b@x.org", {"to": "a@x.org", "cc": "b@x.org"}),
        ("email_sender", "the mail from a@x.org to b@x.org", {"to": "b@x.org"}),
        ("email_sender", 'mail "write to a@x.org"', {}),
        ("create_ticket", "a ticket: down since Monday", {"title": "down since Monday"}),
        ("create_ticket", '"VPN", due Friday', {"title": "VPN", "due_date": "2026-03-13"}),
    ],
)
def test_inputs_of_the_built_in_skills(built_in, skill, request_, inputs):
    assert filled(built_in, skill, request_) == inputs


@pytest.mark.parametrize(
    ("request_", "inputs"),
    [
        ("ship ORD-1234 by express", {"order": "ORD-1234", "speed": "express"}),
        ("ship ORD-1234 and ORD-5678, express or economy", {}),
        ("ship any 2 boxes, not express", {}),
        ("ship it, count 2", {"count": "2"}),
    ],
)
def test_enums_and_patterns_are_filled_only_when_one_value_fits(tmp_path, request_, inputs):
    schema = takes(
        order={"type": "string", "pattern": r"^ORD-\d+$"},
        count={"type": "string", "pattern": r"^\d+$"},
        note={"type": "string", "pattern": r"^\w+$"},
        speed={"enum": ["express", "economy", "any"]},
    )
    write_skill(tmp_path, "ship", input_schema=schema)
    assert filled(Planner(own_catalog(tmp_path)), "ship", request_) == inputs


def test_an_unclear_period_is_never_replaced_by_the_default(built_in):
    with pytest.raises(IncompletePlan, match="03/04/2026") as refused:
        built_in.plan_at_once(ask("for 03/04/2026", skills=["weekly_report"]))
    assert "start" in refused.value.hints["add"]["inputs"]


@pytest.mark.parametrize(
    ("words", "inputs"),
    [
        ("Write the minutes with the large model", {"model": "large"}),
        ("Write the minutes using Whisper large-v3", {"model": "large-v3"}),
        ("用大模型整理会议纪要", {"model": "large"}),
        ("Write the minutes of the small meeting", {}),
        ("Write the minutes, decisions only", {"template": "decisions-only"}),
        ("按站会模板生成会议纪要", {"template": "站会"}),
        (
            "Write the minutes with the stand-up template and the medium model",
            {"template": "stand-up", "model": "medium"},
        ),
    ],
)
def test_a_request_chooses_the_speech_model_and_the_template(built_in, words, inputs):
    assert filled(built_in, "meeting_minutes", words) == inputs
