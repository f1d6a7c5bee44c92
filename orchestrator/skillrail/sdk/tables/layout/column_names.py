"""Whether a column's name is a keyword with a few words around it."""

import re
from functools import lru_cache

from skillrail.sdk.tables.cells import fold, without_accents
from skillrail.sdk.tables.values.units import meanings

BRACKETED = re.compile(r"[(\[【][^)\]】]*[)\]】]")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CHINESE_TAIL = re.compile(r"(?:名称|名稱|合计)$")
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
#: After the keyword, these leave the meaning as it is. "Sales rep" is no sales.
_TAILS = frozenset({"name", "title", "logged", "worked", "spent", "sold", "total", "in"})
_PLURALS = [
    (re.compile(pattern), ending)
    for pattern, ending in [
        (r"(?<=\w\w)(?:ies|ie)$", "y"),
        (r"(?:(?<=el|al|ar|ol|ea|oa)ves|(?<=kni)(?:ves|fe))$", "f"),
        (r"people$", "person"),
        (r"(?<=\w\w)(?:(?<=[sxzo])|(?<=[cs]h))es?$", ""),
        (r"(?<=\w\w)(?<![su])s$", ""),
    ]
]
_LONGEST_NAME = 40
#: Any more words before the keyword make a title or a sentence.
_MOST_WORDS_BEFORE, _MOST_CHARACTERS_BEFORE = 2, 4


def has_keyword(name: str, keyword: str) -> bool:
    """True of "Sales Region", "regions" and "Région" for "region", and of "amount_usd"."""
    if len(name) > _LONGEST_NAME:
        return False
    words, wanted = _words(name), _words(keyword)
    most = _MOST_WORDS_BEFORE if keyword.isascii() else _MOST_CHARACTERS_BEFORE
    for start in range(most + 1):
        if wanted and words[start : start + len(wanted)] == wanted:
            after = words[start + len(wanted) :]
            return all(word in _TAILS or meanings(word.upper()) for word in after)
    return False


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    text = BRACKETED.sub("", fold(CAMEL_HUMP.sub(" ", name))).strip()
    return tuple(map(singular, _TOKEN.findall(_CHINESE_TAIL.sub("", without_accents(text)))))


def singular(word: str) -> str:
    """The same for an English word and its plural, though not always a word itself."""
    for plural, ending in _PLURALS:
        if (stem := plural.sub(ending, word)) != word:
            return stem
    return word
