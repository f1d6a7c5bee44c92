"""What the models see of a sentence's form. Its subject is hidden, so that they carry over."""

from collections.abc import Sequence
from itertools import pairwise

from .tagging import Token, ordinariness, tag

_ORDINARY = 0.4


def plain_words(tokens: Sequence[Token]) -> list[str]:
    """The words, with a tag in place of each that belongs to the meeting's subject."""
    return [
        token.tag if token.is_content and ordinariness(token.stem) < _ORDINARY else token.lower
        for token in tokens
    ]


def form_of(text: str) -> set[str]:
    """The features by which a written sentence is told from a spoken one."""
    tokens = tag(text)
    words = ["^", *plain_words(tokens)]
    tags = ["^", *(token.tag for token in tokens)]
    frame = ["^", *(token.tag[:2] if token.is_content else token.lower for token in tokens)]
    return {
        *words,
        *map(" ".join, pairwise(frame)),
        *map("+".join, pairwise(tags)),
        *map("+".join, zip(tags, tags[1:], tags[2:], strict=False)),
    }
