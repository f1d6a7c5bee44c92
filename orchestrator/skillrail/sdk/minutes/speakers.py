"""Renames and merges speakers, wherever the minutes name them. Quotes stay as they were said."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from skillrail.sdk.minutes.record import ActionItem, Minutes, reword, wording_of

_NUMBERED = re.compile(r"(?:speaker|spk|voice|发言人|说话人|讲话人|发言者|说话者)?[_#-]?0*(\d+)")
#: Not `\b`, which finds no boundary between Chinese and a letter or a digit.
_LETTER = "[0-9A-Za-zÀ-ɏͰ-ԯ]"
_NOT_A_NAME = r"(?:Will|May) (?:do|you|we|it|the|there|that|they|I|\d+)\b"


def labels_meant(name: str, labels: Collection[str]) -> list[str]:
    """Case does not matter, and `Speaker 1`, `SPEAKER_01`, `发言人1` and `1` are one label."""
    return [name] if name in labels else [label for label in labels if _key(label) == _key(name)]


def note_on_strangers(names: Iterable[str], labels: Iterable[str], chinese: bool) -> str:
    if chinese:
        keys, known = "、".join(names), "、".join(labels) or "无"
        return f"speaker_names 中的 {keys} 不是发言人，因此未采用。发言人有：{known}。"
    keys, known = ", ".join(names), ", ".join(labels) or "none"
    return f"In speaker_names, no speaker is called {keys}. The speakers found: {known}."


def people_in(minutes: Minutes) -> list[str]:
    """The speakers, the names that were guessed for them, and owners who did not speak."""
    owners = (item.owner for item in minutes.action_items if item.owner)
    return list(dict.fromkeys([*minutes.speakers, *minutes.guessed_names.values(), *owners]))


def rename(minutes: Minutes, names: Mapping[str, str]) -> list[str]:
    """In place and all at once, so two may be swapped. Returns the keys that name nobody."""
    people, new = people_in(minutes), dict[str, str]()
    for key, name in names.items():
        new |= {old: " ".join(name.split()) or old for old in labels_meant(key, people)}
    for label, guess in minutes.guessed_names.items():  # the minutes call one person by both
        if guess not in minutes.speakers and (name := new.get(label) or new.get(guess, "")):
            new = {label: name, guess: name} | new
    if new:
        _rename(minutes, new, _replacer(new, people))
    return [key for key in names if not labels_meant(key, people)]


def _rename(minutes: Minutes, new: dict[str, str], in_text: Callable[[str], str]) -> None:
    labels = minutes.renamed or {label: label for label in minutes.speakers}
    minutes.renamed = {label: new.get(name, name) for label, name in labels.items()}
    minutes.speakers = list(dict.fromkeys(new.get(name, name) for name in minutes.speakers))
    minutes.guessed_names = {k: v for k, v in minutes.guessed_names.items() if k not in new}
    minutes.summary = minutes.summary and in_text(minutes.summary)
    for topic in minutes.topics:
        topic.title, topic.summary = in_text(topic.title), in_text(topic.summary)
    for item in minutes.items:
        reword(item, in_text(wording_of(item)))
        item.speaker = item.speaker and new.get(item.speaker, item.speaker)
        if isinstance(item, ActionItem) and item.owner:
            item.owner = new.get(item.owner) or in_text(item.owner)


def _replacer(new: dict[str, str], people: list[str]) -> Callable[[str], str]:
    """A label such as `A` or `2` is left in sentences, where it is more likely a word."""
    # Longer names are matched only to be kept: renaming Tom must not touch Tom Lee.
    names = {name for name in (*people, *new.values()) if name[1:] and not name.isdigit()}
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    edge = f"(?<!{_LETTER}(?={_LETTER}))"
    pattern = re.compile(f"{edge}(?!{_NOT_A_NAME})(?:{either}){edge}")
    return lambda text: pattern.sub(lambda found: new.get(found[0], found[0]), text)


def _key(label: str) -> str:
    plain = "".join(label.casefold().split())
    return number[1] if (number := _NUMBERED.fullmatch(plain)) else plain
