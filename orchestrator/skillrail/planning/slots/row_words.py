"""The words in which rows are selected and summed up, in English and Chinese."""

import re

from skillrail.planning.coverage.account import covers, matched, positions, touches
from skillrail.planning.text import lexicon
from skillrail.planning.text.words import HAN, QUOTED, hidden, whole_words

AGGREGATES = {
    "count": "how many|(?:total )?(?:number|count) of|(?<!not )(?<!n't )(?<!only )count(?:s|ing)?"
    "|多少[笔单个条张]|有?几[笔单个条]|(?<=订单)(?:数量?|量)|[笔单条个次]数|计数",
    "mean": "on average|averages?|(?<!i )mean|avg|平均[值数]?|均值",
    "max": "max(?:imum)?|(?:highest|largest|biggest)(?: single)?|最[大高]值?(?:的一[笔单])?",
    "min": "min(?:imum)?|(?:lowest|smallest|cheapest)(?: single)?|最[小低]值?(?:的一[笔单])?",
    "sum": r"(?:grand |sub)?total(?:s|led|ed|ling)?|sum(?:s|med)?|add(?:ed)?(?= (?:\S+ ){0,2}up)"
    "|how much|合计|求和|加总|加起来|总[和计额数]?",
}
OPERATORS = {
    ">=": "at least|no less than|>=|≥|不[低少小]于|至少|大于等于",
    "<=": "at most|no more than|up to|<=|≤|不超过|不[高大]于|小于等于",
    ">": "over|above|(?:more|greater|larger|bigger|higher) than|exceed(?:s|ing)?|>|[大高多]于|超过",
    "<": "under|below|(?:less|fewer|smaller|lower) than|<|[小低少]于|不[到足]",
}
TRAILING_OPERATORS = {
    ">=": "or (?:more|over|above)|and (?:over|above|up)|及?以上",
    "<=": "or (?:less|under|below)|and (?:under|below)|及?以[下内]",
}
WITHOUT = (
    "without|except(?: for)?|exclud(?:e|ing)|(?:but )?not(?: counting| including| for| in)?"
    "|(?<=one )but|(?<=all )but|(?:don['’]?t|do not) (?:count|include)|other than|apart from"
    "|(?<=, )minus|leav(?:e|ing) out|ignor(?:e|ing)|skip(?:ping)?|omit(?:ting)?|drop(?:ping)?"
    "|remov(?:e|ing)"
    "|除了|除去|排除|不包[括含]|不含|不算|不要|不统计|去掉|去除|剔除|忽略|跳过"
)
ONLY = "only|just|solely|[只仅](?:统计|汇总|包[括含]|[看要算给建为限写])?"
EACH = (
    "(?:(?:grouped|group|broken down|break(?: it)? down|split) )?by|per"
    "|(?:for |in |of )?(?:each|every)|across|按照?|每一?[个位种类]?|各个?"
)
PERIODS = {
    "day": "(?:by|per) day|按[天日]",
    "week": "(?:by|per) week|按周",
    "month": "(?:by|per|for each) month|monthly(?= (?:§|total|sum))|按月份?|各月份?|每个?月(?=的)",
    "quarter": "(?:by|per|for each) quarter|quarterly(?= (?:§|total|sum))|按季度?|各季度",
    "year": "(?:by|per|for each) year|(?:yearly|annual)(?= (?:§|total|sum))|按年[份度]?",
}
RANKING = "most|best|highest|biggest|largest|最[多好高大]"
ROWS = (
    "(?:order|row|record|transaction|line|one|purchase|deal|item|ticket)s?|entries"
    "|订单|记录|数据|交易|单子?"
)
#: With no space to end a name, one of these does: 各地区销售额.
MEASURES_IN_CHINESE = re.compile("销售额|营业额|金额|销量|数量|收入|费用|利润|成本|支出|工时")
_TEAM = "teams?|departments?|dept|squads?|团队"
KIND = f"{_TEAM}|projects?|项目"
A_TEAM = re.compile(rf"(?:{_TEAM}|组|部门?)$|^team ", re.IGNORECASE)
TEAM_LABEL = re.compile(rf" ?(?:{_TEAM})$|^team ", re.IGNORECASE)

