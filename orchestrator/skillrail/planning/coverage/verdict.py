"""Decides what the words that a plan leaves unused mean for it: nothing, a wait, or a refusal."""

import re

from skillrail.engine.plan import Plan, RunRequest
from skillrail.planning.coverage.account import (
    MAX_CHARS,
    MAX_PHRASE,
    Account,
    covers,
    matched,
    positions,
    touches,
)
from skillrail.planning.dates import date_spans
from skillrail.planning.draft import IncompletePlan
from skillrail.planning.text import lexicon
from skillrail.planning.text.words import QUOTED, blanked

#: Before an unknown word, these make it a step: "and shred it", "then print".
_NEXT_STEP = re.compile(
    r"(?:\band|\bthen|[,;.]) (?:also |please )?"
    r"(?P<verb>[a-z]+)(?= (?:it|them|the (?:result|output))\b)"
    r"|\bthen (?P<last>[a-z]+)|(?:然后|并且?|接着)再?(?:把它)?(?P<han>[^\x00-\x7f]{2})",
    re.IGNORECASE,
)


def judge(plan: Plan, account: Account, run_request: RunRequest) -> None:
    """Sets `plan.unused`. Raises IncompletePlan for words that ask for another result."""
    unused = account.unused()
    plan.unused = account.phrases(unused)
    if account.is_in_doubt and not unused and plan.has_effect():
        plan.unused = [account.text[:MAX_PHRASE]]
    # "Just" is small talk, but not in "just the North".
    harmless = account.harmless - (
        matched(account.text[:MAX_CHARS], lexicon.JUST) - account.doubtful
    )
    open_words = [word for word in unused if not covers(harmless, word)]
    if not open_words:
        return
    if plan.has_effect():  # a person can wait for a condition or a time, but not change a result
        changes = _changes(account, run_request, with_times=False)
        open_words = [word for word in open_words if not touches(account.conditions, word)]
    else:
        changes = _changes(account, run_request, with_times=True) | account.strict
    if any(touches(changes, word) for word in open_words):
        said = {account.text[slice(*word)] for word in open_words if touches(changes, word)}
        phrases = [phrase for phrase in plan.unused if any(word[:20] in phrase for word in said)]
        named = ", ".join(f"“{phrase}”" for phrase in phrases[:5])
        raise IncompletePlan(
            plan,
            f"{' and '.join(dict.fromkeys(plan.skills))} cannot do this part of the request: "
            f"{named}. Nothing was run.",
            code="UNUSED_WORDS",
            suggestion="Ask for what it can do, or give what you mean as an input.",
            hints={"skill": {"name": plan.skills[0]}},
        )


def _changes(account: Account, run_request: RunRequest, *, with_times: bool) -> set[int]:
    text = blanked(account.text[:MAX_CHARS], QUOTED)
    found = account.changes | matched(text, lexicon.RESTRICTION, lexicon.STEP, lexicon.SENDING)
    found |= positions(step.span(step.lastgroup or 0) for step in _NEXT_STEP.finditer(text))
    if with_times:
        found |= matched(text, lexicon.RECURRENCE) | positions(date_spans(text, run_request.today))
    return found
