"""Merges what a model finds in each chunk into one checked list."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Generic, TypeVar

from skillrail.sdk.minutes.record import ActionItem, Decision

from ..deadlines import find_times, resolve
from ..speech import HAN
from .evidence import Evidence, Quote
from .prompts import Findings, FoundAction
from .support import Support, decision_support, is_about
from .turns import DATE_NOTE

T = TypeVar("T", ActionItem, Decision)

#: The share of words that two items have in common when they are one: with one quote, and without.
_ALIKE_QUOTED, _ALIKE = 0.3, 0.85
_DROPPED = "Dropped an item that the transcript does not back."


@dataclass
class _Entry(Generic[T]):
    item: T
    words: set[str]
    quote: Quote
    chunk: int
    cancelled: bool = False
    #: A decision that its quote only half bears out.
    is_doubtful: bool = False

    def repeats(self, other: "_Entry[T]") -> bool:
        alike = len(self.words & other.words) / (len(self.words | other.words) or 1)
        same_quote = self.quote.overlaps(other.quote)
        if getattr(self.item, "owner", None) != getattr(other.item, "owner", None):
            return same_quote and alike >= _ALIKE and self.chunk != other.chunk
        # Within one answer, two items with one quote are two tasks given in one sentence.
        return alike >= (_ALIKE_QUOTED if same_quote and self.chunk != other.chunk else _ALIKE)


class Ledger:
    def __init__(self, evidence: Evidence, today: date, log: Callable[..., None]) -> None:
        self._chunks = 0
        self._evidence = evidence
        self._today = today
        self._log = log
        self._actions: list[_Entry[ActionItem]] = []
        self._decisions: list[_Entry[Decision]] = []
        #: All of them, in the order of the numbers under which the model is told of them.
        self._entries: list[_Entry[ActionItem] | _Entry[Decision]] = []

    def decisions(self, doubtful: bool) -> list[Decision]:
        return [e.item for e in self._decisions if not e.cancelled and e.is_doubtful == doubtful]

    def actions(self) -> list[ActionItem]:
        return [entry.item for entry in self._actions if not entry.cancelled]

    def standing(self) -> dict[int, ActionItem | Decision]:
        return {n: entry.item for n, entry in enumerate(self._entries, 1) if not entry.cancelled}

    def add(self, findings: Findings, among: range, shown: set[int], topic: int) -> None:
        """Takes the findings of the segments `among`. The model was `shown` these numbers."""
        self._chunks += 1
        for number in shown.intersection(findings.cancelled):
            self._entries[number - 1].cancelled = True
        for decision in findings.decisions:
            if quote := self._find(decision.text, decision.quote, among):
                self._add_decision(decision.text, quote, topic)
        for action in findings.action_items:
            if quote := self._find(action.task, action.quote, among, action.replaces in shown):
                item = self._checked(action, quote, among)
                item.topic = topic
                self._add_action(item, quote, action.replaces if action.replaces in shown else None)

    def _add_decision(self, text: str, quote: Quote, topic: int) -> None:
        support = decision_support(text, quote, self._evidence, self._today)
        if support is Support.NONE:
            self._log(_DROPPED, item=text, quote=self._evidence.sentence(quote))
            return
        item = Decision(text=text, topic=topic, **self._evidence.cite(quote))
        new = _Entry(item, _words(text), quote, self._chunks, is_doubtful=support is Support.WEAK)
        if not any(new.repeats(entry) for entry in self._decisions if not entry.cancelled):
            self._decisions.append(new)
            self._entries.append(new)

    def _add_action(self, item: ActionItem, quote: Quote, replaces: int | None) -> None:
        new = _Entry(item, _words(item.task), quote, self._chunks)
        repeated = (entry for entry in self._actions if new.repeats(entry))
        old = self._entries[replaces - 1] if replaces else next(repeated, None)
        if old is None or not isinstance(old.item, ActionItem):
            self._actions.append(new)
            self._entries.append(new)
            return
        old.item.owner = item.owner or old.item.owner
        if item.deadline_text:
            old.item.deadline, old.item.deadline_text = item.deadline, item.deadline_text

    def _find(self, text: str, claimed: str, among: range, is_known: bool = False) -> Quote | None:
        """The change to an item that `is_known` need not name it again."""
        quote = self._evidence.find(claimed, among) if text.strip() else None
        if quote and (is_known or is_about(text, quote, self._evidence)):
            return quote
        self._log(_DROPPED, item=text, quote=claimed)
        return None

    def _checked(self, found: FoundAction, quote: Quote, among: range) -> ActionItem:
        deadline, deadline_text = self._deadline(found.deadline_text, among)
        return ActionItem(
            owner=self._evidence.owner(found.owner),
            task=found.task,
            deadline=deadline,
            deadline_text=deadline_text,
            **self._evidence.cite(quote),
        )

    def _deadline(self, claimed: str | None, among: range) -> tuple[date | None, str | None]:
        """The date is worked out here, and stands only if someone named that day."""
        words = DATE_NOTE.sub("", claimed or "").strip()
        texts = [self._evidence.segments[at].text for at in among]
        day = resolve(words, self._today)
        said = [time for text in texts for time in find_times(text, self._today) if time.day == day]
        if words and any(words.lower() in text.lower() for text in texts):
            return day, words
        return (day, said[-1].text) if day and said else (None, None)


def _words(text: str) -> set[str]:
    return set(re.findall(rf"[{HAN}]|[^\W{HAN}]+", text.lower())) - {"the", "a", "to", "的"}
