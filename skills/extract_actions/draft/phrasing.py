"""Words a task as a task: "Ana, could you send the numbers by Friday?" is "Send the numbers"."""

import re
from collections.abc import Sequence

from ..speech import HAN
from .clauses import Clause
from .phrasing_chinese import chinese_task
from .phrasing_english import english_task, with_subject
from .sentences import Sentence
from .words import NOUN, STOP, Word

_OPENERS = ("SO", "ALSO", "YES", "THANKS", "CORRECT", "BUT")
_BARE_OPENERS = ("so", "and", "then", "but", "okay", "那", "所以")
#: How far back, in sentences, the subject of "I'll do it" is looked for.
_REACH = 4
_LONGEST_HINT = 80
#: A verb that has lost its object, which stood before it: "ideas that we can look into".
_DANGLING = re.compile(r"\w+ (?:into|at|for|with|about|to)")
_CHINESE = re.compile(f"[{HAN}]")


def task_of(clauses: Sequence[Clause], sentences: Sequence[Sentence]) -> str:
    """The first wording that names its subject, else the best, with a hint of the subject."""
    wordings: list[tuple[float, str]] = []
    for clause in clauses:
        task, quality = _worded(clause)
        about = _spoken_of(clause, clauses, sentences)
        task = with_subject(task, clause.sentence, about) or task
        leans = _leans(task)
        # Words before the task in its own sentence are in the quote, and need no hint.
        if leans and about and (len(clause.topics) < 4 or len(task) < 4):
            task += f"（{_hint(about)}）" if _CHINESE.search(task) else f" ({_hint(about)})"
        hands_over = clause.has("INSTEAD", "SAME", "HAND", "MINE") and clause is not clauses[0]
        wordings.append((quality - 0.3 * leans - 0.4 * hands_over + 0.35 * (not wordings), task))
    task = max(wordings, key=lambda wording: wording[0])[1]
    return task if _CHINESE.search(task) else task[:1].upper() + task[1:]


def in_third_person(task: str, asker: str) -> str:
    """In the minutes, Ana's "send me the list" is "Send Ana the list"."""
    own_words, bracket, hint = re.split(r"([(（]|$)", task, maxsplit=1)
    return re.sub(r"\bme\b|(?<=[给发])我(?![们的])", lambda _: asker, own_words) + bracket + hint


def statement_of(sentence: Sentence) -> str:
    """The sentence without the words that only open it."""
    words = sentence.words
    start = next((word.start for at, word in enumerate(words) if not _only_opens(words[at:])), 0)
    text = sentence.text[start:].rstrip(",， ")
    return text[:1].upper() + text[1:]


def _only_opens(words: Sequence[Word]) -> bool:
    word, paused = words[0], any(each.kind == STOP for each in words[1:2])
    return word.kind == STOP or word.text in _BARE_OPENERS or (word.kind in _OPENERS and paused)


def _worded(clause: Clause) -> tuple[str, float]:
    """The wording, and how well that went: 1 for a true imperative."""
    chinese = any(_CHINESE.match(w.text) and w.kind != "NAME" for w in clause.words)
    task, quality = chinese_task(clause) if chinese else english_task(clause)
    if not task or _DANGLING.fullmatch(task):
        return statement_of(clause.sentence), 0.1
    return task, quality


def _leans(task: str) -> bool:
    """Whether the task cannot be understood without what was said before it."""
    if _CHINESE.search(task):
        return bool(re.search(r"^去?\w{0,2}(?:一下)?$|[他她它]", task))
    vague = r"\b(?:it|that|one|ones|him|her|them|those|these)\b(?! (?:the|an?|my|our) )"
    names = re.search(r"\b(?:the|an?|my|our) (?!\w+ ones?\b)", task)
    return " " not in task or bool(re.search(vague, task) and (not names or "for that" in task))


def _spoken_of(
    clause: Clause, clauses: Sequence[Clause], sentences: Sequence[Sentence]
) -> Sentence | None:
    """The sentence just before the task that names a thing, the speaker's own if possible."""
    first, turn = clauses[0].at, clauses[0].sentence.turn
    earlier = {*range(max(0, first - _REACH), first), *(c.at for c in clauses if c.at < clause.at)}
    named = [
        at
        for at in earlier
        if sentences[at].turn >= turn - 2
        and _names_a_thing(sentences[at])
        and (at >= first or not _gives_work(sentences[at]))
    ]
    return sentences[max(named)] if named else None


def _names_a_thing(sentence: Sentence) -> bool:
    nouns = [word for word in sentence.words if word.kind == NOUN and word.is_topic]
    definite = re.search(rf"\b(?:[Tt]he|my|our) |[{HAN}]", sentence.text)
    is_aside = sentence.has("SETTLE", "RULE", "LETS", "IF", "CANNOT") or (
        sentence.has("SOMEONE") and sentence.has("IT")  # "Who knows about this?"
    )
    return bool(nouns and definite) and not is_aside


def _gives_work(sentence: Sentence) -> bool:
    return sentence.has("TIME") and sentence.has("ASK", "WANT", "PLEASE", "I_WILL")


def _hint(sentence: Sentence) -> str:
    text = statement_of(sentence)
    clauses = re.findall(r"[^,，;]+[,，;]?", text)
    while clauses[1:] and len("".join(clauses).encode()) > _LONGEST_HINT:
        clauses.remove(min(clauses[0], clauses[-1], key=len))
    hint = "".join(clauses).strip(" ,，;.。?？!！呢")
    return re.sub(
        r"^(?:The|We|It|That|There|They|An?|What|How|Who|Most|Some|Our)\b",
        lambda word: word[0].lower(),
        hint,
    )
