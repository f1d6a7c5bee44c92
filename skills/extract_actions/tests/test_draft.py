import json

import pytest

from benchmarks.actions_scoring import score_written
from skillrail import DataError
from skillrail.testing import run_skill
from tests.spoken import SKILL, draft, who_and_when


def test_a_request_that_is_accepted():
    request = "Ana, um, could you send the load test numbers by Friday, please?"
    result = draft(
        "Bo Lund: The checkout page took nine seconds under load.",
        "Bo Lund: We're going with the larger database, that's decided.",
        f"Bo Lund: {request}",
        "Ana Reyes: Sure.",
    )
    assert result["action_items"] == [
        {
            "owner": "Ana Reyes",
            "task": "Send the load test numbers",
            "deadline": "2026-03-13",
            "deadline_text": "by Friday",
            "quote": request,
            "speaker": "Bo Lund",
            "start": 2,
            "topic": 0,
        }
    ]
    assert [decision["start"] for decision in result["decisions"]] == [1]
    assert "nine seconds" in result["summary"]
    assert (result["date"], result["language"]) == ("2026-03-10", "en")
    assert (result["method"], result["speakers"]) == ("extractive", ["Bo Lund", "Ana Reyes"])


def test_changes_cancellations_and_recaps_in_english():
    assert who_and_when(
        "Bo: Cy, please renew the parking permits by Thursday.",
        "Cy: I can't, I'm away all week.",
        "Ana: I can take the permits instead.",
        "Bo: Cy, can you get a quote for new blinds?",
        "Cy: Will do.",
        "Bo: I'll draft the newsletter by Wednesday.",
        "Ana: The landlord is paying for curtains.",
        "Bo: Then forget the blinds, Cy.",
        "Bo: And I said Wednesday for the newsletter, but make that next Monday.",
        "Bo: To recap, Ana renews the permits by Thursday, and I'm on the newsletter.",
    ) == [("Ana", "2026-03-12"), ("Bo", "2026-03-16")]


def test_changes_cancellations_and_recaps_in_chinese():
    result = draft(
        "周敏: 刘老师，你周五之前把实验室的钥匙配好。",
        "刘海: 我这周出差，来不及。",
        "周敏: 那钥匙改由小陈负责，时间不变。",
        "陈雪: 好的。",
        "刘海: 校历我来更新，明天发。",
        "周敏: 小陈，你再统计一下旧课桌的数量。",
        "刘海: 总务处上周统计过了。",
        "周敏: 那课桌就不用统计了。",
        "刘海: 不好意思，校历明天来不及，改到下周二。",
        "周敏: 总结一下，小陈周五配钥匙，刘老师下周二更新校历。",
    )
    assert result["language"] == "zh"
    assert [(i["owner"], i["task"], i["deadline"]) for i in result["action_items"]] == [
        ("陈雪", "把实验室的钥匙配好", "2026-03-13"),
        ("刘海", "更新校历", "2026-03-17"),
    ]


def test_a_sentence_cut_by_the_recogniser_is_quoted_from_one_segment():
    lines = [
        "Let's begin.",
        "Priya, can you send the revised budget to the",
        "board by Friday?",
        "Sure.",
    ]
    [item] = draft(*lines)["action_items"]
    assert (item["owner"], item["deadline"]) == ("Priya", "2026-03-13")
    assert (item["task"], item["quote"]) == ("Send the revised budget to the board", lines[1])


def test_a_numbered_voice_gets_the_name_that_it_answers_to():
    assert who_and_when(
        "Speaker 1: Marek, how did the audit go?",
        "Speaker 2: Not badly. I'll email the findings to the board tomorrow.",
        "Speaker 3: I'll book the auditors for next year by Friday.",
    ) == [("Marek", "2026-03-11"), ("Speaker 3", "2026-03-13")]


def test_an_exclamation_names_no_voice():
    result = draft("Speaker 1: Nah, the red one looks cheap.", "Speaker 2: The blue one is dearer.")
    assert result["guessed_names"] == {}


def test_the_summary_opens_with_the_purpose_and_leaves_out_what_needs_context():
    summary = draft(
        "Bo: Morning. We're here to plan the autumn book fair.",
        "Ana: The library hall holds only sixty stalls, and ninety publishers applied.",
        "Bo: Ana, can you write to the publishers by Friday?",
        "Ana: Yes, I can do that. Most of them will be relieved to hear something definite.",
        "Bo: Thanks, that's all.",
    )["summary"]
    assert summary.startswith("The group is here to plan the autumn book fair.")
    assert "sixty stalls" in summary and "Most of them" not in summary


