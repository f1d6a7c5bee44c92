"""The parts of a request that are not about its result: asides and conditions.

An aside never stops a run with no effect, so each form is one that cannot ask for anything.
"""

import re

from skillrail.planning.coverage.account import matched, positions
from skillrail.planning.text import lexicon
from skillrail.planning.text.lexicon import DAYS, any_of
from skillrail.planning.text.words import blanked

_REST = r"(?:[^,.;!?，。；！？()（）]|\.(?=\w))*"
_OPENING = r"(?:^|(?<=[,.;!?:，。；！？(（])|(?<= [-–—] )|(?<=—)) ?"
_SENDS = (
    r"(?:post|send|shar|e-?mail|mail|publish|forward|notif|circulat"
    r"|(?:open|creat|fil|rais)\w* (?:\w+ )?ticket)\w*"
)
_READER = "boss|manager|board|director|ceo|cfo|accountant|auditors?|client"
_OCCASION = r"(?:the|my|our|an?|\w+'s) (?:\w+ )?(?:meeting|call|presentation|slides|deck|review)"
_DEADLINE = (
    rf"(?:by|before) (?:{DAYS}|tomorrow|tonight|noon|lunch|eod|(?:the )?end of (?:the )?day"
    rf"|\d\d?(?::\d\d)? ?[ap]m|{_OCCASION})"
)
_NOT_TO_SEND = any_of(
    rf"(?:but |and )?(?:don't|do not|no need to|never|without|no) (?:bother )?{_SENDS}{_REST}",
    rf"(?:that |so (?:that )?)?(?:i|we)(?:'ll| will| can|'m going to) {_SENDS}{_REST}",
    "(?:但是?)?(?:先|暂时)?(?:不要|不用|不必|无需|别|不)(?:[把往][^,，。]{0,8})?"
    f"(?:发|推送|通知|[建开提]工?单){_REST}",
    f"(?<![帮给替])我(?:自己|来|会|回头)+发{_REST}",
)
#: Who it is for, why, and by when.
_REASON = any_of(
    rf"for (?:(?:my|our|the) (?:{_READER}|records)(?: meeting)?|(?:my|our|the) "
    r"(?:presentation|slides"
    rf"|deck)|(?:tomorrow|{DAYS})'s (?:\w+ )?(?:meeting|review))(?: (?:tomorrow|today|on {DAYS}))?",
    _DEADLINE,
    rf"(?:{_OPENING}|(?:because|cos|since|as) )(?:i|we)(?: totally| just)? (?:missed|zoned out"
    r"|(?:wasn't|was not|weren't) (?:there|listening|at)|(?:was|were) (?:away|off|out|sick|late)"
    r"|(?:couldn't|didn't|could not|did not) (?:attend|make|join)|(?:just )?"
    r"(?:had|finished|got out of))"
    r"(?: it| sick| (?:the|this|that|our|an?|\w+'s) (?:\w+ )?(?:meeting|call|sync|stand-?up))?",
    rf"(?:{_OPENING}|(?:because|cos|since|as) )(?:i|we|he|she|they|(?:my|our|the) (?:{_READER}))"
    rf" (?:(?:needs?|wants?) (?:it|them|this)|(?:is|are) (?:waiting|asking)(?: for (?:it|them))?)"
    rf"(?: {_DEADLINE}| for {_OCCASION}| today| soon| asap| urgently)?(?=$|[,.;!?])",
    r"(?:i'm|i am|we're) (?:in a (?:rush|hurry)|swamped|busy|short (?:on|of) time)",
    r"so (?:that )?(?:i|we) can (?:catch up|(?:read|review|check|see|file) (?:it|them))(?: later)?",
    f"{_OPENING}(?:因为)?我(?:没(?:参加|去|听)成?|错过了|赶时间|急着?用)(?:这[次个场]|今天的)?"
    "(?:会议?)?",
    f"{_OPENING}(?:老板|领导|经理|我|(?:明天|下午|等会儿?|一会儿?)?(?:开会|汇报))"
    "(?:在等|在催|急着要|等着要|要[看用]|要(?=$|[,，。]))",
)


def asides(text: str) -> set[int]:
    """Never one that also restricts: "don't post it but skip Ana" asks for something."""
    changes = matched(text, lexicon.RESTRICTION, lexicon.STEP) - matched(text, any_of("without"))
    found = (aside.span() for form in (_NOT_TO_SEND, _REASON) for aside in form.finditer(text))
    return positions(span for span in found if changes.isdisjoint(range(*span)))


def conditions(text: str) -> set[int]:
    """Each reaches to the end of its clause. One that ends in 的话 reaches back to its start."""
    openings = lexicon.CONDITION.finditer(blanked(text, lexicon.COURTESY, lexicon.WHEN_DONE))
    clauses = (re.compile(_REST).match(text, opening.start()) for opening in openings)
    ahead = positions(clause.span() for clause in clauses if clause)
    return ahead | matched(text, re.compile("(?<![^,，。；])[^,，。；]*(?<!说)的话"))
