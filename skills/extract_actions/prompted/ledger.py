"""Merges what a model finds in each chunk into one checked list."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Generic, TypeVar

from _shared.minutes import ActionItem, Decision

from ..deadlines import find_times, resolve
from ..speech import HAN
from .evidence import Evidence, Quote
from .prompts import Findings, FoundAction
from .turns import DATE_NOTE

T = TypeVar("T", ActionItem, Decision)

#: The share of words that two items have in common when they are one: with one quote, and without.
_ALIKE_QUOTED, _ALIKE = 0.3, 0.85


@dataclass
class _Entry(Generic[T]):
    item: T
    words: set[str]
    quote: Quote
    chunk: int
    cancelled: bool = False

    def repeats(self, other: "_Entry[T]") -> bool:
        alike = len(self.words & other.words) / (len(self.words | other.words) or 1)
        same_quote = self.quote.overlaps(other.quote)
        if getattr(self.item, "owner", None) != getattr(other.item, "owner", None):
            return same_quote and alike >= _ALIKE and self.chunk != other.chunk
        # Within one answer, two items with one quote are two tasks given in one sentence.
        return alike >= (_ALIKE_QUOTED if same_quote and self.chunk != other.chunk else _ALIKE)


class Ledger:
    def __init__(self, evidence: Evidence, today: date, log: Callable[..., None]) -> None:
        self.summaries: list[str] = []
        self._evidence = evidence
        self._today = today
        self._log = log
        self._actions: list[_Entry[ActionItem]] = []
        self._decisions: list[_Entry[Decision]] = []

    def decisions(self) -> list[Decision]:
        return [entry.item for entry in self._decisions]

    def actions(self) -> dict[int, ActionItem]:
        """Those that stand, by the number under which the model is told of them."""
        return {n: entry.item for n, entry in enumerate(self._actions, 1) if not entry.cancelled}

    def add(self, findings: Findings, among: range, shown: set[int]) -> None:
        """Takes the findings of the segments `among`. The model was `shown` these numbers."""
        self.summaries.append(findings.summary)
        for decision in findings.decisions:
            if quote := self._find(decision.text, decision.quote, among):
                item = Decision(text=decision.text, **self._evidence.cite(quote))
                new = _Entry(item, _words(item.text), quote, len(self.summaries))
                if not any(new.repeats(entry) for entry in self._decisions):
                    self._decisions.append(new)
        for action in findings.action_items:
            if quote := self._find(action.task, action.quote, among):
                replaces = action.replaces if action.replaces in shown else None
                self._add_action(self._checked(action, quote, among), quote, replaces)
        for number in shown.intersection(findings.cancelled):
            self._actions[number - 1].cancelled = True

    def _add_action(self, item: ActionItem, quote: Quote, replaces: int | None) -> None:
        new = _Entry(item, _words(item.task), quote, len(self.summaries))
        repeated = (entry for entry in self._actions if new.repeats(entry))
        old = self._actions[replaces - 1] if replaces else next(repeated, None)
        if old is None:
            self._actions.append(new)
            return
        old.item.owner = item.owner or old.item.owner
        if item.deadline_text:
            old.item.deadline, old.item.deadline_text = item.deadline, item.deadline_text

    def _find(self, text: str, claimed: str, among: range) -> Quote | None:
        quote = self._evidence.find(claimed, among) if text.strip() else None
        if not quote:
            self._log(
                "Dropped an item that the transcript does not back.", item=text, quote=claimed
            )
        return quote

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
