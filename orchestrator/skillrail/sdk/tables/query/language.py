"""The language in which to write about a table."""

import re
from collections.abc import Iterable
from typing import Literal

Language = Literal["en", "zh"]

_CHINESE = re.compile(r"[\u4e00-\u9fff]")


def language_of(texts: Iterable[str | None]) -> Language:
    """Chinese, if at least half of the texts that are not empty hold some."""
    votes = [bool(_CHINESE.search(text)) for text in texts if text]
    return "zh" if votes and 2 * sum(votes) >= len(votes) else "en"
