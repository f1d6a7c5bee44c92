"""The decisions that a meeting plainly makes, and does not take back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from _shared.spoken_language import is_chinese

from . import settling
from .boundaries import ANNOUNCES
from .remarks import is_ceremony, tidied
from .sentences import Act, Reading, Sentence
from .tagging import content_stems

#: How many of the latest decisions a sentence can repeat or overturn.
_MEMORY = 30
#: How many sentences may lie between a proposal and the answer to it.
_REACH = 4
#: A meeting is brisk if it has fewer content words than this, or this share of task sentences.
_BRISK_WORDS, _BRISK_TASKS = 600, 0.03
_DECIDING = content_stems(
    "decided decision agreed settled final going let have are will actually instead scrap"
) | {"决定", "同意", "确定", "建议", "最终", "还是"}
_WE_WILL = re.compile(
    r"\b(?:we(?:'ll| will|'re| are)|will be|let's|make (?:it|that))\b|改[为成到用]|还是|那就", re.I
)


@dataclass
class Decided:
    #: The wording of each decision that stands, by the index of its sentence.
    plain: dict[int, str] = field(default_factory=dict)
    #: Sentences that read like decisions, in talk too loose to be sure of it.
    doubtful: set[int] = field(default_factory=set)
    #: Decisions that were taken back.
    withdrawn: set[int] = field(default_factory=set)


def is_brisk(sentences: Sequence[Sentence], acts: Sequence[Act]) -> bool:
    """In a brisk meeting, "we close on Sundays" decides and "okay" agrees. In loose talk, not."""
    words = sum(len(sentence.stems) for sentence in sentences)
    is_businesslike = acts.count(Act.TASK) >= _BRISK_TASKS * len(acts) and words < 6 * len(acts)
    return words < _BRISK_WORDS or is_businesslike


def find_decisions(sentences: Sequence[Sentence], readings: Sequence[Reading]) -> Decided:
    acts = [reading.act for reading in readings]
    found, brisk = Decided(), is_brisk(sentences, acts)
    taken_back_at = -_REACH
    for at, sentence in enumerate(sentences):
        overturned = _overturned(at, sentences, acts, list(found.plain)[-_MEMORY:])
        for earlier in overturned:
            del found.plain[earlier]
            found.withdrawn.add(earlier)
            taken_back_at = at
        replaces = at - taken_back_at < 2 and _WE_WILL.search(sentence.text)
        if not subject_of(sentence):
            if settled := _closed(at, sentences, acts):
                _add(found, settled.pop(), sentences)
        elif _is_objected_to(at, sentences, settling.REFUSES):
            continue
        elif _declares(sentence, brisk) or _is_agreed_to(at, sentences, acts, brisk):
            _add(found, at, sentences)
        elif (acts[at] is Act.DECISION or replaces) and _may_decide(at, sentences):
            is_marked = sentence.has("SETTLE", "RULE", "LETS", "WE_WILL")
            if replaces or (brisk and (readings[at].is_sure or is_marked)):
                _add(found, at, sentences)
            elif brisk or (readings[at].is_sure and settling.LAYS_DOWN.search(sentence.text)):
                found.doubtful.add(at)
        elif is_chinese(sentence.text) and _is_agreed_to(at, sentences, acts, brisk=True):
            found.doubtful.add(at)  # no model of likely decisions knows Chinese
    found.doubtful -= found.plain.keys() | found.withdrawn
    return found


def leaves_open(text: str) -> bool:
    return _is_not_meant(text) or bool(settling.STILL_OPEN.search(text))


def _is_not_meant(text: str) -> bool:
    """Whether the words only ask, muse or report. A tag is no question: "The van, agreed?"."""
    asks = re.search(r"[?？]|吗\W*$", text) and not re.search(r"[,，][^,，]{1,14}[?？]$", text)
    muses = re.search(
        r"^(?:\w+,? )?(?:if|suppose|imagine|unless|once)\b"
        r"|\b(?:maybe|perhaps|might|we could|we'd|would)\b"
        r"|^(?:\w{1,3}，)?(?:如果|要是|假如|假设|万一)|也许|或许|可能|说不定",
        text,
        re.IGNORECASE,
    )
    return bool(asks or muses or _is_from_elsewhere(text))


def subject_of(sentence: Sentence) -> set[str]:
    """What it would decide about. "That's settled" and "let's do that" name nothing."""
    text = settling.CLOSES.sub("", settling.AGREES.sub("", sentence.text))
    if settling.NODS.search(text):
        return set()
    stems = content_stems(text) if text != sentence.text else set(sentence.stems)
    return stems - _DECIDING or {time.text for time in sentence.times}


def _is_from_elsewhere(text: str) -> bool:
    cue = settling.DECLARES.search(text)
    if not cue:
        return bool(settling.ELSEWHERE.search(text) or settling.OTHERS_DECIDE.search(text))
    # In "We've decided to keep last year's prices", the past is part of the decision.
    is_simple_past = re.search(r"\b(?:we|was) (?:decided|agreed|chose)", cue[0], re.IGNORECASE)
    dated = is_simple_past and re.search(r"(?:last \w+|yesterday|ago)\W*$", text)
    before = re.split(r"\b(?:but|so|now|today)\b|但|现在|今天", text[: cue.start()])[-1]
    return bool(dated or settling.ELSEWHERE.search(before))


def _declares(sentence: Sentence, brisk: bool) -> bool:
    text = sentence.text
    if not (cue := settling.DECLARES.search(text)) or _is_from_elsewhere(text):
        return False
    lead = re.split(r"\b(?:so|but)\b|所以|那就|因此", text[: cue.start()], flags=re.IGNORECASE)[-1]
    clause = re.split("[,，;；]", lead)[-1]
    is_supposed = re.search(r"\b(?:if|unless|suppose|once)\b|如果|要是|假如|假设|万一", lead, re.I)
    closes = settling.CLOSES.search(text, cue.start())
    if is_supposed or (settling.UNSETTLES.search(clause) and not closes):
        return False
    if re.search(r"[?？]|吗\W*$", text) and not re.search(r"[,，][^,，]{1,14}[?？]$", text):
        return False
    # In a long speech, 决定 tells a story or means "determines".
    is_speech = is_chinese(text) and not brisk and (len(text) > 60 or cue.start() > 12)
    # In loose talk, so do "we chose" and "we go for".
    is_story = not brisk and (cue[0].endswith(("chose", "it is")) or "early on" in text)
    is_story |= not brisk and re.match(r"we go\b", cue[0], re.IGNORECASE) is not None
    return not (is_speech or is_story or settling.STILL_OPEN.search(text))


def _is_agreed_to(at: int, sentences: Sequence[Sentence], acts: Sequence[Act], brisk: bool) -> bool:
    sentence = sentences[at]
    frame = settling.PROPOSES.search(sentence.text)
    if not frame or settling.PROCEDURE.match(sentence.text, frame.end()):
        return False
    lead = sentence.text[: frame.start()]
    if re.search(
        r"n't\b|\b(?:not|if|wh\w+)\b|[不没]|如果", lead, re.I
    ) or settling.ELSEWHERE.search(lead):
        return False
    if not brisk and len(subject_of(sentence)) < 2:
        return False
    for answer in sentences[at + 1 : at + 1 + _REACH]:
        if answer.speaker and answer.speaker == sentence.speaker:
            if settling.PROPOSES.search(answer.text) and subject_of(answer):
                return False
        elif settling.OBJECTS.search(answer.text):
            return False
        elif settling.AGREES.search(answer.text) and "?" not in answer.text:
            return True
        elif settling.NODS.search(answer.text):
            if brisk and acts[at] is not Act.TASK:
                return not _is_objected_to(at, sentences)
        elif len(answer.stems) > 2:
            return False
    return False


def _may_decide(at: int, sentences: Sequence[Sentence]) -> bool:
    text = sentences[at].text
    frame = settling.PROPOSES.search(text) or re.search("[我咱]们", text)
    is_procedure = frame and settling.PROCEDURE.match(text, frame.end())
    is_aside = is_procedure or is_ceremony(sentences[at]) or re.search("whether|决定[了着]", text)
    return not (is_aside or leaves_open(text) or _is_objected_to(at, sentences))


def _is_objected_to(
    at: int, sentences: Sequence[Sentence], objects: re.Pattern[str] = settling.OBJECTS
) -> bool:
    """Whether it is a proposal that the next speaker turns down."""
    answers = [s for s in sentences[at + 1 : at + _REACH] if s.turn == sentences[at].turn + 1]
    is_proposal = settling.PROPOSES.search(sentences[at].text)
    return bool(is_proposal) and any(objects.search(s.text) for s in answers[:2])


def _closed(at: int, sentences: Sequence[Sentence], acts: Sequence[Act]) -> list[int]:
    """For words such as "That's settled", the sentences that they may settle."""
    text = sentences[at].text
    closes = settling.CLOSES.search(text)
    if not (closes or settling.SUMS_UP.search(text)) or leaves_open(text):
        return []
    near = [n for n in range(max(0, at - _REACH), at) if subject_of(sentences[n])]
    likely = [
        n for n in near if acts[n] is Act.DECISION or settling.PROPOSES.search(sentences[n].text)
    ]
    following = [at + 1] if _gives_the_outcome(at + 1, sentences) else []
    if not closes:
        return [] if likely else following
    stated = [
        n
        for n in near[-1:]
        if acts[n] is Act.NOTHING
        if not (leaves_open(sentences[n].text) or settling.COMPLAINS.search(sentences[n].text))
    ]
    return likely or following or stated


def _gives_the_outcome(at: int, sentences: Sequence[Sentence]) -> bool:
    """Whether the speaker who has just closed a matter goes on to say how."""
    if at == len(sentences) or (sentence := sentences[at]).turn != sentences[at - 1].turn:
        return False
    text = sentence.text
    if not subject_of(sentence) or ANNOUNCES.search(text) or is_ceremony(sentence):
        return False
    frame = settling.SETS_A_COURSE.search(text)
    is_course = frame and not settling.PROCEDURE.match(text, frame.end())
    is_announced = settling.ANNOUNCES_THE_OUTCOME.search(sentences[at - 1].text)
    return bool(is_course or is_announced) and not leaves_open(text)


def _overturned(
    at: int, sentences: Sequence[Sentence], acts: Sequence[Act], standing: Sequence[int]
) -> list[int]:
    sentence = sentences[at]
    takes_back = settling.TAKES_BACK.search(sentence.text)
    overturns = takes_back or settling.OVERTURNS.search(sentence.text)
    # "Scratch that, nothing is decided" leaves the matter open by taking it back.
    is_idle = _is_not_meant if takes_back else leaves_open
    if not standing or not overturns or is_idle(sentence.text):
        return []
    subject = subject_of(sentence)
    if same := [n for n in standing if _same_subject(subject, subject_of(sentences[n]))]:
        # "We're not going" may only say again what was decided.
        said = settling.OVERTURNS.search(sentences[same[-1]].text)
        is_settling = takes_back or acts[at] is not Act.NOTHING or _WE_WILL.search(sentence.text)
        is_about_a_task = acts[at] in (Act.TASK, Act.REASSIGN, Act.DECLINE) and sentence.mentions
        return same[-1:] if is_settling and not is_about_a_task and (takes_back or not said) else []
    between = range(standing[-1] + 1, at)
    is_next = len(between) <= _REACH and all(acts[n] is not Act.TASK for n in between)
    swaps = "instead" in sentence.text and _WE_WILL.search(sentence.text) and len(subject) < 3
    return [standing[-1]] if is_next and (takes_back or swaps) and not sentence.mentions else []


def _same_subject(first: set[str], second: set[str]) -> bool:
    return len(first & second) >= max(1, min(len(first), len(second)) / 2)


def _add(found: Decided, at: int, sentences: Sequence[Sentence]) -> None:
    """One decision, said twice, is listed once. With a new date or number, the later stands."""
    sentence, subject = sentences[at], subject_of(sentences[at])
    for earlier in list(found.plain)[-_MEMORY:]:
        other, old = sentences[earlier], subject_of(sentences[earlier])
        (ours, bare), (theirs, old_bare) = _figures(sentence), _figures(other)
        if ours and theirs and ours != theirs:
            if bare and bare == old_bare:
                del found.plain[earlier]
                found.withdrawn.add(earlier)
        elif len(subject & old) > 0.6 * min(len(subject), len(old)):
            if len(subject) <= len(old) and not settling.PROPOSES.search(other.text):
                return
            del found.plain[earlier]
    found.plain[at] = wording_of(sentence)


def _figures(sentence: Sentence) -> tuple[set[str], set[str]]:
    """Its dates and numbers, and the subject without them."""
    said = [time.text for time in sentence.times]
    numbers = {
        t.text for t in sentence.tokens if t.tag in ("CD", "m") and t.text not in "".join(said)
    }
    days = {str(time.day or time.text) for time in sentence.times}
    return days | numbers, {
        stem for stem in subject_of(sentence) if stem not in " ".join(said).lower()
    }


def wording_of(sentence: Sentence) -> str:
    """ "Shall we move the launch?" is "Move the launch."."""
    text = tidied(sentence.text)
    frame = settling.PROPOSES.match(text)
    if frame and text[frame.end() :][2:]:
        rest = re.sub(r"(?:吧|，?(?:怎么样|好不好|如何))?\W*$", "", text[frame.end() :])
        return tidied(rest)
    return text
