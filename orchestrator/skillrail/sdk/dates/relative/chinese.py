"""The ways to name a day or a period in Chinese."""

from skillrail.sdk.dates.absolute import HAN_MONTH_DAY, YEAR, YEARLESS
from skillrail.sdk.dates.numerals import HAN_NUMBER
from skillrail.sdk.dates.relative import meanings as means
from skillrail.sdk.dates.relative.english import TO

WEEK = "(?:周|星期|礼拜)"

# In 马上周五 and 看一下周五, 上 and 下 belong to the word before; in 周一下周二, 下 does not.
_WHICH = "(?:(?P<shift>(?<![晚早马线])上上?|(?:(?<!一)|(?<=[周期拜]一))下下?|这|本)一?个?)"
# These also open other words: 下周一定交 names no Monday, though 下周一定稿 does.
_WEEKDAY = (
    "(?P<weekday>一(?!定(?![稿下好版])|起|直|共|般|次|样|并|块|下(?![午班]))"
    r"|[二三四五六1-7](?![次个十百\d])|日(?![志报程])|天(?![天气]))"
)
_IN_YEAR = rf"(?:(?P<year>{YEAR}|[去今明]) ?年 ?)"
_MONTH = rf"{_IN_YEAR}?(?P<month>{HAN_NUMBER}) ?月份?"
_QUARTER = rf"{_IN_YEAR}?第?(?P<count>[1-4一二三四])季度"
_DAY = rf"(?P<day>{HAN_NUMBER}) ?[号日]"
_PAST_LENGTH = rf"(?P<count>{HAN_NUMBER})个?(?P<unit>天|周|星期|月)"
_LENGTH = rf"(?P<count>{HAN_NUMBER}) ?个?(?P<unit>工作日|天|日|{WEEK}|(?<=个)月|小时)"
_WITHIN = "[之以]?内"
# What may follow 十五号, where 三号机 is no date.
_NO_NOUN = (
    r"(?= ?(?:$|\W|[之前以左吧啊呢了上下中晚早交给发出把要能就再我你他她那是行可完做提开报送才]))"
)

FORMS: dict[str, means.Meaning] = {
    rf"{_IN_YEAR}(?P<date>{YEARLESS})": means.shifted,
    rf"{_IN_YEAR}?(?P<date>{HAN_MONTH_DAY}) ?[日号]?{TO}(?P<until>{HAN_NUMBER}) ?[日号]": (
        means.day_range
    ),
    _MONTH: means.named_month,
    _QUARTER: means.numbered_quarter,
    rf"(?:(?P<year>{YEAR})年)?第(?P<count>{HAN_NUMBER})周": means.numbered_week,
    rf"(?:最近|过去|近){_PAST_LENGTH}": means.recent,
    rf"{_PAST_LENGTH}前(?<![\d一二三四五六七八九十]月前)": means.ago,
    rf"{_WHICH}?{WEEK}(?:的?{WEEK})?{_WEEKDAY}": means.weekday,
    rf"{_WHICH}(?P<unit>{WEEK}|月|季度)": means.shifted,
    rf"{_WHICH}月的? ?{_DAY}": means.day_of_month,
    "(?P<shift>[去今明])(?P<unit>年)": means.shifted,
    "(?P<shift>[昨今明]|(?<![之以提目然最])大?[前后](?=天))[天日]": means.shifted,
}

FORMS_AHEAD: dict[str, means.Meaning] = {
    "(?P<shift>[今明])[早晚儿]": means.shifted,
    rf"{_WHICH}?周末": means.weekday,
    rf"{_WHICH}(?P<unit>{WEEK}|月|季度)(?P<end>{_WITHIN}|结束)": means.shifted,
    rf"{_WHICH}?(?P<unit>月|季度?)的?(?P<end>月?[底末]|最后一天|(?<=度)(?:{_WITHIN}|结束))": (
        means.shifted
    ),
    rf"(?:(?P<shift>[今明])年?)?(?P<unit>年)(?P<end>[底末]|{_WITHIN})": means.shifted,
    rf"{_MONTH}(?P<end>[底末])": means.named_month,
    rf"{_QUARTER}(?P<end>[底末])": means.numbered_quarter,
    rf"(?:{_LENGTH}|(?P<half>半个?月))[之以]?[内后]": means.later,
    rf"(?<=给[我你]){_LENGTH}": means.duration,
    rf"{_DAY}{_NO_NOUN}": means.day_of_month,
}
