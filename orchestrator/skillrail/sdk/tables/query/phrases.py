"""A user's words: their language, and their parts, to be compared with a table's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator

from skillrail.sdk.tables.cells import fold, without_accents
from skillrail.sdk.tables.layout.column_names import singular

Words = tuple[str, ...]
#: An input that takes one text or a list of them.
Texts = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [] if v in (None, "") else [v]),
]

_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+[+#]*")
_POSSESSIVE = re.compile(r"'s\b")
_COMPASS = re.compile(r"(north|south|east|west)ern\b")
_BETWEEN_ITEMS = (re.compile("[,，、]"), re.compile(r"(?i)[,，、;；+&和及与或]|\b(?:and|or)\b"))


Language = Literal["en", "zh"]

_CHINESE = re.compile(r"[\u4e00-\u9fff]")


def words_of(text: str) -> Words:
    """Without case, accents, punctuation and plurals. A Chinese character is a word."""
    plain = _COMPASS.sub(r"\1", _POSSESSIVE.sub("", fold(text)))
    return tuple(map(singular, _TOKEN.findall(without_accents(plain))))


def vocabulary(terms: str) -> frozenset[Words]:
    """Of terms with spaces between them, and hyphens inside them."""
    return frozenset(map(words_of, terms.split()))


#: Words that select nothing.
FILLERS = vocabulary(
    "the a an all any our my each every of in for from to by at 的 各 每个 所有 全部"
)
#: What a row may be called.
ROW_NOUNS = vocabulary(
    "row record entry line item order sale transaction purchase payment invoice receipt deal "
    "expense booking 行 条 笔 记录 订单 单 销售 交易 数据"
)


def cores(words: Words, padding: frozenset[Words]) -> Iterator[Words]:
    """The words, and what is left as `padding` is taken off either end, the longest first."""
    found = [words]
    for core in found:
        shorter = [core[len(pad) :] for pad in padding if pad and core[: len(pad)] == pad]
        shorter += [core[: -len(pad)] for pad in padding if pad and core[-len(pad) :] == pad]
        found += [each for each in dict.fromkeys(shorter) if each and each not in found]
    return iter(sorted(found, key=lambda core: (-len(core), core)))


def readings(text: str) -> list[list[str]]:
    """A text is tried whole first, since "Amount, EUR" may be one name and not two."""
    found = [[text]]
    for between in _BETWEEN_ITEMS:
        parts = [part.strip() for part in between.split(text) if part.strip()]
        if parts and parts not in found:
            found.append(parts)
    return found


def holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole)))


def language_of(texts: Iterable[str | None]) -> Language:
    """Chinese, if at least half of the texts that are not empty hold some."""
    votes = [bool(_CHINESE.search(text)) for text in texts if text]
    return "zh" if votes and 2 * sum(votes) >= len(votes) else "en"
