"""Small corrections, each of which names an item by its id or by some of its words."""

import datetime
import re
from collections.abc import Iterable
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from skillrail.sdk.errors import Refusal
from skillrail.sdk.minutes.record import ActionItem, Decision, Minutes, Topic, reword, wording_of
from skillrail.sdk.minutes.review import carry_over, days_named, reviewed
from skillrail.sdk.minutes.speakers import labels_meant, people_in, rename

Part = Topic | Decision | ActionItem
P = TypeVar("P", bound=Part)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]

#: The letter of an id such as A2, with the list that it counts in, from 1.
LISTS = {"T": "topics", "D": "decisions", "L": "likely_decisions", "A": "action_items"}
_CALLED = {"T": "topic", "D": "decision", "L": "likely decision", "A": "action item"}
_IDS = re.compile(r"[TDLA]?\d+(?: *[,，] *[TDLA]?\d+)*", re.IGNORECASE)
_NOTHING = ("", "none", "nobody", "无")
_WHOLE = ("title", "date", "summary", *LISTS.values())


class Corrections(BaseModel):
    """An ITEM is an id, such as A2, D1, L3 or T2, or words that only one item has."""

    model_config = ConfigDict(extra="forbid")

    speaker_names: dict[Text, Text] = Field({}, description="Old name: new. Two with one merge.")
    owner: dict[Text, str | None] = Field({}, description="ITEM: a name, or null for nobody.")
    due: dict[Text, str | datetime.date | None] = Field(
        {}, description="ITEM: a date, words such as Friday, or null for none."
    )
    reword: dict[Text, Text] = Field({}, description="ITEM: its new words; a topic's title.")
    move: dict[Text, Text] = Field({}, description="ITEM: the topic that it belongs to.")
    add_action: Texts = Field([], description="Tasks. `owner`, `due` and `move` can name them.")
    add_decision: Texts = []
    confirm: Texts = Field([], description="Likely decisions that were made.")
    drop: Texts = Field([], description="ITEMs. A dropped topic's items stay.")
    title: Text | None = None
    date: datetime.date | None = Field(None, description="Deadlines such as Friday follow it.")
    summary: str | None = None
    topics: list[Topic] | None = Field(None, description="The whole list, as are the next three.")
    decisions: list[Decision] | None = None
    likely_decisions: list[Decision] | None = None
    action_items: list[ActionItem] | None = None


def corrected(
    before: Minutes, asked: Corrections, wanted: Iterable[str] = ()
) -> tuple[Minutes, list[ActionItem]]:
    """The new minutes, and the action items that `wanted` names. Raises Refusal.

    Ids count in the minutes as they were, so one correction does not shift the next.
    """
    whole = {name: value for name in _WHOLE if (value := getattr(asked, name)) is not None}
    replaced = reviewed(before, before.model_copy(update=whole))
    minutes = replaced.model_copy(deep=True)
    minutes.action_items += [ActionItem(task=task) for task in asked.add_action]
    minutes.decisions += [Decision(text=text) for text in asked.add_decision]
    parts = _Parts(minutes)
    chosen = parts.all(wanted, "A", ActionItem)
    if strangers := rename(minutes, asked.speaker_names):
        raise Refusal(
            f"Nobody in these minutes is called {', '.join(strangers)}.",
            suggestion=f"Name one of: {', '.join(people_in(replaced)) or 'none'}.",
        )
    rename(replaced, asked.speaker_names)  # so that a new name does not count as a new summary
    _edit(minutes, asked, parts)
    _confirm(minutes, parts.all(asked.confirm, "L", Decision))
    _drop(minutes, {id(part) for name in asked.drop for part in parts.named(name, "TDLA")})
    carry_over(replaced, minutes)
    kept = {id(item) for item in minutes.action_items}
    if any(id(item) not in kept for item in chosen):
        raise Refusal("An action item that is dropped gets no ticket.", suggestion="Choose one.")
    return minutes, chosen


