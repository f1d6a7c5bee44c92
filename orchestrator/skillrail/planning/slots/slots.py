"""Fills inputs from the slots that route files give a skill."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.planning.coverage.account import positions, spelled_out
from skillrail.planning.draft import Finding
from skillrail.planning.routes import Hint
from skillrail.planning.rules import slots_of
from skillrail.planning.slots.coerce import read_input
from skillrail.planning.text.numerals import in_digits
from skillrail.planning.text.words import QUOTED, hidden, is_negated

_JOINT = re.compile(r",? and | & |[,，、] ?|以及|[和与及]")


def find_slots(schema: Shape, words: str, hints: Sequence[Hint], today: date) -> list[Finding]:
    """Each input's first slot."""
    found: dict[str, Finding] = {}
    searches = [(hint, pattern, False) for hint in hints for pattern in hint.slots]
    searches += [(hint, pattern, True) for hint in hints for pattern in hint.number_slots]
    for hint, pattern, is_numeric in searches:
        text, places = in_digits(words) if is_numeric else (words, range(len(words) + 1))
        for slot in _findings(pattern, text, hint, schema, today):
            if slot.name in schema.names and slot.name not in found:
                said, *cues = ((places[a], places[b]) for a, b in (slot.said, *slot.cues))
                is_text = (schema.field(slot.name) or ANYTHING).types == {"string"}
                is_content = is_text and not is_numeric and slot.name not in hint.inputs
                found[slot.name] = replace(slot, said=said, cues=cues, is_content=is_content)
                words = hidden(words, positions([said]))
    return list(found.values())


def _findings(
    pattern: re.Pattern[str], words: str, hint: Hint, schema: Shape, today: date
) -> Iterator[Finding]:
    """Nothing where the pattern finds several things, or only what another slot has taken."""
    matches = [m for m in pattern.finditer(words) if not is_negated(words, m.start())]
    if not matches or any(slots_of(match) != slots_of(matches[0]) for match in matches):
        return
    match, cues = matches[0], [span for match in matches for span in spelled_out(match)]
    for name, text in slots_of(match).items():
        if "□" not in text:
            repeats = [again.span(name) for again in matches[1:]]
            yield Finding(name, _value(name, text, schema, today), match.span(name), cues + repeats)
    for name, value in hint.inputs.items():
        yield Finding(name, value, match.span(), cues)


def _value(name: str, text: str, schema: Shape, today: date) -> Any:
    types = {kind for v in (schema.field(name) or ANYTHING).variants() for kind in v.types}
    quoted = [match[match.lastindex or 0] for match in QUOTED.finditer(text)]
    if "array" in types and (items := quoted or list(filter(None, _JOINT.split(text)))):
        text = ",".join(items)
        if "string" in types and len(items) > 1:
            return items
    value = read_input(name, text, [schema.schema], today)
    # The words of a switch, such as "keep the duplicates", turn it on.
    return True if "boolean" in types and "string" not in types and value == text else value
