"""Whether a quote that is really there also says what the model claims."""

from datetime import date
from enum import Enum, auto

from ..deadlines import find_times
from ..draft import settling
from ..draft.decisions import leaves_open
from ..draft.tagging import content_stems, language_of, match_keys
from .evidence import Evidence, Quote

#: A quote with no more content words than this, such as "Agreed", leans on what came before.
_LEANS = 3
#: The share of a decision's words that must be said in or around its quote.
_SAID, _SAID_WITH_NO_CUE = 0.4, 0.8


class Support(Enum):
    NONE = auto()
    WEAK = auto()
    FIRM = auto()


def is_about(claim: str, quote: Quote, evidence: Evidence) -> bool:
    said = evidence.sentence(quote)
    if _is_translated(claim, said) or not _keys(claim) or _keys(claim) & _keys(said):
        return True
    return len(_keys(said)) <= _LEANS and bool(_keys(claim) & _keys(evidence.before(quote)))


def decision_support(claim: str, quote: Quote, evidence: Evidence, today: date) -> Support:
    said, after = evidence.sentence(quote), evidence.after(quote)
    if settling.STILL_OPEN.search(said):
        return Support.NONE
    is_agreed = any(settling.AGREES.search(text.strip()) for text in after)
    is_refused = settling.PROPOSES.search(said) and any(map(settling.OBJECTS.search, after[1:2]))
    if not (is_agreed or settling.DECLARES.search(said)) and (leaves_open(said) or is_refused):
        return Support.WEAK
    around = " ".join([evidence.before(quote), said, *after])
    days = {time.day for time in find_times(around, today)}
    if any(time.day and time.day not in days for time in find_times(claim, today)):
        return Support.WEAK
    keys = _keys(claim)
    # "The tests are slow" has most of the words of "Drop the slow tests", and decides nothing.
    cues = (settling.DECLARES, settling.LAYS_DOWN, settling.PROPOSES, settling.AGREES)
    share = _SAID if is_agreed or any(cue.search(said) for cue in cues) else _SAID_WITH_NO_CUE
    is_said = _is_translated(claim, said) or len(keys & _keys(around)) >= share * len(keys)
    return Support.FIRM if is_said else Support.WEAK


def _keys(text: str) -> set[str]:
    return match_keys(content_stems(text) - {"hav", "are", "was", "has", "will"})


def _is_translated(claim: str, said: str) -> bool:
    """Words in two languages cannot be compared."""
    return language_of(claim) != language_of(said)