_CUES = whole_words(
    "|".join([*AGGREGATES.values(), *OPERATORS.values(), *TRAILING_OPERATORS.values()])
    + f"|{WITHOUT}|{ONLY}|{'|'.join(PERIODS.values())}|{EACH}|{RANKING}|add|down|alone|equals"
    "|least|where|whose|worth|between|include|(?:owned|assigned)(?= by| to)|excluded|columns?|i"
    "(?:['’]\\w+)?|my|我的?"
    r"|[$€£¥]?\d[\d,.]*(?:k| ?[万千])?(?: ?(?:dollars|euros|pounds|元|块钱?))?"
    "|哪一?[个位种些]|除外?|[以之]?外|之间|不[用要]?建"
)
_CLOSED = [lexicon.COURTESY, lexicon.GRAMMAR, lexicon.NEGATION, lexicon.CONDITION]
_CLOSED += [lexicon.SENDING, lexicon.TIME]
_OPEN = lexicon.MAKING, lexicon.SMALL_TALK, lexicon.RESTRICTION, lexicon.STEP
_WORD = re.compile(rf"per(?=-)|[^\W{HAN}]+(?:[-&.][^\W{HAN}]+)*|[{HAN}]")
#: Beside a name, or as one is written, even the job's own word is one: "for Mobile and data".
_IN_A_LIST = re.compile(
    r"§ (?:and|&) (\w+)(?=$|[,.;]| and | □)|\b(?:for|except|without|only) (\w+)(?=(?:,| and) §)"
    r"|\b(?:for|except|without|excluding|only) ([A-Z][a-z]+)\b(?! [A-Z])",
    re.ASCII,
)
_A_KIND = whole_words(KIND)
_A_COLUMN = re.compile(
    rf"\b(?:by|per|each) (?:the )?(\w+(?: (?:{ROWS}|value)\b)?)", re.ASCII | re.I
)
_BEFORE_A_KIND = re.compile(rf"\w+(?=(?:(?: and)? \w+)? (?:{KIND})\b)", re.ASCII | re.IGNORECASE)
#: These have a meaning alone, but beside a name they are part of it: 华中, 成都, 费用.
_JOINS_A_NAME = re.compile("成都|(?<=§)[中用点]|(?:[中用]|(?<![生做理建转写])成)(?=§)")


def with_names_marked(text: str, known: set[int], *, has_columns: bool) -> str:
    """Each character of a word that means nothing to the planner or the job is a §."""
    closed, common = matched(text, _CUES, *_CLOSED), matched(text, *_OPEN)
    labelled, kinds = matched(text, _BEFORE_A_KIND), matched(text, _A_KIND)
    # Where any column may be meant, "team" and the "line" of "by product line" are names too.
    columns = (
        kinds | positions(m.span(1) for m in _A_COLUMN.finditer(text)) if has_columns else set()
    )
    names = matched(text, QUOTED)
    for word in _WORD.finditer(text):
        span, before = word.span(), text[: word.start()]
        # "The Data team" and "for Will" name something, though each word has another use.
        is_proper = bool(word[0][1:] and word[0].istitle() and re.search(r"\w $", before))
        if covers(closed, span):
            is_name = False
        elif covers(columns, span):
            is_name = True
        elif covers(labelled, span) and before and (is_proper or not covers(common, span)):
            is_name = is_proper or word[0] == "data" or not covers(known, span)
        else:
            is_name = not covers(known | kinds, span) and (is_proper or not touches(common, span))
        names |= positions([span] * is_name)
    listed = _IN_A_LIST.finditer(hidden(text, names, "§"))
    names |= positions(item.span(item.lastindex or 0) for item in listed) - closed - kinds
    in_chinese = hidden(text, {at for at in names if not text[at].isascii()}, "§")
    return hidden(text, names | (matched(in_chinese, _JOINS_A_NAME) - known), "§")
