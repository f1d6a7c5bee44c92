"""Reads an agenda as people type it, and finds where each item is taken up."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, groupby, takewhile

from skillrail import DataError

from .boundaries import ANNOUNCES
from .names import Names
from .sentences import Sentence
from .tagging import content_stems, is_word, match_keys, ordinariness

_NUMERALS = "一二三四五六七八九十"
_CLOCK = r"(?:\d{1,2}[:：.]\d\d(?:\s*[ap]\.?m\b\.?)?|\d{1,2}\s*[ap]m\b)"
_LENGTH = r"\d+\s*(?:min(?:ute)?s?\b\.?|m\b|h(?:ou)?rs?\b|['’′]|分钟|小时)"
_TIME = re.compile(rf"(?:[上下]午)?{_CLOCK}(?:\s*(?:[-–—~～至]|to)\s*{_CLOCK})?|{_LENGTH}", re.I)
_NUMBER = (
    rf"\d{{1,2}}(?:[.．](?!\d)|[、)）])|[(（][\d{_NUMERALS}]+[)）]|[{_NUMERALS}]+[、.．]|[①-⑳]"
)
_BULLET = re.compile(
    rf"^(?:[-*+•·●▪◦–—#>|\s]|\[[ x]\]|{_NUMBER}|\d\.\d\.?\s|(?:[a-z]|[ivx]+)[.)]\s"
    rf"|(?:item|topic|议[题程])\s*[\d{_NUMERALS}]+\s*[:：.、]?"
    rf"|第[\d{_NUMERALS}]+[项条][:：、，]?)+",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"^[#*\s]*(?:(?:[\w']+ ){0,4}agenda(?: for [^:]*)?|topics|\w{0,8}议程"
    r"|(?:会议)?议题)\**\s*(?:[:：]|$)"
    r"|^\W*(?:date|time|place|location|attendees|present|chair|时间|日期|地点|参会人员?"
    r"|主持人)\s*[:：|].*",
    re.IGNORECASE,
)
#: What an agenda has around it when it is pasted from a message.
_GREETING = re.compile(
    r"\s*(?:(?:hi|hello|hey|dear)\b[^:]{0,30}|(?:for )?(?:today|tomorrow)\s*:"
    r"|(?:大家|各位\w{0,4})好?\W*)\s*",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"\s*(?:(?:many )?thanks|thank you|cheers|best|(?:best |kind )?regards"
    r"|谢谢(?:大家)?)[,，!！]\s*",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"[(（\[【]([^()（）\[\]【】]*)[)）\]】]")
_FIELDS = re.compile(r"(\s[-–—]+\s|——|\s*[|\t:：,，]\s*|\s{2,}|(?<=[^\x00-\x7f]) (?=[^\x00-\x7f]))")
_PRESENTS = re.compile(
    r"\b(?:led by|presented by|(?:presenter|owner|lead)\s*:)[^|)]*|@\w+"
    r"|(?:汇报|主讲|负责)人[:：][^|)）]*",
    re.IGNORECASE,
)
_PUT_OFF = re.compile(
    r"\b(?:skip|no time|out of time|(?:\w+n't|not) (?:get to|have time|cover|discuss)|postpone"
    r"|defer"
    r"|(?:for|until|till|to) (?:the )?next (?:time|meeting)|(?:leave|wait|save).* next week"
    r"|another (?:time|day))|下次|下回|改天|跳过|不(?:讨论|谈|聊|说)了?|没时间",
    re.IGNORECASE,
)
_ORDINALS = ("one|first", "two|second", "three|third", "four|fourth", "five|fifth", "six|sixth")
#: Words that say how an item is handled, not what it is about.
_HANDLING = (
    "update review discussion status report plan overview 讨论 汇报 情况 安排 关于 事项 工作 进展"
)
#: The share of an item's words that a sentence must hold to name it.
_NAMES = 0.45
#: How many sentences after a mention show whether the talk stays on the item.
_FOLLOWING = 40
_MOST_ITEMS = 200


@dataclass
class Item:
    title: str
    #: The lines indented under it.
    details: list[str] = field(default_factory=list)


def read_agenda(agenda: str | Sequence[str] | None, names: Names) -> list[Item]:
    items: list[Item] = []
    margin = 0
    for line in _lines(agenda) if isinstance(agenda, str) else map(str.strip, agenda or ()):
        indent = len(line.expandtabs()) - len(line.expandtabs().lstrip())
        if not re.search(r"[^\W\d_]", title := _title(line, names)):
            continue
        is_under = indent > margin + 1 and not re.match(r"\s*\d+[.)]\s", line)
        if items and (is_under or re.match(r"\s*\d\.\d\.?\s", line)):
            items[-1].details.append(title)
        elif all(title != item.title for item in items):
            items.append(Item(title))
            margin = indent
    if len(items) > _MOST_ITEMS:
        raise DataError(
            f"The agenda has {len(items):,} items, and at most {_MOST_ITEMS} can guide the topics.",
            code="AGENDA_TOO_LONG",
            suggestion="Give only its headings, one on a line.",
        )
    return items


def _lines(text: str) -> list[str]:
    lines = [_HEADING.sub("", line) for line in text.replace("\ufeff", "").splitlines()]
    lines = [line for line in lines if line.strip()]
    lines = list(takewhile(lambda line: not _SIGN_OFF.fullmatch(line), lines))
    lines = list(dropwhile(_GREETING.fullmatch, lines)) if lines[1:] else lines
    if len(lines) != 1:
        return lines
    for separator in (rf"(?<![^\s;；,，。])(?={_NUMBER})", "[;；]", r"[,，、](?![^(（]*[)）])"):
        if (parts := [part.strip() for part in re.split(separator, lines[0]) if part.strip()])[1:]:
            return parts
    return lines


def _title(line: str, names: Names) -> str:
    """Without its number, time and presenter."""

    def is_people(text: str) -> bool:
        text = f"and {text.strip()}"  # so that a capital does not merely open a sentence
        for mention in reversed(names.mentions(text, None)):
            if names.people.called(mention.person) or not all(map(is_word, mention.person.split())):
                text = text[: mention.start] + text[mention.end :]
        return not re.sub(r"\b(?:and|all|everyone)\b|全体|[和\W]", "", text, flags=re.IGNORECASE)

    line = _BULLET.sub("", _TIME.sub(" ", _PRESENTS.sub("", _BULLET.sub("", line))))
    line = _ASIDE.sub(lambda aside: "" if is_people(aside[1]) else aside[0], line)
    fields = _FIELDS.split(line.replace("**", "").strip(" \t|:：-–—"))
    while fields[1:] and is_people(fields[-1]):
        del fields[-2:]
    if fields[1:] and names.people.called(fields[0]):
        del fields[:2]
    title = " ".join("".join(fields).split()).strip(".。;；,， ")
    return title[:1].upper() + title[1:] if title.islower() else title


def shares_of(items: Sequence[Item], sentences: Sequence[Sentence]) -> list[list[float]]:
    """For each item, how much of it each sentence names."""
    if not items:
        return []
    said = [match_keys(sentence.stems) for sentence in sentences]
    in_titles = Counter(key for item in items for key in match_keys(content_stems(item.title)))
    idle = match_keys(content_stems(_HANDLING)) | {key for key, n in in_titles.items() if n > 1}
    return [list(_shares(item, idle, said)) for item in items]


def find_anchors(
    items: Sequence[Item], sentences: Sequence[Sentence], shares: Sequence[Sequence[float]]
) -> dict[int, Item]:
    """For each item that is discussed, the sentence with which that starts."""
    if not items:
        return {}
    listing = _listing(shares, sentences)
    ranked = []
    for number, share in enumerate(shares):
        calls = _calls_item(number)
        for at, sentence in enumerate(sentences):
            is_called = bool(calls.search(sentence.text)) and all(s[at] < _NAMES for s in shares)
            if (share[at] < _NAMES and not is_called) or at in listing:
                continue
            after = share[at + 1 : at + _FOLLOWING]
            stays = sum(value * (1 - n / _FOLLOWING) for n, value in enumerate(after))
            if _PUT_OFF.search(sentence.text) and not any(after[1:4]):
                continue
            announced = is_called or any(
                ANNOUNCES.search(each.text) for each in sentences[max(0, at - 1) : at + 1]
            )
            # In an hour of talk, a word in passing is no discussion.
            if announced or stays >= min(1, (len(sentences) - 100) / 400):
                ranked.append((-(share[at] + stays + 2 * announced), at, number))
    anchors: dict[int, Item] = {}
    for _, at, number in sorted(ranked):
        if at not in anchors and items[number] not in anchors.values():
            anchors[at] = items[number]
    return anchors


def find_mentions(items: Sequence[Item], shares: Sequence[Sequence[float]]) -> dict[int, Item]:
    """The sentences that name one item, and nothing of any other."""
    mentions = {}
    for at, by_item in enumerate(zip(*shares, strict=True)):
        if max(by_item) >= _NAMES and sum(map(bool, by_item)) == 1:
            mentions[at] = items[by_item.index(max(by_item))]
    return mentions


def _shares(item: Item, idle: set[str], said: Sequence[set[str]]) -> Iterator[float]:
    """`idle` words tell little."""
    wordings = [
        {
            key: (1.3 - ordinariness(key)) * (0.2 if key in idle else 1)
            for key in match_keys(content_stems(text.lower()) | content_stems(text))
        }
        for text in (item.title, *item.details)
    ]
    for keys in said:
        yield max(
            sum(weights[key] for key in weights.keys() & keys) / (sum(weights.values()) or 1)
            for weights in wordings
        )


def _listing(shares: Sequence[Sequence[float]], sentences: Sequence[Sentence]) -> set[int]:
    """The sentences in which the agenda is only read out."""
    named = [{n for n, s in enumerate(shares) if s[at] >= _NAMES} for at in range(len(sentences))]
    found = {at for at, items in enumerate(named[: max(8, len(named) // 10)]) if len(items) > 1}
    for _, run in groupby(range(len(named)), lambda at: (sentences[at].turn, bool(named[at]))):
        together = list(run)
        items = set[int]().union(*(named[at] for at in together))
        if len(items) >= min(3, max(2, len(shares))) and any(named[together[-1] + 1 :]):
            # An item that is named once more is taken up there.
            found.update(at for n, at in enumerate(together) if _is_new(named, together[: n + 1]))
    return found


def _is_new(named: Sequence[set[int]], run: Sequence[int]) -> bool:
    return not any(named[run[-1]] & named[at] for at in run[:-1])


def _calls_item(number: int) -> re.Pattern[str]:
    """Matches "item two" or 第二项."""
    spelt = "|".join([str(number + 1), *_ORDINALS[number : number + 1]])
    chinese = "|".join([str(number + 1), *_NUMERALS[number : number + 1]])
    english = rf"\bitem (?:number )?(?:{spelt})\b|\b(?:{spelt}) (?:agenda )?item\b"
    return re.compile(rf"{english}|第(?:{chinese})(?:项|个议[题程])|议[题程](?:{chinese})", re.I)
