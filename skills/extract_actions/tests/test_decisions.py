import pytest

from tests.spoken import draft, who_and_when


def decided(*lines):
    return [decision["quote"] for decision in draft(*lines)["decisions"]]


@pytest.mark.parametrize(
    "said",
    [
        "We have decided to ship on the first of April.",
        "We've decided not to renew the lease.",
        "We've decided to keep last year's prices.",
        "So we agreed on a budget of ten thousand.",
        "It's been decided that the office closes on Fridays.",
        "The decision is to use Postgres.",
        "Decision: the launch moves to May.",
        "The board has approved the new pay scale.",
        "Let's go with the blue logo.",
        "We'll stick with the current supplier.",
        "Okay, Lisbon it is.",
        "The budget is approved.",
        "The motion to replace the pump carries.",
        "I've decided to close the Leeds branch.",
        "We all agree that the price stays at ten pounds.",
        "We're going to use the larger hall, that's final.",
        "好，我们决定五月二日开业。",
        "会议决定暂停招聘。",
        "经过讨论，决定采用第二个方案。",
        "我们决定不续租了。",
        "大家一致同意把预算提高到十万。",
        "那就用蓝色的包装，就这么定了。",
        "发布时间就定在四月一日。",
        "预算方案表决通过。",
        "我们决定了，下个月搬家。",
        "那我们就 go with 七天的 trial。",
    ],
)
def test_a_decision_that_says_it_is_one(said):
    assert decided("Bo: I will order the sign by Friday.", f"Ana: {said}") == [said]


@pytest.mark.parametrize(
    "lines",
    [
        ("Bo: I propose we move the launch to May.", "Ana: Agreed."),
        ("Bo: Shall we drop the tablet version?", "Ana: Yes, let's do that."),
        ("Bo: I think we should raise the price to twelve pounds.", "Ana: Sounds good."),
        ("Bo: How about we hold the party in the garden?", "Ana: Okay."),
        ("Bo: The stall opens at nine on Saturdays.", "Ana: Fine. That's settled."),
        ("周敏: 我建议把发布会推迟到五月。", "刘海: 同意。"),
        ("周敏: 要不我们换一家供应商吧？", "刘海: 好，就这么定。"),
        ("周敏: 咱们把价格降到九十九吧。", "刘海: 可以。"),
    ],
)
def test_a_proposal_that_is_agreed_to(lines):
    assert decided(*lines) == [lines[0].partition(": ")[2]]


@pytest.mark.parametrize(
    ("closing", "outcome"),
    [
        ("Then it is decided.", "We will move the launch to April."),
        ("That's settled then.", "We go with the blue design."),
        ("Agreed.", "We will drop the export feature."),
        ("OK, decision made.", "No launch before May."),
        ("那就这么定了。", "发布推迟到四月。"),
        ("Agreed.", None),
        ("That's settled.", None),
    ],
)
def test_what_is_settled_is_the_outcome_and_not_the_trouble(closing, outcome):
    trouble = (
        "The payments still fail on older phones." if closing.isascii() else "支付还是会失败。"
    )
    said = f"Ana: {closing} {outcome or 'We will see what happens.'}"
    assert decided(f"Bo: {trouble}", said) == ([outcome] if outcome else [])


def test_a_proposal_is_worded_as_its_outcome():
    [decision] = draft("Bo: Shall we drop the tablet version?", "Ana: Agreed.")["decisions"]
    assert decision["text"] == "Drop the tablet version."


@pytest.mark.parametrize(
    "lines",
    [
        ("Bo: We haven't decided on the venue yet.",),
        ("Bo: No decision was made on the budget.",),
        ("Bo: We need to decide on the venue by Friday.",),
        ("Bo: If we decided to ship in April, we would need more testers.",),
        ("Bo: Have we decided to ship in April?",),
        ("Bo: Maybe we'll go with the blue logo.",),
        ("Bo: I heard that the board decided to close the canteen.",),
        ("Bo: Our competitor has decided to cut prices.",),
        ("Bo: Last year we decided to skip the fair.",),
        ("Bo: I thought we agreed on the red one.",),
        ("Bo: I propose we move the launch to May.", "Ana: No, that's too late."),
        ("Bo: Let's raise the price to twelve pounds.", "Ana: I agree it's low, but not yet."),
        ("Bo: Let's move on to the budget.", "Ana: Sounds good."),
        ("Bo: Let's take a short break.", "Ana: Good idea."),
        ("Bo: We've decided to ship in April.", "Ana: Actually no, scrap that."),
        ("周敏: 场地我们还没决定。",),
        ("周敏: 如果我们决定四月发布，人手就不够。",),
        ("周敏: 我们决定用哪个方案了吗？",),
        ("周敏: 听说他们决定降价了。",),
        ("周敏: 去年我们决定不参加展会。",),
        ("周敏: 产品的质量决定了公司的未来。",),
        ("周敏: 我建议把发布会推迟到五月。", "刘海: 不行，太晚了。"),
        ("周敏: 我们决定四月发布。", "刘海: 算了，刚才的决定取消。"),
    ],
)
def test_what_only_sounds_like_a_decision(lines):
    assert decided(*lines) == []


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("We have decided to ship on April 1.", "We have decided to ship on May 6."),
        ("We've decided to ship in April.", "Actually, let's ship in June instead."),
        ("We'll go with the blue logo.", "We've changed our minds, we're going with the red logo."),
        ("We've decided to use Postgres.", "We've decided to use MySQL instead of Postgres."),
        ("我们决定四月一日发布。", "发布还是改到五月六日，就这么定了。"),
    ],
)
def test_a_decision_that_is_overturned_gives_way(first, last):
    result = draft(f"Bo: {first}", "Ana: The testers are away until the spring.", f"Bo: {last}")
    assert [decision["quote"] for decision in result["decisions"]] == [last]
    assert first not in str(result["likely_decisions"])
    assert "April 1" not in result["summary"]


