"""Follows each task through the meeting: who takes it, for when, and whether it stands."""

from collections.abc import Iterator, Sequence

from ..deadlines import Kind
from .clauses import Clause, assignments
from .handovers import handover
from .links import Links, Thread
from .owners import Role
from .sentences import Act, Reading, Sentence
from .voices import Voices

#: Only so many of the latest tasks can be taken up again, which bounds the work.
_OPEN_THREADS = 60
#: The sentences with which a meeting opens.
_OPENING = 6
_SAYING_WHAT = (Act.TASK, Act.ACCEPT, Act.REASSIGN, Act.RECAP)
#: A question with none of these asks for news, not for work.
_ASKING = (
    "ASK",
    "PLEASE",
    "SOMEONE",
    "CAN",
    "I_CAN",
    "I_WILL",
    "BA",
    "OWN",
    "A_BIT",
    "MAYBE",
    "MINE",
    "DROP",
)


def follow(
    sentences: Sequence[Sentence], readings: Sequence[Reading], voices: Voices
) -> list[Thread]:
    """The tasks that stand when the meeting ends."""
    links = Links(sentences)
    threads: list[Thread] = []
    for at, reading in enumerate(_with_hindsight(sentences, readings)):
        if handed := handover(at, sentences, voices.speaker(at), threads[-_OPEN_THREADS:]):
            _hand_over(*handed, Clause(sentences[at], at, sentences[at].words))
            continue
        if reading.act in (Act.NOTHING, Act.DECISION) or _only_enquires(sentences[at]):
            continue
        clauses = assignments(sentences[at], at, reading.act)
        act = Act.RECAP if clauses[1:] and reading.act is not Act.TASK else reading.act
        for clause in clauses:
            owner, sure = voices.owner(clause)
            speaker, named = voices.speaker(at), owner if sure else None
            if thread := links.thread_for(clause, act, named, speaker, threads[-_OPEN_THREADS:]):
                _update(thread, clause, act, speaker, owner, sure)
                if reading.is_sure and not thread.confirmed:
                    _confirm(thread, act)
            elif _raises_a_task(clause, act, sure) and not _is_turned_down(clause, sentences):
                topics, background = set(clause.topics), links.background(at)
                thread = Thread([clause], clause, owner, sure, clause.deadline, topics, background)
                thread.confirmed = _stands_alone(clause, reading, sure)
                threads.append(thread)
    return [thread for thread in threads if thread.confirmed and not thread.cancelled]


def _with_hindsight(
    sentences: Sequence[Sentence], readings: Sequence[Reading]
) -> Iterator[Reading]:
    """ "Bo will book the room" was a task, if the next sentence gives it to someone else."""
    following = [*(reading.act for reading in readings[1:]), Act.NOTHING]
    for sentence, reading, then in zip(sentences, readings, following, strict=True):
        says_who = sentence.mentions and sentence.has("WILL") and not sentence.has("?", "NOT")
        is_missed = says_who and reading.act is Act.NOTHING and then is Act.REASSIGN
        yield Reading(Act.TASK, is_sure=False) if is_missed else reading


def _hand_over(thread: Thread, owner: str, clause: Clause) -> None:
    thread.owner, thread.owner_is_sure, thread.declined = owner, True, False
    thread.deadline = clause.deadline or thread.deadline
    thread.confirmed, thread.last = True, clause


def _only_enquires(sentence: Sentence) -> bool:
    if not sentence.has("?") or sentence.has(*_ASKING):
        return False
    return not sentence.has("TIME") and (sentence.has("WH") or not sentence.has("VERB"))


def _confirm(thread: Thread, act: Act) -> None:
    thread.confirmed = act in (*_SAYING_WHAT, Act.REDATE)
    if act is Act.TASK and not thread.clauses[0].has("?"):
        del thread.clauses[:-1]  # the doubtful remark only led up to the task


def _stands_alone(clause: Clause, reading: Reading, has_owner: bool) -> bool:
    """Whether the clause makes a task even if nobody takes it up."""
    is_dated = bool(clause.deadline and clause.deadline.day)
    if _sets_the_agenda(clause) or (clause.has("?") and not (has_owner or is_dated)):
        return False
    return reading.is_sure or (has_owner and is_dated and not clause.has("CANNOT", "NOT"))


def _sets_the_agenda(clause: Clause) -> bool:
    """At the start, "we need to ... today" is work for the meeting itself."""
    is_for_now = not clause.deadline or clause.deadline.text.lower() in ("today", "今天")
    is_for_all = any(word.kind == "WE" or word.text.startswith("we ") for word in clause.words)
    names_nobody = clause.doer in (None, Role.LISTENER) and not clause.has("YOU", "ASK", "PLEASE")
    return clause.at < _OPENING and is_for_now and is_for_all and names_nobody


def _raises_a_task(clause: Clause, act: Act, has_owner: bool) -> bool:
    """A follow-up to nothing is a task of its own, if it says who does what."""
    if act is Act.TASK:
        return True
    if act in (Act.DECLINE, Act.CANCEL) or not has_owner or clause.has("NOT", "CANNOT"):
        return False
    return bool(clause.deadline or (len(clause.topics) > 1 and clause.has("VERB", "I_WILL")))


def _is_turned_down(clause: Clause, sentences: Sequence[Sentence]) -> bool:
    """Whether it is an offer, such as "Shall I order more?", that is answered with no."""
    reply = [word.kind for s in sentences[clause.at + 1 : clause.at + 2] for word in s.words[:1]]
    return clause.has("?") and clause.doer is Role.SPEAKER and reply in (["NOT"], ["DROP"])


def _update(
    thread: Thread, clause: Clause, act: Act, speaker: str | None, owner: str | None, sure: bool
) -> None:
    is_open = thread.declined or not thread.owner_is_sure
    replies = clause.sentence.speaker != thread.clauses[0].sentence.speaker
    if act is Act.ACCEPT and not sure and replies:
        owner, sure = speaker, True
    # A recap has the last word, where it is plain which task it means.
    corrects = act is Act.RECAP and len(clause.topics & thread.topics) > 1
    may_assign = is_open or corrects or act in (Act.TASK, Act.REASSIGN)
    if owner and sure and may_assign and act not in (Act.DECLINE, Act.CANCEL):
        thread.declined = thread.declined and owner == thread.owner
        thread.owner, thread.owner_is_sure = owner, True
    thread.declined |= act is Act.DECLINE and (speaker == thread.owner or is_open)
    thread.cancelled |= act is Act.CANCEL
    new, old = clause.deadline, thread.deadline
    if new and act not in (Act.CANCEL, Act.DECLINE):
        firm = new.kind is Kind.DAY or (new.day and act is Act.REDATE)
        if act is Act.RECAP and old and any(time.day == old.day for time in clause.times):
            firm = False
        if not (old and old.day) or (firm and old and new.day != old.day):
            thread.deadline = new
    if act in _SAYING_WHAT:
        thread.clauses.append(clause)
        thread.topics |= clause.topics
    thread.last = clause
