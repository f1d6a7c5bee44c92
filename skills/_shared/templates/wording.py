"""The fixed words of the minutes, in each language."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wording:
    """English, unless other words are given."""

    title: str = "Meeting minutes"
    date: str = "Date"
    attendees: str = "Attendees"
    summary: str = "Summary"
    decisions: str = "Decisions"
    actions: str = "Action items"
    other: str = "Other items"
    not_discussed: str = "On the agenda, but not found in the discussion"
    task: str = "Task"
    owner: str = "Owner"
    deadline: str = "Deadline"
    quote: str = "Quote"
    time: str = "Time"
    no_decisions: str = "No decisions were found in this meeting."
    no_actions: str = "No action items were found in this meeting."
    no_owner: str = "Unassigned"
    no_deadline: str = "Not set"
    draft: str = (
        "Extractive draft: picked automatically from what was said, so check it before use."
    )
    llm_failed: str = "The language model could not be used."
    date_assumed: str = "No meeting date was given, so deadlines count from the day of submission."
    #: Patterns for `str.format`.
    aside: str = "{} ({})"
    quoted: str = "“{}”"
    colon: str = ": "
    comma: str = ", "


ENGLISH = Wording()
CHINESE = Wording(
    title="会议纪要",
    date="日期",
    attendees="参会人",
    summary="摘要",
    decisions="决议",
    actions="待办事项",
    other="其他事项",
    not_discussed="列入议程但未找到相关讨论",
    task="任务",
    owner="负责人",
    deadline="截止日期",
    quote="原话",
    time="时间",
    no_decisions="本次会议没有决议。",
    no_actions="本次会议没有待办事项。",
    no_owner="未指定",
    no_deadline="未定",
    draft="摘录式草稿：内容从文字记录中自动摘取，使用前请核对。",
    llm_failed="大语言模型未能使用。",
    date_assumed="未提供会议日期，截止日期从提交当天算起。",
    colon="：",
    aside="{}（{}）",
    comma="、",
)