def test_a_new_date_and_its_confirmation_change_one_task():
    assert who_and_when(
        "Bo: Ana, can you finish the migration by Friday?",
        "Ana: Sure.",
        "Bo: I'll brief the board on Monday.",
        "Ana: Sorry, I'm away on Friday. Can the migration be the 27th?",
        "Bo: The 27th is fine.",
    ) == [("Ana", "2026-03-27"), ("Bo", "2026-03-16")]


@pytest.mark.parametrize(
    ("said", "owner", "task"),
    [
        ("Ana, can you send me the rota by Friday?", "Ana", "Send Bo the rota"),
        ("I'll get you the rota by Friday.", "Bo", "Get you the rota"),
        (
            "Action for me: ask whether we can pay less, by Friday.",
            "Bo",
            "Ask whether we can pay less",
        ),
        ("小刘，你周五之前把灯都装上，有没有问题？", "小刘", "把灯都装上"),
        ("预算申请我今天就提。", "Bo", "提预算申请"),
    ],
)
def test_a_task_reads_as_one(said, owner, task):
    [item] = draft(f"Bo: {said}")["action_items"]
    assert (item["owner"], item["task"]) == (owner, task)


def test_chinese_with_no_punctuation():
    assert who_and_when(
        "上周的退货比较多",
        "小王你周五之前把退货原因整理出来",
        "好的",
        "老李负责联系仓库 明天给结果",
    ) == [
        ("小王", "2026-03-13"),
        ("老李", "2026-03-11"),
    ]


def test_prose_with_several_actions_in_one_paragraph():
    assert who_and_when(
        "The roof is leaking again. Marek will call the roofer tomorrow, and Priya is going to "
        "move the archive boxes by Friday. Ingrid needs to tell the insurer by March 20."
    ) == [("Marek", "2026-03-11"), ("Priya", "2026-03-13"), ("Ingrid", "2026-03-20")]


@pytest.mark.parametrize(
    "text",
    [
        "It was nearly dark when he reached the mill. I shall wait here, he thought. Nobody came.",
        "Hello? Oh, hi. I didn't hear you. I'm in Ohio now. It's going to snow tomorrow.",
        "Morning. We need to agree the floor plan of the new shop today. It is rather tight.",
        "I'll share my screen. Can you see it? I sent the figures on Monday. Let's move on.",
        "多家银行将于下月调整存款利率。业内人士认为影响有限。该市今年新建了十二所学校。",
    ],
)
def test_speech_with_no_actions(text):
    result = draft(text)
    assert (result["action_items"], result["decisions"]) == ([], [])
    assert result["summary"]


def test_one_task_in_hours_of_other_talk():
    talk = [f"{'AB'[n % 2]}x: Line {n} of the old plant ran well last month." for n in range(400)]
    task = [
        "Bo: Ana, can you send the safety report to the council by Friday?",
        "Ana: Yes, will do.",
    ]
    assert who_and_when(*talk[:200], *task, *talk[200:]) == [("Ana", "2026-03-13")]


def test_a_given_date_and_language_count():
    result = draft("Bo: I'll file the claim tomorrow.", date="2028-02-28", language="zh-CN")
    assert (result["action_items"][0]["deadline"], result["language"]) == ("2028-02-29", "zh")


@pytest.mark.parametrize(
    "text", ["Um.", "，好", "and, and", "Ana,", "x" * 5000, "字" * 5000, "'s ; ?"]
)
def test_scraps_of_speech_still_give_a_summary(text):
    assert draft(text)["summary"]


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ((), "NO_SPEECH"),
        ((" ", "[Music]", "..."), "NO_SPEECH"),
        (("a " * 10**6, "b"), "TRANSCRIPT_TOO_LONG"),
    ],
    ids=["none", "no words", "too long"],
)
def test_unusable_segments(lines, code):
    with pytest.raises(DataError) as raised:
        draft(*lines)
    assert raised.value.code == code


def test_the_reference_meetings_meet_their_targets(reference_data):
    meetings = [json.loads(path.read_bytes()) for path in reference_data("meetings").glob("*.json")]
    scores = score_written(
        (m, run_skill(SKILL, {"segments": m["utterances"], "date": m["date"]})) for m in meetings
    )
    assert scores["action F1"] >= 0.80
    assert min(scores["owners"], scores["deadlines"]) >= 0.85
