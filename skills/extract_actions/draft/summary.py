"""A summary in the speakers' own words: the purpose, then a point for each stretch of talk."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from _shared.spoken_language import is_chinese

from .phrasing import statement_of
from .sentences import Act, Sentence
from .words import NOUN, NUMBER, STOP

_SENTENCES_A_POINT, _FEWEST_POINTS, _MOST_POINTS = 9, 4, 7
#: A stretch has no point if its best sentence scores under this share of the meeting's best.
_FLOOR = 0.3
_CHATTER = ("?", "HERE", "IF", "RECAP", "THANKS", "ASK", "YOU", "LETS", "LET_ME", "I_WILL", "AWAY")
_VERBS = ("VERB", "VERB_ED", "VERB_S", "VERB_ING", "BE", "DONE", "LE", "NOT", "MUST")
#: Talk of who can do a task, and when. The table of actions has its outcome.
_HAGGLING = (Act.ACCEPT, Act.DECLINE, Act.REASSIGN, Act.REDATE, Act.CANCEL, Act.RECAP)
#: A word that broke off, or a sentence that did.
_BROKEN = re.compile(
    r"(?<![\w'.-])(?:[b-z]|th|wh|sh)(?![\w'.-])|^'?[Cc]ause\b|[a-z] (?:The|It|We|But|So|And)\b"
    r"|\b(?:and|but|or|so|the|an?|of|to|is|like|if)\W*$"
)


#: The purpose is stated within so many sentences, or in the first tenth of a long meeting.
_OPENING = 8
_SAYS_THE_PURPOSE = re.compile(
    r"\b(?:here (?:today )?(?:to|for)|agenda|(?:purpose|goal|aim|point) (?:of|for|today|is)"
    r"|(?:this|today's) (?:call |meeting |session )?is (?:\w+ ){0,4}(?:about|to|review|meeting)"
    r"|(?:talk|chat) about|discuss|go (?:over|through)|main (?:thing|item|topic)"
    r"|(?:items?|things?|topics?) (?:for )?(?:today|tonight)"
    r"|(?:let's|we (?:need|have|want) to) (?:plan|review|settle|agree|decide|figure|sort))\b"
    r"|(?:今天|这次|本次|这个会|咱们).*(?:讨论|商量|主要|议题|评审|复盘|[碰过对说聊定][一两下聊])|议[题程]",
    re.IGNORECASE,
)
#: A shorter meeting is covered by its summary's points.
_SENTENCES_FOR_TERMS = 120
_FEWEST_USES, _MOST_TERMS = 3, 6


def summarise(sentences: Sequence[Sentence], acts: Sequence[Act], names: Mapping[str, str]) -> str:
    """Above all the facts behind what was decided and assigned. `names` replace labels."""
    purpose = purpose_of(sentences, acts)
    best = _best_of_each_stretch(sentences, acts, purpose)
    chosen = best if purpose is None else sorted({purpose, *best})
    points: list[list[Sentence]] = []
    for at in chosen:
        follows_on = at - 1 in chosen and sentences[at - 1].turn == sentences[at].turn
        if follows_on:
            points[-1].append(sentences[at])
        else:
            has_lead_in = at != purpose and _has_lead_in(at, sentences, acts)
            points.append(list(sentences[at - has_lead_in : at + 1]))
    lines = [_worded(point, names) for point in points]
    if terms := recurring_terms(sentences):
        chinese = is_chinese(" ".join(sentence.text for sentence in sentences))
        listed = ("、" if chinese else ", ").join(terms)
        lines.insert(0, f"常提到：{listed}。" if chinese else f"Often mentioned: {listed}.")
    return "\n".join(lines)


def _best_of_each_stretch(
    sentences: Sequence[Sentence], acts: Sequence[Act], purpose: int | None
) -> list[int]:
    spread = Counter(topic for sentence in sentences for topic in sentence.topics)
    count = len(sentences)
    worth = {topic: math.log(1 + n) * math.log(1 + count / n) for topic, n in spread.items()}
    points = min(max(count // _SENTENCES_A_POINT, _FEWEST_POINTS), _MOST_POINTS, count)
    chosen = []
    for point in range(points):
        stretch = range(count * point // points, count * (point + 1) // points)
        scores = {at: (at != purpose) * _score(at, sentences, acts, worth) for at in stretch}
        best = max(stretch, key=scores.__getitem__)
        chosen.append((scores[best], best))
        for topic in sentences[best].topics:  # the next point should be about something else
            worth[topic] *= 0.5
    floor = max(chosen)[0] * _FLOOR
    return [at for score, at in chosen if score >= floor or acts[at] is Act.DECISION]


def _score(
    at: int, sentences: Sequence[Sentence], acts: Sequence[Act], worth: Mapping[str, float]
) -> float:
    sentence = sentences[at]
    outcomes = (
        n for n in range(at + 1, min(at + 9, len(acts))) if acts[n] in (Act.TASK, Act.DECISION)
    )
    explains = any(sentence.topics & sentences[n].topics for n in outcomes)
    beside = (n for n in (at - 1, at + 1) if 0 <= n < len(acts))
    haggles = any(acts[n] in _HAGGLING and sentences[n].turn == sentence.turn for n in beside)
    settles, leans = acts[at] is Act.DECISION, _leans_back(sentence)
    factors = (
        (1.5, explains),
        (1.3, sentence.has(NUMBER)),
        (1.3, settles),
        (0.2, acts[at] not in (Act.NOTHING, Act.DECISION)),
        (0.3, haggles and not settles),
        (0.3, sentence.has(*_CHATTER) and not settles),
        (0.3, sum(word.kind == "NAME" for word in sentence.words) > 1),
        (0.6, sentence.has("MAYBE", "THINK", "CORRECT")),
        (0.7, sentence.has("I", "ME") and sentence.text.isascii()),
        (0.7, leans),
        (0.2, leans and not _has_lead_in(at, sentences, acts)),
        (0.3, len(sentence.topics) < 3),
        (0.4, not sentence.has(*_VERBS) and "'" not in sentence.text),
        (0.5, sentence.text[-1] not in ".!。！"),
        (0.5, sentence.source.text[0].islower()),
        (0.3, sentence.text.isascii() and _BROKEN.search(sentence.text)),
    )
    content: float = (
        sum(worth[topic] for topic in sentence.topics) / (3 + len(sentence.topics)) ** 0.6
    )
    return content * math.prod(factor for factor, applies in factors if applies)


def _leans_back(sentence: Sentence) -> bool:
    """Whether it opens with a pronoun, or with no subject, and so needs what came before."""
    opening = [word for word in sentence.words if word.kind not in ("SO", "YES", "ALSO", STOP)][:3]
    if any(word.kind in ("THEY", "HE") or word.text in ("them", "those") for word in opening):
        return True
    return any(word.kind in ("IT", "BUT") or word.text == "just" for word in opening[:1])


def _has_lead_in(at: int, sentences: Sequence[Sentence], acts: Sequence[Act]) -> bool:
    """Whether the speaker's previous sentence names what this one is about."""
    if not at or sentences[at - 1].turn != sentences[at].turn or acts[at - 1] is not Act.NOTHING:
        return False
    before = sentences[at - 1]
    is_whole = before.source.text[-1] in ".。" and not _BROKEN.search(before.text)
    names_a_thing = any(word.kind == NOUN and word.is_topic for word in before.words)
    return is_whole and names_a_thing and not (before.has(*_CHATTER) or _leans_back(before))


