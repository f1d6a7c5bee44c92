"""Finding words in a request, in English or Chinese."""

import re
from collections.abc import Container

Span = tuple[int, int]

HAN = "\u3400-\u9fff"
#: A Chinese character counts as a word, and so does a sign such as `>`.
WORD = re.compile(rf"[^\W_{HAN}]+|[^\s_,.;:!?'\"()\[\]*/\-–—…‘’“”「」（），。；：！？、~～]")

#: Not `\b`, which finds no boundary between Chinese and a letter or a digit.
EDGE = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
_NEGATION = re.compile(
    r"(?:\b(?:not|no|never|without|don['’]?t|do not|non|except|instead of|rather than|no need to)"
    r"[ -](?:(?!and|but|then)\w+ )?"
    r"|(?:不要|不用|不必|无需|先不|不是|不|(?<![分区识类级特])别)[用再把它]{0,2} ?)$",
    re.IGNORECASE,
)
QUOTED = re.compile(
    r'"([^"]+)"|“([^”]+)”|「([^」]+)」|‘([^’]+)’(?![a-z])|(?<![a-z0-9])\'(.+?)\'(?![a-z0-9])', re.I
)
EMAIL = re.compile(r"(?<![a-z0-9._%+-])[a-z0-9._%+'-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+", re.IGNORECASE)
URL = re.compile(r"https?://[!#-&(-;=?-~]+(?<![.,;:!?)])", re.IGNORECASE)


def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{EDGE}(?:{pattern}){EDGE}", re.IGNORECASE)


def mentions(text: str, word: str) -> re.Match[str] | None:
    """Where `word` stands whole and is not negated. Chinese needs no boundary."""
    spelled = "[-_ ]".join(map(re.escape, re.split(r"[-_ ]", word)))
    pattern = rf"(?<![a-z0-9_]){spelled}(?![a-z0-9_])" if word.isascii() else spelled
    found = re.finditer(pattern, text, re.IGNORECASE)
    return next((match for match in found if not is_negated(text, match.start())), None)


def is_negated(text: str, at: int) -> bool:
    return bool(_NEGATION.search(text[max(at - 30, 0) : at]))


def blanked(text: str, *patterns: re.Pattern[str]) -> str:
    """`text` with what `patterns` match hidden, and everything else in its place."""
    for pattern in patterns:
        text = pattern.sub(lambda match: "□" * len(match[0]), text)
    return text


def hidden(text: str, positions: Container[int], mark: str = "□") -> str:
    return "".join(mark if at in positions else char for at, char in enumerate(text))
