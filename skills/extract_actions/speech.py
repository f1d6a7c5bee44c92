"""Plain facts about spoken text: its markers and its fillers."""

import re

HAN = r"\u4e00-\u9fff"

_NOISES = (
    r"inaudible|unintelligible|indistinct|crosstalk|laugh\w*|cough\w*|silence|pause|music|noise"
    r"|applause|blank_audio|听不清\w*|笑声?|掌声|音乐|静音|杂音|咳嗽"
)
MARKER = re.compile(
    rf"[\[(（【<]\s*(?:\w+ )?(?:{_NOISES})[\w :.]{{0,20}}[\])）】>]|[♪♫]", re.IGNORECASE
)
_FILLER = re.compile(
    r"(?:, )?\b(?:u+[hm]+|e+rm?|m+-?hm+|hm+|mm+)\b(?!-)[,.]?|(?:, |^)(?:you know|I mean|like),"
    r"|[呃嗯]+[，…]*|(?<![^，。 ])那个，",
    re.IGNORECASE,
)
_STUTTER = re.compile(r"\b([a-z']+(?: [a-z']+){0,2})(?:,? \1\b(?!'))+", re.IGNORECASE)


def without_markers(text: str) -> str:
    return " ".join(MARKER.sub(" ", text).split())


def fluent(text: str) -> str:
    """Without markers, fillers and repeated words."""
    text = _FILLER.sub(lambda m: m[0] if m[0] in ("ER", "mm") else " ", without_markers(text))
    return _STUTTER.sub(r"\1", " ".join(text.replace("’", "'").split())).lstrip(",，. ")
