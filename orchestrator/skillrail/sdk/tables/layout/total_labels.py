"""The words with which a row says that it sums up other rows."""

import re

from skillrail.sdk.tables.cells import Cell, fold

# Unlike "Total" and 汇总, these are never a customer or a task.
_CERTAIN = r"(?:grand|sub)[ -]?totals?|(?:gesamt|zwischen)summe|[合总總小共累] *[计計]"
_WORDS = r"(?:(?:grand|sub)[ -]?)?totals?|sum|(?:gesamt|zwischen)?summe|gesamt|totaal|totale|итого"
_CHINESE = r"[合总總小共累] *[计計]|汇总|匯總|总和|总额"
_WHAT = (
    r"net|gross|overall|running|page|day|daily|week(?:ly)?|month(?:ly)?|year(?:ly)?|ytd|sales"
    r"|amount|revenue|hours|[本当每]?[页日周月季年]度?|以上|金额|工时|销售额?"
)
_STATISTICS = r"average|avg|mean|median|count|min|max|平均[值数]?"
_COUNTS = r"(?:number of |total )?(?:row|record)s?(?: count)?|count|记录数|[总條条笔行]+数"
_EVERYTHING = r"^(?:all|overall)\b|^全部"
_MENTION = re.compile(
    rf"(?i)\b(?:{_WORDS})\b|{_CHINESE}|^(?:{_STATISTICS}|{_COUNTS})\W*$|{_EVERYTHING}"
)
_LONGEST_LABEL = 60

#: Each of the words above holds one of these, which are far quicker to look for.
HINTS = (
    *("tota", "sum", "gesamt", "итого", "计", "計", "总", "總", "平均", "数", "全部"),
    *(
        f"\n{start}"
        for start in ("all", "overall", "average", "avg", "mean", "count", "min", "max")
    ),
    *(f"\n{start}" for start in ("median", "row", "record", "number of")),
)
TOTAL = re.compile(rf"(?i)\W*(?:{_WHAT})? ?(?:{_WORDS}|{_CHINESE}) ?(?:{_WHAT})?\W*")
CERTAIN_TOTAL = re.compile(rf"(?i)\W*(?:{_WHAT})? ?(?:{_CERTAIN})\W*")
STATISTIC = re.compile(rf"(?i)(?:{_STATISTICS})\W*")
COUNT = re.compile(rf"(?i)(?:{_COUNTS})\W*")


def mentions_total(cell: Cell) -> bool:
    return isinstance(cell, str) and len(cell) <= _LONGEST_LABEL and bool(_MENTION.search(cell))


def subject_of(label: str) -> str:
    """The "north" of "North Total"."""
    return fold(_MENTION.sub("", label)).strip(" :-")
