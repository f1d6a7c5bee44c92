"""Finds values in a request by what a field's schema says of them."""

import re
from collections.abc import Iterator
from typing import Any

from skillrail.catalog.typecheck.shapes import Shape
from skillrail.planning.draft import Finding
from skillrail.planning.text.words import EMAIL, QUOTED, URL, Span, blanked, is_negated, mentions

_COPIES = {"cc": r"\bcc\b|\bcopy(?:ing)?\b|抄送", "bcc": r"\bbcc\b|密送", "from": r"\bfrom\b|来自"}
_CHOICE_WORDS = {
    "xlsx": ["excel"], "excel": ["xlsx"], "md": ["markdown"], "docx": ["word"],
    "en": ["in english", "用英文", "英文版", "英文的", "英文"],
    "zh": ["in chinese", "用中文", "中文版", "中文的", "中文"],
}  # fmt: skip
#: Choices that turn up in any sentence count only after their field's name.
_COMMON_WORDS = frozenset(
    "all and any new off one the yes none open last this next list text send get set add "  # noqa: SIM905
    "for from file other now out days hours minutes seconds".split()
)
#: "From this Excel file" says what is given, and not what is wanted.
_WHAT_IS_GIVEN = re.compile(
    r"\b(?:this|these|attached) (?:excel|xlsx|csv|word|markdown|pdf|json)\b"
    r"|\bfrom (?:the |my |an? )?(?:excel|xlsx|csv|word|markdown|pdf|json)\b"
    r"|(?:根据|这[个份张]|附件的?) ?(?:excel|xlsx|csv|word|markdown|pdf|json)",
    re.IGNORECASE,
)
#: What may stand between two addresses of one list, and what marks one as only spoken of.
_LISTING = re.compile(
    r"(?:[\s,;&<>，；、和与及跟]|and|also|as well as|plus|以及|还有|[A-Z]\w+\b)*+"
)
_SPOKEN_OF = re.compile(r"(?:\b(?:about|regarding|that|of|is|by)|关于) ?$", re.IGNORECASE)
_ORDINARY_WORDS = ["the", "report", "Please", "PDF", "报告"]

Found = Iterator[Finding]


def keywords(shape: Shape, keyword: str) -> list[Any]:
    """Each value that a field's schema, or a branch of it, gives `keyword`."""
    schemas = [variant.schema for variant in shape.variants()]
    schemas += [b for s in schemas for b in s.get("anyOf", []) if isinstance(b, dict)]
    return [schema[keyword] for schema in schemas if keyword in schema]


def unshared(found: list[Finding]) -> list[Finding]:
    said = [finding.said for finding in found]
    return [finding for finding in found if said.count(finding.said) == 1]


def _label(name: str) -> str:
    return re.escape(name.partition("_")[0])


def find_choices(fields: dict[str, Shape], words: str) -> Found:
    words = blanked(words, _WHAT_IS_GIVEN)
    for name, shape in fields.items():
        choices = [c for enum in keywords(shape, "enum") for c in enum if isinstance(c, str) and c]
        named = {}
        for choice in choices:
            is_telling = (len(choice) > 2 or not choice.isascii()) and choice not in _COMMON_WORDS
            is_code = len(choice) == 2 and choice.isupper() and choice in words
            spellings = [choice] if is_telling or is_code else [f"{name} {choice}"]
            spellings += [w for w in _CHOICE_WORDS.get(choice, []) if w not in choices]
            if match := next(filter(None, (mentions(words, word) for word in spellings)), None):
                named[choice] = match.span()
        if len(named) == 1:
            yield Finding(name, *named.popitem())


def find_patterned(fields: dict[str, Shape], words: str) -> Found:
    tokens = list(re.finditer(r"[A-Za-z0-9#](?:[A-Za-z0-9_./:#,+-]*[A-Za-z0-9])?", words))
    for name, shape in fields.items():
        for pattern in keywords(shape, "pattern"):
            if any(re.search(pattern, word) for word in _ORDINARY_WORDS):
                continue
            # A small number could be a count of anything, so it must follow the field's name.
            labelled = re.compile(rf"(?:{_label(name)}s?|第)[ :=]*$", re.IGNORECASE)
            fitting = {
                token[0]: token.span()
                for token in tokens
                if re.fullmatch(pattern, token[0])
                and (
                    not re.fullmatch(r"\d\d?", token[0]) or labelled.search(words[: token.start()])
                )
            }
            if len(fitting) == 1:
                yield Finding(name, *fitting.popitem())


def find_addresses(fields: dict[str, Shape], words: str) -> Found:
    def takes_addresses(shape: Shape) -> bool:
        shapes = [shape, *(variant.item() for variant in shape.variants())]
        return any("email" in keywords(part, "format") for part in shapes)

    main = [n for n, shape in fields.items() if takes_addresses(shape) and n not in _COPIES]
    main = ["to"] if "to" in main else main
    grouped: dict[str, dict[str, Span]] = {}
    role, read_to = main[0] if len(main) == 1 else "", 0
    for address in EMAIL.finditer(words):
        lead, is_first, read_to = words[read_to : address.start()], not read_to, address.end()
        roles = {main[0]: r"\bto\b|给|到"} if len(main) == 1 else {}
        cues = [
            (m.end(), r)
            for r, cue in (roles | _COPIES).items()
            for m in re.finditer(cue, lead, re.I)
        ]
        is_copy = re.search(r"(?:\bb?cc|抄送|密送) ?(?:to|给|到) ?$", lead, re.IGNORECASE)
        role = sorted(cues)[-2 if is_copy and len(cues) > 1 else -1][1] if cues else role
        if _SPOKEN_OF.search(lead) or not (is_first or cues or _LISTING.fullmatch(lead)):
            role = ""
        if not is_negated(words, address.start()):
            grouped.setdefault(role, {})[address[0].strip("'")] = address.span()
    for name, places in grouped.items():
        if name in fields:
            addresses, (said, *others) = list(places), places.values()
            labels = re.finditer(_COPIES.get(name, "$^"), words, re.IGNORECASE)
            is_one = len(addresses) == 1 and not fields[name].refuses(addresses[0])
            value = addresses[0] if is_one else addresses
            yield Finding(name, value, said, [*others, *(label.span() for label in labels)])


def find_url(fields: dict[str, Shape], words: str) -> Found:
    takers = [
        name for name, shape in fields.items() if {"uri", "url"} & {*keywords(shape, "format")}
    ]
    urls = {url[0]: url.span() for url in URL.finditer(words)}
    if len(takers) == 1 and len(urls) == 1:
        yield Finding(takers[0], *urls.popitem())


def find_quote(schema: Shape, fields: dict[str, Shape], words: str, given: set[str]) -> Found:
    """Words in quotation marks go to the one required field of free text."""
    takers = [
        name
        for name, shape in fields.items()
        if name in schema.required
        and name not in {*given, "channel"}
        and shape.types == {"string"}
        and not shape.schema.keys() & {"enum", "format"}
    ]
    quotes = [match.span(match.lastindex or 0) for match in QUOTED.finditer(words)]
    if len(takers) == 1 and len(quotes) == 1:
        yield Finding(takers[0], words[slice(*quotes[0])], quotes[0], is_content=True)
