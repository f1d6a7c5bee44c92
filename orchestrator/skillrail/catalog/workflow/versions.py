"""Version ranges in `dependencies`."""

import re

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

_SHORTHAND = re.compile(r"([\^~]?)v?(\d+(?:\.\d+)*)(?:\.[x*])*")


def version_range(text: str) -> SpecifierSet:
    """`>=1.2,<2` as pip reads it; `1.2` is any 1.2.x, and `^1.2` runs up to the next major.

    Raises ValueError for anything else.
    """
    text = text.strip()
    if not (short := _SHORTHAND.fullmatch(text)):
        return SpecifierSet("" if text == "*" else re.sub(r"(?<=\d)\s+(?=[<>=!])", ",", text))
    sign, parts = short[1], short[2].split(".")
    first_nonzero = next((n for n, part in enumerate(parts) if int(part)), len(parts))
    fixed = {"": len(parts), "^": first_nonzero + 1, "~": 2}[sign]
    return SpecifierSet(f">={short[2]},=={'.'.join(parts[:fixed])}.*")


def satisfies(version: str, wanted: str | None) -> bool:
    try:
        return not wanted or version_range(wanted).contains(Version(version), prereleases=True)
    except InvalidVersion:
        return version == wanted
