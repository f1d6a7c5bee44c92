"""The ways to name a day or a period in English."""

from skillrail.sdk.dates import absolute
from skillrail.sdk.dates.absolute import DAY, DAY_MONTH, MONTH_DAY, WITH_YEAR, YEARLESS
from skillrail.sdk.dates.numerals import CARDINAL, ORDINAL
from skillrail.sdk.dates.relative import meanings as means

TO = r" ?(?:-|–|—|~|\.\.|to|through|thru|until|till|到|至) ?"
_FULL_DAY_NAME = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
DAY_NAME = rf"(?:{_FULL_DAY_NAME}|tues?|thur?s?|fri|mon|wed)"

_WEEKDAY = rf"(?P<weekday>{DAY_NAME}|(?:(?<=by )|(?<=next ))s(?:at|un))"
_DATE = rf"(?P<date>{WITH_YEAR}|{YEARLESS})"
_MONTH = rf"(?P<month>{absolute.MONTH})"
_YEAR = rf"(?P<year>{absolute.YEAR})"
_COUNT = rf"(?P<count>{CARDINAL})"
_UNIT = "(?P<unit>week|wk|month|quarter|year)"
_LENGTH = "(?P<unit>(?:business |working |work |calendar )?day|week|fortnight|month|hour)"
_WHICH = "(?:the )?(?P<shift>this|current|next|following)"
_END = "(?P<end>(?:the )?(?:end|close|last day) of)"
_ON = rf"(?:(?:this |next )?{DAY_NAME},? )?"  # a date overrules the weekday said with it
# "may", "jan" and "mar" are also ordinary words and names.
_SURELY_A_MONTH = "|".join(
    [*(rf"(?<=\b{word} )" for word in ["in", "for", "of", "from", "to", "since"]),
     r"(?!may|jan\b|mar\b)", "(?<=.)(?=(?-i:May))"]
)  # fmt: skip
# What may follow "the 5th", where "the fifth floor" is no date.
_NO_NOUN = (
    r"(?= ?(?:[^\w\s'-]|$)| (?:at|and|but|so|or|if|then|to|for|in|instead|please|is|works|would"
    r"|should|will|okay|ok|latest|though|as|because|when|now|not|rather|i|we|you|that|with)\b)"
)

FORMS: dict[str, means.Meaning] = {
    rf"(?:(?P<unit>week) of )?{_DATE}": means.shifted,
    rf"(?P<date>{MONTH_DAY}){TO}(?P<until>{DAY})(?:,? {_YEAR})?": means.day_range,
    rf"(?P<since>{DAY}){TO}(?P<date>{DAY_MONTH})(?:,?[ -]{_YEAR})?": means.day_range,
    rf"{_MONTH}\.? {_YEAR}": means.named_month,
    rf"(?:{_SURELY_A_MONTH}){_MONTH}": means.named_month,
    rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])": means.named_month,
    rf"(?:{_YEAR}[ -]?)?q(?P<count>[1-4])(?! \d{{4}})": means.numbered_quarter,
    rf"q(?P<count>[1-4]) {_YEAR}": means.numbered_quarter,
    rf"(?P<count>first|second|third|fourth) quarter(?:(?: of)? {_YEAR})?": means.numbered_quarter,
    rf"{_YEAR}-?w(?P<count>\d\d)": means.numbered_week,
    rf"week (?P<count>\d\d?)(?:(?:,| of)? {_YEAR})?": means.numbered_week,
    rf"(?<![-#/.]){_YEAR}(?![-/.]\d)(?: ?年度?)?": means.numbered_year,
    rf"(?:(?P<shift>last|this|next) )?(?P<weekday>{_FULL_DAY_NAME})s?": means.weekday,
    rf"(?:last|past) {_COUNT} (?P<unit>day|week|month)s?": means.recent,
    "past (?P<unit>week|month)": means.recent,
    rf"{_COUNT} (?P<unit>day|week|month)s? ago": means.ago,
    "(?P<unit>week|month) (?P<shift>before last)": means.shifted,
    rf"(?P<shift>last|previous|prior|this|current|next) {_UNIT}s?": means.shifted,
    "(?P<unit>year|month)[ -]to[ -]date": means.so_far,
    "(?P<unit>y)td": means.so_far,
    "(?P<shift>(?:the day before )?yesterday|today|tomorrow)s?": means.shifted,
    "(?:the )?(?P<shift>day after tomorrow)": means.shifted,
}

FORMS_AHEAD: dict[str, means.Meaning] = {
    rf"{_ON}(?:the )?{_DATE}": means.shifted,
    r"(?:(?<=by |on )|(?<=before )|(?<=due )|^)(?P<date>\d\d?/\d\d?)": means.shifted,
    "tonight|this (?:morning|afternoon|evening)": means.shifted,
    rf"(?:(?:this|the) coming |(?:the (?=f))?(?P<shift>this|next|following) )?{_WEEKDAY}": (
        means.weekday
    ),
    rf"{_WEEKDAY},? (?:of )?{_WHICH} week": means.weekday,
    rf"(?:the )?{_WEEKDAY}(?:,? (?:of )?the week)? (?P<shift>after next)": means.weekday,
    rf"(?P<shift>this|next) week(?:,|'s)? (?:on |by |say )?{_WEEKDAY}": means.weekday,
    "(?<=before )the (?P<unit>week)(?P<end>end)": means.shifted,
    "(?:(?P<shift>this|next)|the) weekend": means.weekday,
    rf"{_END} (?:{_WHICH} |the )?(?:work(?:ing)? )?{_UNIT}": means.shifted,
    rf"(?:{_END} (?:the )?|the )(?P<unit>week) (?P<shift>after next)": means.shifted,
    "(?P<end>eo)(?P<unit>[wmqy])": means.shifted,
    "(?:the|this) (?P<unit>week|month)(?P<end>'s end| is out|'s out)": means.shifted,
    "(?:(?P<shift>next) )?(?P<unit>month|quarter|(?<=by |re )year)(?:'s)?[ -](?P<end>end)": (
        means.shifted
    ),
    "within the (?P<unit>week|month)": means.shifted,
    rf"{_END} {_MONTH}(?: {_YEAR})?": means.named_month,
    rf"{_END} q(?P<count>[1-4])(?: {_YEAR})?": means.numbered_quarter,
    rf"(?:within|in|inside) (?:the next )?{_COUNT} {_LENGTH}s?(?:'? time)?": means.later,
    rf"(?:within|in) the next {_LENGTH}": means.later,
    rf"{_COUNT} {_LENGTH}s? (?:(?:from|on) )?(?:now|(?P<shift>today|tomorrow)|{_WEEKDAY})": (
        means.later
    ),
    rf"(?:(?<=give me )|(?<=you have )|(?<=you've got )){_COUNT} {_LENGTH}s?": means.duration,
    rf"{_ON}the (?P<day>{ORDINAL}){_NO_NOUN}": means.day_of_month,
    rf"(?:the )?(?P<day>{ORDINAL}) (?:day )?of (?:{_WHICH}|the) month": means.day_of_month,
}
