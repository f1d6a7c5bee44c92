import json
import random

import pytest

from benchmarks.minutes_scoring import score_minutes
from skillrail import DataError
from skillrail.testing import run_skill
from tests.spoken import SKILL, draft

SHORT = (
    "Bo: Good morning, everyone. Can you hear me?",
    "Bo: Today we have the budget, hiring and the office move.",
    "Bo: First, the budget.",
    "Ana: Travel spending is twelve percent over the budget this quarter.",
    "Bo: We have decided to freeze travel until June.",
    "Bo: Now, on to hiring.",
    "Cy: Two candidates for the designer role reached the final round.",
    "Bo: Cy, can you check their references by Friday?",
    "Cy: Sure.",
    "Bo: We're out of time, so we'll skip the office move.",
)
SUBJECTS = {
    "boiler room": ("pressure valve", "gas meter", "water tank", "flue pipe"),
    "summer fair": ("cake stall", "brass band", "raffle prize", "ticket booth"),
    "payroll system": ("tax code", "pension file", "bank transfer", "overtime sheet"),
}


def talk_about(subject, count=40):
    parts, chance = SUBJECTS[subject], random.Random(subject)
    states = ("needs more work", "looks fine", "costs too much", "is late")
    return [
        f"{chance.choice(('Bo', 'Ana'))}: The {chance.choice(parts)} for the {subject} "
        f"{chance.choice(states)} in area {n}."
        for n in range(count)
    ]


def test_a_meeting_is_cut_where_its_words_change():
    lines = [line for subject in SUBJECTS for line in talk_about(subject)]
    lines[60] = "Bo: We have decided to hold the summer fair indoors."
    result = draft(*lines)
    assert [topic["start"] for topic in result["topics"]] == [0, 40, 80]
    for topic, subject in zip(result["topics"], SUBJECTS, strict=True):
        assert topic["title"].lower().startswith(subject)
        assert topic["quote"] in lines[int(topic["start"])]
        assert subject in topic["summary"] and subject in result["summary"]
    assert [decision["topic"] for decision in result["decisions"]] == [1]


def test_one_endless_segment_has_topics_too():
    text = " ".join(line.partition(": ")[2] for each in SUBJECTS for line in talk_about(each))
    assert len(draft(text)["topics"]) == 3


def test_hours_of_talk_are_cut_as_finely_as_one():
    lines = [line for _ in range(4) for subject in SUBJECTS for line in talk_about(subject, 120)]
    result = draft(*lines)
    assert [topic["start"] for topic in result["topics"]] == pytest.approx(
        range(0, 1440, 120), abs=3
    )
    assert len(result["summary"]) < 1500


def test_a_short_meeting_has_one_topic_and_no_ceremony():
    result = draft(*SHORT)
    [topic] = result["topics"]
    assert topic["summary"] == result["summary"]
    assert "twelve percent" in result["summary"]
    assert not any(word in result["summary"] for word in ("morning", "hear", "meeting began"))


@pytest.mark.parametrize(
    ("said", "written"),
    [
        (
            "So, um, I mean, the the old d disk is, you know, basically full of logs, right.",
            "The old disk is full of logs.",
        ),
        (
            "I think I've finished my audit of the stock.",
            "Ana has finished their audit of the stock.",
        ),
        ("We're losing money on the night bus.", "The group is losing money on the night bus."),
        ("那么这个这个运输成本其实比去年高了很多啊。", "运输成本比去年高了很多。"),
    ],
)
def test_speech_is_summarised_as_writing(said, written):
    assert draft(f"Ana: {said}")["summary"] == written


@pytest.mark.parametrize(
    "agenda",
    [
        ["Budget", "Hiring", "Office move"],
        ["1. Budget (Ana)", "", "2. Hiring", "3. Office move"],
        "Budget, hiring, office move",
        "Agenda: 1. Budget 2. Hiring 3. Office move",
        "\ufeffAgenda\r\n\r\n1) Budget (Ana, 10 min)\r\n2) Hiring – Cy"
        "\r\n3) Office move [5 min]\r\n",
        "# Agenda\nDate: 10 March\n- **Budget**\n    - travel\n- Hiring @cy\n- Office move",
        "10:00-10:15 Budget - Ana\n10:15–10:30\tHiring\tCy\n10:30am Office move (led by Bo)",
        "| 10:00 | Budget | Ana |\n| 10:15 | Hiring | Cy |\n| 10:30 | Office move | All |",
    ],
)
def test_an_agenda_as_people_type_it(agenda):
    result = draft(*SHORT, agenda=agenda)
    assert [(t["title"], t["start"]) for t in result["topics"]] == [("Budget", 0), ("Hiring", 5)]
    assert result["not_discussed"] == ["Office move"]
    assert (result["decisions"][0]["topic"], result["action_items"][0]["topic"]) == (0, 1)


