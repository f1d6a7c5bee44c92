"""Which earlier task, if any, a clause goes on about."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..deadlines import Time
from .clauses import Clause
from .sentences import Act, Sentence


@dataclass
class Thread:
    """One task, followed through the meeting."""

    #: The clauses that say what the work is. The first raised it.
    clauses: list[Clause]
    #: The latest clause that touched it in any way.
    last: Clause
    owner: str | None
    #: Whether the owner was named or spoke up, rather than guessed from who spoke nearby.
    owner_is_sure: bool
    deadline: Time | None
    topics: set[str]
    #: What was under discussion when it came up.
    background: set[str]
    #: Whether it was raised beyond doubt, or taken up by someone.
    confirmed: bool = False
    declined: bool = False
    cancelled: bool = False


_ANSWER = {"near": 1.5, "unclaimed": 0.6, "involved": 0.2, "shared": 0.2, "cancelled": -9}
_CHANGE = {"shared": 1, "hinted": 0.6, "led_in": 0.5, "near": 1.1, "echoes": 0.7, "cancelled": -9}
#: For each act, what each clue adds to a link. A total of 1 makes one.
_WEIGHTS: dict[Act, dict[str, float]] = {
    Act.TASK: {
        **{"coverage": 1.1, "shared": 0.1, "same_owner": 0.2, "same_promise": 0.4, "near": 0.35},
        **{"leans_back": 0.7, "answers": 0.7, "fills_in": 0.7, "goes_on": 0.4, "adds": -0.6},
        **{"other_day": -0.45, "other_owner": -0.8, "cancelled": -9},
    },
    Act.RECAP: {
        **{"shared": 1, "hinted": 0.6, "same_owner": 0.8, "same_day": 0.6, "near": 0.2},
        **{"leans_back": 0.4, "other_owner": -0.8, "other_day": -0.2},
    },
    Act.ACCEPT: _ANSWER | {"novel": -1.2, "answers": 1, "cancelled": 0},
    Act.DECLINE: _ANSWER | {"shared": 0.8, "hinted": 0.4, "involved": 0.5, "same_day": 0.5},
    Act.REASSIGN: _CHANGE | {"involved": 0.2, "fills_in": 1.4, "novel": -1, "led_in": 0.25},
    Act.REDATE: _CHANGE
    | {
        "involved": 0.7,
        "took_part": 0.4,
        "named": 0.5,
        "same_day": 0.4,
        "confirms": 1,
        "day_led_in": 1,
        "bystander": -0.7,
        "novel": -1.3,
    },
    Act.CANCEL: _CHANGE
    | {"involved": 0.5, "named": 0.8, "novel": -0.6, "cancelled": 0, "answers": 0.4},
}


class Links:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._spread = Counter(topic for sentence in sentences for topic in sentence.topics)

    def thread_for(
        self,
        clause: Clause,
        act: Act,
        owner: str | None,
        speaker: str | None,
        threads: Sequence[Thread],
    ) -> Thread | None:
        """The thread that fits best; of equals, the one touched last."""
        best, best_fit = None, 1.0
        for thread in sorted(threads, key=lambda thread: thread.last.at):
            if thread.last.at == clause.at:  # two clauses of one sentence are two tasks
                continue
            clues = self._clues(clause, thread) | _people_clues(clause, thread, owner, speaker)
            clues["same_promise"] = clues["same_owner"] and clues["same_day"]
            fit = sum(weight * clues[clue] for clue, weight in _WEIGHTS[act].items())
            if fit >= best_fit:
                best, best_fit = thread, fit
        return best

    def background(self, at: int) -> set[str]:
        """The topics of the last few sentences that have any to speak of."""
        earlier = self._sentences[max(0, at - 6) : at]
        return self._topics_before(at, 3).union(
            *[s.topics for s in earlier if len(s.topics) > 1][-2:]
        )

    def _topics_before(self, at: int, count: int) -> set[str]:
        return set[str]().union(*(s.topics for s in self._sentences[max(0, at - count) : at]))

    def _clues(self, clause: Clause, thread: Thread) -> dict[str, float]:
        turns = clause.sentence.turn - thread.last.sentence.turn
        distance = max(turns, (clause.at - thread.last.at) / 2.5)
        near = 1 if distance <= 1.2 else 0.7 if distance <= 2 else 0.4 if distance <= 3 else 0
        shared = self._weight(clause.topics & thread.topics)
        hinted = self._weight(clause.topics & (thread.background - thread.topics))
        hinted += 0.3 * len(_characters(clause.topics - thread.topics) & _characters(thread.topics))
        lead_in = self._topics_before(clause.at, min(3, clause.at - thread.last.at - 1))
        leans_back = len(clause.topics) <= 1 or clause.points_back
        due = thread.deadline and thread.deadline.day
        said = clause.deadline and clause.deadline.day
        before = self._sentences[max(0, clause.at - 2) : clause.at]
        return {
            "near": near,
            # "The 27th is fine" repeats the date just set; "Monday's out. Tuesday?" names the old.
            "confirms": distance <= 1 and bool(due) and due == said,
            "day_led_in": bool(due)
            and any(t.day == due for s in before for t in s.times if s is not thread.last.sentence),
            "unclaimed": near * (thread.owner is None),
            "shared": shared,
            "hinted": min(hinted, 2),
            "coverage": (shared + hinted / 2) / (self._weight(clause.topics) or 1),
            "led_in": min(self._weight(lead_in & (thread.topics | thread.background)), 2),
            "novel": not (shared or hinted > 0.3 or leans_back) and bool(clause.doer),
            "leans_back": near * leans_back * (self._weight(lead_in - thread.topics) < 2.5),
            "goes_on": clause.at == thread.last.at + 1 and not turns and not (said and due),
            "fills_in": near * thread.declined,
            "adds": clause.adds,
            "echoes": distance <= 1 and not clause.topics,
            "same_day": any(due == time.day for time in clause.times if time.day),
            "other_day": bool(due and said and due != said),
            "cancelled": thread.cancelled,
        }

    def _weight(self, topics: set[str]) -> float:
        """A word counts for less the more sentences have it, and so does a lone character."""
        common = max(3, len(self._sentences) / 30)
        return sum(
            min(1, math.sqrt(common / self._spread[topic])) * (1 if topic[1:] else 0.5)
            for topic in topics
        )


def _characters(topics: set[str]) -> set[str]:
    """Chinese shortens a phrase to some of its characters: 租两辆车 comes back as 租车."""
    return {character for topic in topics if not topic.isascii() for character in topic}


def _people_clues(
    clause: Clause, thread: Thread, owner: str | None, speaker: str | None
) -> dict[str, float]:
    named = {word.text for word in clause.words if word.kind == "NAME"}
    involved = thread.owner is not None and thread.owner in (speaker, *named)
    took_part = clause.sentence.speaker in {c.sentence.speaker for c in thread.clauses}
    turns = clause.sentence.turn - thread.last.sentence.turn
    settled = thread.owner_is_sure and not thread.declined
    hands_over = bool(named) and not clause.topics  # "It's yours, Sam."
    return {
        "same_owner": owner is not None and owner == thread.owner,
        "other_owner": owner is not None and owner != thread.owner and settled and not hands_over,
        "involved": involved,
        "named": thread.owner in named,
        "took_part": took_part,
        "answers": turns == 1 and thread.last.is_request and (involved or not settled),
        "bystander": settled and not (involved or took_part) and bool(clause.topics),
    }