def _worded(point: Sequence[Sentence], names: Mapping[str, str]) -> str:
    chinese = is_chinese(point[-1].text)
    stop = "。" if chinese else "."
    statements = (s if s[-1:] in ".!?。！？" else s + stop for s in map(statement_of, point))
    text = ("" if chinese else " ").join(statements)
    if not (label := point[0].speaker):
        return text
    return f"{names.get(label, label)}{'：' if chinese else ': '}{text}"


def purpose_of(sentences: Sequence[Sentence], acts: Sequence[Act]) -> int | None:
    """The index of the opening sentence that says what the meeting is for."""
    for at, sentence in enumerate(sentences[: max(_OPENING, len(sentences) // 10)]):
        is_plain = acts[at] is not Act.DECISION and not sentence.has("?", "DONE", "ASK")
        if is_plain and len(sentence.topics) > 1 and _SAYS_THE_PURPOSE.search(sentence.text):
            return at
    return None


def recurring_terms(sentences: Sequence[Sentence]) -> list[str]:
    if len(sentences) < _SENTENCES_FOR_TERMS:
        return []
    uses = Counter(term for sentence in sentences for term in dict.fromkeys(_terms(sentence)))
    terms: list[str] = []
    for term, count in uses.most_common():
        if count < _FEWEST_USES or len(terms) == _MOST_TERMS:
            break
        if not any(term.startswith(other) or other.startswith(term) for other in terms):
            terms.append(term)
    return terms


def _terms(sentence: Sentence) -> Iterator[str]:
    """A Chinese noun, or two English words: one alone is as likely to be "stuff" or "easy"."""
    for word in sentence.words:
        if word.kind == NOUN and word.is_topic and word.text[1:] and not word.text.isascii():
            yield word.text
    for first, second in pairwise(sentence.words):
        term = sentence.text[first.start : second.end].lower()
        is_plain = re.fullmatch(r"(?!most |less )[a-z]{3,}(?<!ly) [a-z]{3,}(?<!ly)", term)
        is_compound = first.kind == NOUN and second.kind in (NOUN, "VERB")
        if is_plain and is_compound and first.is_topic and second.is_topic:
            yield term
