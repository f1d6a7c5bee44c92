"""Reads when a request's effects are to take place: "post it tomorrow at 9".

A time counts only where it is clear and can be about nothing else. Any other stays unused.
"""

import re
from datetime import UTC, datetime

from skillrail.engine.plan import Plan, RunRequest, SendTime
from skillrail.planning.coverage import remarks
from skillrail.planning.coverage.account import MAX_CHARS, Account, covers, matched, touches
from skillrail.planning.draft import IncompletePlan
from skillrail.planning.text import lexicon
from skillrail.planning.text.words import EMAIL, QUOTED, URL, WORD, Span, blanked, hidden
from skillrail.sdk.dates.times import Moment, find_moments

_JOINT = re.compile(r"[,;，；。]|\. |\b(?:and|then)\b|然后|并且?|接着", re.IGNORECASE)
_SENDS = lexicon.any_of(lexicon.SENDING.pattern, "tell|ping|remind|announce|drop|发|告诉")
_AT_ONCE = lexicon.any_of("now|right away|straight away|immediately|asap|马上|立即|立刻|现在")
_LEAD = re.compile(r"(?:\bon |在|于)$", re.IGNORECASE)
_DUE = re.compile(r"\b(?:due|deadline:?)(?: on| by)? $|截止[到至]?$", re.IGNORECASE)
_MORE_OF_A_TIME = re.compile(
    r"\d|time|zone|\b(?:utc|gmt|[ecmpbijk][sd]?t|cest)\b|时[间区]", re.IGNORECASE
)
#: After these, a time is a bound, or tells which thing is meant.
_OF_SOMETHING = re.compile(
    r"\b(?:by|before|after|until|till|from|since|for|of|about|around|due|to|or|is|are|was|the|an?"
    r"|meetings?|calls?|demos?|reviews?|sync|stand-?up|session|event|appointment|room|table)"
    r"[ ,]*$|(?:从|到|截止|大约)$",
    re.IGNORECASE,
)
_BOOKS = lexicon.any_of("book|reserve|reschedule|预[订定约]")
_GOES_ON = re.compile(r"['’]s\b|[的前]|[之以][前后]|左右|[多到至开]| ?[-–~]| (?:to|or) \d", re.I)


def read_send_time(plan: Plan, account: Account, run_request: RunRequest, now: datetime) -> None:
    """Sets `plan.send_at`, and enters its words as used.

    A time that cannot be met is left to the person who confirms. If nobody will be asked, that
    would be to send at once, so it raises IncompletePlan.
    """
    text = blanked(account.text[:MAX_CHARS], QUOTED, EMAIL, URL)
    if lexicon.RECURRENCE.search(hidden(text, account.filled)):
        return
    if not (named := [one for one in find_moments(text, now) if _may_say_when(one, text, account)]):
        return
    moment = named[0]
    words = account.text[moment.start : moment.end]
    if not (fault := _fault(moment, now) or _doubt(named, text, plan, account)):
        plan.send_at = SendTime(words=words, time=moment.readings[0])
        account.used |= set(range(moment.start, moment.end))
        return
    account.doubtful |= {at for one in named for at in range(one.start, one.end)}
    if run_request.confirmed:
        raise IncompletePlan(
            plan,
            f"“{words}” {fault}. Nothing was run, since it would have been sent at once.",
            code="UNCLEAR_TIME",
            suggestion="End the request with one day and hour to come, such as “tomorrow at 9am”.",
        )
    plan.warnings.append(f"“{words}” {fault}, so an approval sends at once.")


def opening_time(text: str) -> int:
    """Where an order to send begins after "Tomorrow at 9,", which says nothing of the skill."""
    if not (_SENDS.search(text) and lexicon.TIME.search(text[:30])):
        return 0
    first = next(iter(find_moments(text[:100], datetime.now(UTC))), None)
    if not (first and first.readings and text[: first.start].lower() in ("", "on ")):
        return 0
    return (
        0 if _GOES_ON.match(text, first.end) else len(text) - len(text[first.end :].lstrip(" ,，"))
    )


def _may_say_when(moment: Moment, text: str, account: Account) -> bool:
    """Not in a message, a deadline or an aside, nor a day that tells which thing is meant."""
    span, before = moment[:2], text[: moment.start]
    if covers(account.filled, span) or touches(remarks.asides(text), span) or _DUE.search(before):
        return False
    if moment.readings and not touches(account.filled, span):
        return True
    words = (word for word in account.unused() if moment.start <= word[0] < moment.end)
    is_of_data = _OF_SOMETHING.search(_LEAD.sub("", before)) or _GOES_ON.match(text, moment.end)
    return not is_of_data and any(not covers(account.harmless, word) for word in words)


def _fault(moment: Moment, now: datetime) -> str | None:
    if not moment.readings:
        return "is not one day and hour"
    if all(reading <= now for reading in moment.readings):
        return "has passed"
    if moment.readings[1:]:
        return f"can mean {' or '.join(f'{one:%a %F %R}' for one in moment.readings[:2])}"
    return None


def _doubt(named: list[Moment], text: str, plan: Plan, account: Account) -> str | None:
    start, end = span = named[0][:2]
    before, after = _LEAD.sub("", text[:start]), text[end:]
    others = [word for word in account.unused() if not start <= word[0] < end]
    qualifiers = matched(text, lexicon.TIME, lexicon.NEGATION, _MORE_OF_A_TIME)
    if named[1:] or any(touches(qualifiers, word) for word in others):
        return "may not be all that is said of the time"
    if (
        _OF_SOMETHING.search(before)
        or _GOES_ON.match(after)
        or _BOOKS.search(hidden(text, account.filled))
        or touches(account.conditions | account.filled, span)
        or any(_is_beside(word, span, text) for word in others)
    ):
        return "may not say when to send"
    rest = hidden(text, {*account.filled, *range(start, end)}, " ")
    rest = hidden(rest, lexicon.courtesy(rest) - matched(rest, _AT_ONCE), " ")
    verbs = [verb.start() for verb in _SENDS.finditer(rest)]
    clause = _clause(text, span)
    opens = not WORD.search(hidden(before, lexicon.courtesy(before), " "))
    if any(word.start() >= min([clause[0], *verbs]) for word in _AT_ONCE.finditer(rest)):
        return "may not be all that is said of the time"
    if opens:
        return None
    # It stands with the verb of sending or after it; with no such verb, in the last clause.
    if clause[1] <= (verbs[0] if verbs else len(rest.rstrip(" .。,，!")) - 1):
        return "may not say when to send"
    effects = [step for step in plan.upcoming() if step.is_effect]
    is_one_order = not verbs[1:] and not (effects[1:] and _JOINT.search(before.rstrip(" ,，")))
    return None if is_one_order else "may be for only part of what is sent"


def _clause(text: str, span: Span) -> Span:
    joints = [joint.span() for joint in _JOINT.finditer(text)]
    start = max((end for _, end in joints if end <= span[0]), default=0)
    return start, min((begin for begin, _ in joints if begin >= span[1]), default=len(text))


def _is_beside(word: Span, span: Span, text: str) -> bool:
    """As in "the retro tomorrow at 9", or "9am London time"."""
    between = text[word[1] : span[0]] if word[0] < span[0] else text[span[1] : word[0]]
    is_a_condition = lexicon.CONDITION.match(text, word[0])
    return between.strip(" (（").lower() in ("", "on", "in") and not is_a_condition