@pytest.mark.parametrize(
    "agenda",
    [
        "会议议程：\n一、预算情况（刘海，10分钟）\n二、招聘进展——陈雪\n三、办公室搬迁",
        "议程：1、预算情况 2、招聘进展 3、办公室搬迁",
        "预算情况；招聘进展；办公室搬迁",
        "9:00 预算情况 汇报人：刘海\n9:20 招聘进展 陈雪\n9:40 办公室搬迁",
    ],
)
def test_a_chinese_agenda(agenda):
    result = draft(
        "周敏: 先说预算。",
        "刘海: 差旅费这个季度超出预算百分之十二。",
        "周敏: 下面说招聘。",
        "陈雪: 设计岗位有两名候选人进入了终面。",
        agenda=agenda,
    )
    assert [(t["title"], t["start"]) for t in result["topics"]] == [
        ("预算情况", 0),
        ("招聘进展", 2),
    ]
    assert result["not_discussed"] == ["办公室搬迁"]


def test_a_decision_goes_under_the_item_that_it_names():
    result = draft(
        "Ana: We need to settle the launch today.",
        "Bo: The payments still fail on older phones.",
        "Ana: Then it is decided. We will move the launch to April.",
        "Bo: I will fix the payments by Friday. I have nothing else.",
        agenda=["Launch date", "Payments"],
    )
    assert (result["decisions"][0]["topic"], result["action_items"][0]["topic"]) == (0, 1)
    assert "nothing else" not in str(result["topics"])


def test_an_item_keeps_what_is_no_presenter():
    agenda = ["Acme Corp - Renewal", "Q3 figures (draft)", "Parking: rules, permits"]
    assert draft("Bo: The roof leaks badly.", agenda=agenda)["not_discussed"] == agenda


def test_an_agenda_of_too_many_items_is_refused():
    with pytest.raises(DataError) as raised:
        draft(*SHORT, agenda=[f"Room {n}" for n in range(201)])
    assert raised.value.code == "AGENDA_TOO_LONG"


def test_another_language_is_quoted_as_it_stands():
    said = "Das Budget für die neue Halle ist leider sehr knapp."
    assert draft(f"Ana: {said}")["summary"] == said


def test_talk_may_leave_the_agendas_order_and_go_beyond_it():
    lines = [line for subject in SUBJECTS for line in talk_about(subject)]
    result = draft(*lines, agenda=["New payroll system", "Parking", "Repairs to the boiler room"])
    assert [topic["start"] for topic in result["topics"]] == [0, 40, 80]
    first, second, third = (topic["title"] for topic in result["topics"])
    assert (first, third) == ("Repairs to the boiler room", "New payroll system")
    assert second.startswith("Summer fair") and result["not_discussed"] == ["Parking"]


def test_an_item_is_found_by_its_number_and_not_where_the_agenda_is_read_out():
    result = draft(
        "Bo: We have the budget. Then there is staffing. And last comes parking.",
        "Ana: Travel is twelve percent over the budget this quarter.",
        "Bo: Item two.",
        "Cy: Two candidates for the designer role reached the final round.",
        agenda=["Budget", "Staffing", "Parking"],
    )
    assert [(t["title"], t["start"]) for t in result["topics"]] == [("Budget", 0), ("Staffing", 2)]
    assert result["not_discussed"] == ["Parking"]


@pytest.mark.parametrize(
    ("name", "step", "worst_pk", "rouge"), [("icsi", 6, 0.4, 0.24), ("vcsum", 1, 0.33, 0.36)]
)
def test_real_meetings_keep_their_scores(reference_data, name, step, worst_pk, rouge):
    paths = sorted(reference_data(f"{name}/dev").glob("*.json"))[::step]
    meetings = [json.loads(path.read_bytes()) for path in paths]
    scores = score_minutes([(m, run_skill(SKILL, {"segments": m["utterances"]})) for m in meetings])
    assert scores["Pk"] <= worst_pk and scores["ROUGE-1"] >= rouge
    assert scores["decisions a meeting"] < 1


def test_in_long_talk_a_title_is_one_phrase_where_the_speakers_give_one():
    talk = [
        f"Ana: The pressure of the boiler rose sharply when they tested it near {place}."
        for place in ["Leeds", "York", "Hull", "Bath", "Ely", "Derby"] * 6
    ]
    assert draft(*talk)["topics"][0]["title"] == "Pressure of the boiler"


@pytest.mark.parametrize(
    "agenda",
    [
        "Hi all,\n\nHere is the agenda for tomorrow:\n\n* Budget\n* Hiring\n\nThanks,\nBo",
        "Today:\n- Budget\n- Hiring",
        "各位同事好：\n1、Budget\n2、Hiring\n谢谢！",
    ],
)
def test_the_message_around_an_agenda_has_no_items(agenda):
    assert draft("Ana: The van is late.", agenda=agenda)["not_discussed"] == ["Budget", "Hiring"]
