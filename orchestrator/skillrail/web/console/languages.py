"""The console's languages. `locale/zh.po` has the Chinese for each of its sentences."""

import re
from functools import cache
from importlib import resources

from babel.messages.pofile import read_po

LANGUAGES = ("en", "zh")


def language_of(accepted: str) -> str:
    """The one that an `Accept-Language` header likes best."""
    found = re.findall(r"([a-z]+)[\w-]*\s*(?:;\s*q=(\d(?:\.\d+)?))?", accepted.lower())
    liked = sorted(found, key=lambda pair: -float(pair[1] or 1))
    return next((language for language, _ in liked if language in LANGUAGES), "en")


def translate(language: str, text: str) -> str:
    """A sentence that it does not know, such as a skill's own error, stays as it is."""
    return _sentences(language).get(text) or text


@cache
def _sentences(language: str) -> dict[object, str]:
    if language == "en":
        return {}
    with (resources.files(__package__) / f"locale/{language}.po").open("rb") as file:
        return {message.id: str(message.string) for message in read_po(file) if message.id}