def test_two_decisions_on_like_matters_both_stand():
    said = ["We've decided to hire a designer.", "We've decided to hire a tester."]
    assert decided(*said) == said


def test_long_talk_with_no_plans_has_no_likely_decisions():
    result = draft(*(f"{'AB'[n % 2]}x: Line {n} of the old plant ran well." for n in range(400)))
    assert result["decisions"] == result["likely_decisions"] == []


def test_a_plan_in_loose_talk_is_only_likely():
    talk = [f"{'AB'[n % 2]}x: Line {n} of the old plant ran well." for n in range(400)]
    plan = "So maybe we should try to run the night shift on the new boiler next week."
    lines = (f"Ax: {plan}", "Bx: We could ask the supplier, and I'll probably need to check it.")
    result = draft(*talk[:200], *lines, *talk[200:])
    assert result["decisions"] == []
    assert result["likely_decisions"][0]["start"] in (200, 201)


@pytest.mark.parametrize(
    ("lines", "owner"),
    [
        (
            ("Bo: Tom will send the report by Friday.", "Bo: Actually no, Anna will do that."),
            "Anna",
        ),
        (("Tom: I'll send the report by Friday.", "Bo: Actually no, Anna will do that."), "Anna"),
        (
            (
                "Bo: Tom, can you send the report by Friday?",
                "Tom: Sure.",
                "Bo: No, wait. Anna should do it, not Tom.",
            ),
            "Anna",
        ),
        (("Bo: Tom will send the report by Friday.", "Anna: Actually, I'll do that."), "Anna"),
        (
            (
                "Bo: Tom will send the report by Friday.",
                "Cy: The printer on the second floor is broken again.",
                "Bo: On second thought, Anna will send the report instead of Tom.",
            ),
            "Anna",
        ),
        (("Bo: Tom will book the hall by Friday.", "Bo: Sorry, I meant Anna, not Tom."), "Anna"),
        (("Bo: Tom will book it by Friday.", "Bo: No, Anna will do that, Tom has exams."), "Anna"),
        (("周敏: 张伟负责写报告，周五前完成。", "周敏: 不对，张伟没空，改由李娜负责。"), "李娜"),
        (("周敏: 小王周五之前把报告发出去。", "周敏: 不对，还是让小李来做吧。"), "小李"),
        (("周敏: 小王周五之前把报告发出去。", "周敏: 算了，这个小李来。"), "小李"),
        (("周敏: 小王周五之前把报告发出去。", "周敏: 等等，报告不用小王发了，改成小李。"), "小李"),
    ],
)
def test_an_owner_who_is_replaced(lines, owner):
    assert who_and_when(*lines) == [(owner, "2026-03-13")]


@pytest.mark.parametrize(
    "lines",
    [
        ("Ana: Let's go with Postgres.", "Bo: No, I disagree."),
        ("Ana: We've decided to ship in May.", "Ana: Scratch that, nothing is decided."),
        ("Ana: We've decided to ship in May.", "Bo: Legal is late.", "Ana: Let's leave it open."),
        ("Ana: Let's take a five minute break.", "Bo: Agreed."),
        ("Ana: The decision is still pending.",),
        ("周敏: 我们决定四月上线。", "刘海: 法务还没批。", "周敏: 那刚才说的不算，下次再定。"),
    ],
)
def test_what_is_refused_or_opened_again_is_no_decision(lines):
    assert decided(*lines) == []


@pytest.mark.parametrize(
    ("lines", "quote"),
    [
        (("Bo: The tests ran.", "Ana: Then it's decided. The shop opens in May."), "The shop"),
        (("Ana: All in favour of a new pump?", "Bo: Aye.", "Ana: The motion carries."), "All in"),
        (("周敏: 我们决定四月上线。", "周敏: 那改一下，我们决定五月上线。"), "那改一下"),
    ],
)
def test_the_sentence_that_says_what_was_decided_is_listed(lines, quote):
    [found] = decided(*lines)
    assert found.startswith(quote)


@pytest.mark.parametrize(
    ("lines", "owner"),
    [
        (("Ana: Bo, send the report.", "Ana: Bo is on holiday, so Cy will send it instead."), "Cy"),
        (
            ("Bo: Hi.", "Ana: Bo will book the room.", "Ana: On second thoughts, give it to Cy."),
            "Cy",
        ),
        (("周敏: 刘海周五之前把报告发给客户。", "周敏: 不对，还是让王五来发吧。"), "王五"),
        (("周敏: 刘海负责订会议室。", "周敏: 算了，改成陈雪。"), "陈雪"),
    ],
)
def test_a_task_is_handed_to_someone_absent(lines, owner):
    assert [who for who, _ in who_and_when(*lines)] == [owner]


def test_in_loose_chinese_talk_only_work_that_is_handed_out_is_a_task():
    talk = ["刘海: 储能行业的成本这些年下降得很快，电网的调度方式也发生了深刻的变化。"] * 100
    asides = ["周敏: 请刘老师先和听众们打个招呼。", "刘海: 好的。"]
    work = ["周敏: 陈雪负责整理会议材料。", "陈雪: 好的。"]
    assert [who for who, _ in who_and_when(*asides, *talk, *work)] == ["陈雪"]