class _Parts:
    """The topics and items under their ids, with the words that they had at first."""

    def __init__(self, minutes: Minutes) -> None:
        self._by_id: dict[str, Part] = {
            f"{letter}{number}": part
            for letter, name in LISTS.items()
            for number, part in enumerate(getattr(minutes, name), 1)
        }
        self._words = {id: _plain(wording_of(part)) for id, part in self._by_id.items()}

    def all(self, names: Iterable[str], letters: str, kind: type[P]) -> list[P]:
        found = (part for name in names for part in self.named(name, letters))
        return list({id(part): part for part in found if isinstance(part, kind)}.values())

    def named(self, name: str, letters: str) -> list[Part]:
        """A bare number will do where only one kind of item is meant."""
        ids = [id for id in self._by_id if id[0] in letters]
        if _IDS.fullmatch(name := name.strip()):
            written = re.findall(r"\w+", name.upper())
            found = [letters + id if id.isdigit() and len(letters) == 1 else id for id in written]
        else:
            found = [id for id in ids if _plain(name) == self._words[id]]
            found = found or [id for id in ids if _plain(name) in self._words[id]]
            if len(found) > 1:
                raise Refusal(f"“{name}” fits {', '.join(found)}.", suggestion="Give the id.")
        if not found or not {*found} <= {*ids}:
            kinds = " or ".join(_CALLED[letter] for letter in letters)
            raise Refusal(
                f"“{name}” names no {kinds} of these minutes.",
                suggestion=f"Give some of its words, or one of: {', '.join(ids)}."
                if ids
                else "They have none, so leave that out.",
            )
        return [self._by_id[id] for id in found]


def _edit(minutes: Minutes, asked: Corrections, parts: _Parts) -> None:
    for name, owner in asked.owner.items():
        for action in parts.all([name], "A", ActionItem):
            action.owner = _person((owner or "").strip(), minutes)
    for name, due in asked.due.items():
        for action in parts.all([name], "A", ActionItem):
            action.deadline, action.deadline_text = _day(str(due or ""), minutes.date), None
    for name, text in asked.reword.items():
        for part in parts.named(name, "TDLA"):
            reword(part, text)
    for name, place in asked.move.items():
        topic, *others = parts.all([place], "T", Topic)
        if others:
            raise Refusal(f"An item has one topic, not {place}.", suggestion="Name one.")
        for part in parts.named(name, "DLA"):
            assert not isinstance(part, Topic)
            part.topic = next(n for n, one in enumerate(minutes.topics) if one is topic)


def _confirm(minutes: Minutes, confirmed: list[Decision]) -> None:
    for decision in confirmed:
        minutes.likely_decisions.remove(decision)
        later = (n for n, other in enumerate(minutes.decisions) if _is_before(decision, other))
        minutes.decisions.insert(next(later, len(minutes.decisions)), decision)


def _is_before(one: Decision, other: Decision) -> bool:
    return one.start is not None and other.start is not None and one.start < other.start


def _drop(minutes: Minutes, dropped: set[int]) -> None:
    kept = [n for n, topic in enumerate(minutes.topics) if id(topic) not in dropped]
    places: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    for name in LISTS.values():
        setattr(minutes, name, [part for part in getattr(minutes, name) if id(part) not in dropped])
    for item in minutes.items:
        item.topic = places.get(item.topic)


def _person(name: str, minutes: Minutes) -> str | None:
    """Spelt as the minutes spell it, if it is someone in them."""
    if name.casefold() in _NOTHING:
        return None
    return next(iter(labels_meant(name, people_in(minutes))), name)


def _day(text: str, meeting: datetime.date) -> datetime.date | None:
    if text.strip().casefold() in _NOTHING:
        return None
    named = list(days_named(text, meeting))
    days = [day for _, readings in named for day in readings]
    # Else "not before Friday" would pass for Friday.
    rest = text.replace(named[0][0], "").strip().casefold() if named else text
    if len(days) != 1 or not re.fullmatch(r"(?:by|on)? ?(?:the)?|之?前", rest):
        raise Refusal(
            f"“{text}” is not one day.",
            suggestion=f"Write it as {' or '.join(map(str, days)) if days[1:] else 'YYYY-MM-DD'}.",
        )
    return days[0]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
