"""The ways in which a line of text opens a turn, and which of them a file uses."""

import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from .heading import find_date, is_field
from .speakers import (
    BRACKETED,
    COLON,
    LABEL,
    LABELLED,
    are_names,
    bare,
    carried_on,
    could_be_name,
    looks_like_name,
    speakers_among,
    split_speakers,
)
from .times import SPAN, passes_twelve, to_seconds

_TIME = rf"[\[(（【]?{SPAN}[\])）】]?"
_BRACKETED_TIME = rf"[\[(（【]{SPAN}[\])）】]"
_GAP = r"(?:\s{1,20}(?:[-–—|·•]\s{1,3})?|(?<=[^\d\s:：.,-])|(?=[\[(（【]))"
_TEXT = r"\s*(?P<text>.*)"
#: Someone who cuts in may be listed after a turn that began this much later.
_CUTTING_IN_SECONDS = 30

TIME_ALONE = re.compile(_TIME)
#: Zoom's saved captions, which give times of day.
CAPTIONS = re.compile(rf"(?P<name>\[[^\[\]]{{1,80}}\])\s*{SPAN}(?:\s+(?P<text>.*))?")
_NAME_ABOVE = re.compile(rf"{LABEL}[:：]?{_GAP}{_TIME}[:：]?")
_DASHED = re.compile(rf"{LABEL}(?:\t| [-–—] ){_TEXT}")
_TIME_FIRST = re.compile(rf"{_TIME}{_GAP}[:：]?{_TEXT}")
# Where two fit a file equally well, the earlier is taken.
_LAYOUTS = (
    CAPTIONS,
    _NAME_ABOVE,  # Ana  0:03
    re.compile(rf"{LABEL}{_GAP}{_TIME}\s?(?:[:：](?!\d\d)|(?<=[\])）】])[:：]?|\t){_TEXT}"),
    re.compile(rf"{LABEL}{COLON}\s*{_BRACKETED_TIME}{_TEXT}"),  # Ana: [0:03] Hello
    re.compile(rf"{_TIME}{_GAP}{LABEL}{COLON}{_TEXT}"),  # [0:03] Ana: Hello
    re.compile(rf"{_TIME}{_GAP}{LABEL}"),  # 0:03 Ana
    LABELLED,  # Ana: Hello
    BRACKETED,  # [Ana] Hello
    _DASHED,  # Ana - Hello
    _TIME_FIRST,  # [0:03] Hello
    TIME_ALONE,
)


@dataclass(frozen=True)
class Opening:
    """What a line that opens a turn says."""

    speaker: str | None
    text: str
    start: float | None
    end: float | None
    start_as_written: str


def find_openings(lines: list[str]) -> tuple[re.Pattern[str], dict[int, Opening]]:
    """The layout that best fits the lines, and its openings by line number."""
    found = {layout: _openings(layout, lines) for layout in _LAYOUTS}
    layout = max(found, key=lambda layout: _fit(found[layout], lines))
    openings = found[layout]
    if not any(opening.speaker for opening in openings.values()):
        return layout, _with_labels(_without_speech(openings, lines))
    if all(opening.start is None for opening in openings.values()):
        return layout, _with_times_above(openings, found[TIME_ALONE])
    # A turn may lack its speaker or its time, and then fits a plainer layout.
    speakers = {opening.speaker for opening in openings.values()}
    is_inline = 2 * sum(bool(opening.text) for opening in openings.values()) > len(openings)
    untimed = {at: o for at, o in found[LABELLED].items() if is_inline and o.speaker in speakers}
    unnamed = found[TIME_ALONE] | (found[_TIME_FIRST] if is_inline else {})
    return layout, _without_speech(dict(sorted((unnamed | untimed | openings).items())), lines)


def join_stacked(lines: list[str]) -> list[str]:
    """Rewrites names that have a line of their own, beside a time's or above the speech."""
    times = [at for at, line in enumerate(lines) if TIME_ALONE.fullmatch(line)]
    for side in (-1, 1):
        beside = {at: lines[at + side] for at in times if 0 <= at + side < len(lines)}
        if are_names(list(beside.values())):
            joined = dict(enumerate(lines))
            for at, name in beside.items():
                if could_be_name(name) and ":" not in name and {at, at + side} <= joined.keys():
                    joined[at] = f"{joined.pop(at + side)}  {lines[at]}"
            return list(joined.values())
    padded = ["", *lines, ""]
    tops = {at: bool(padded[at + 2]) for at, line in enumerate(lines) if line and not padded[at]}
    if are_names([lines[at] if has_speech else "" for at, has_speech in tops.items()]):
        return [
            f"{line}:" if tops.get(at) and looks_like_name(line) else line
            for at, line in enumerate(lines)
        ]
    return lines


def _openings(layout: re.Pattern[str], lines: list[str]) -> dict[int, Opening]:
    matches = {at: m.groupdict() for at, line in enumerate(lines) if (m := layout.fullmatch(line))}
    openings = {
        at: Opening(
            bare(parts["name"]) if "name" in parts else None,
            parts.get("text") or "",
            to_seconds(parts.get("start")),
            to_seconds(parts.get("end")),
            parts.get("start") or "",
        )
        for at, parts in matches.items()
        if not is_field(lines[at])
    }
    # One line with a date and a time is the meeting's, not a turn's.
    dated = [at for at in openings if find_date(matches[at].get("start") or "")[0]]
    if len(dated) == 1:
        del openings[dated[0]]
    if "name" not in layout.groupindex:
        return openings
    speakers = speakers_among([(o.speaker or "", o.text) for o in openings.values()])
    if layout is _DASHED and len(speakers) >= len(openings):
        return {}  # a dash is too common to mark a name that never recurs
    # With a time beside it, any label that could be a name will do.
    return {
        at: opening
        for at, opening in openings.items()
        if opening.speaker in speakers
        or (
            opening.start is not None
            and could_be_name(opening.speaker or "")
            and _is_set_apart(at, lines)
        )
    }


def _is_set_apart(at: int, lines: list[str]) -> bool:
    """Whether a blank line, brackets or a wide gap mark a line as more than speech with a time."""
    return (
        at == 0 or not lines[at - 1] or bool(re.search(r"(?:\s\s|\t|[(（\[]|\] )\d+:\d", lines[at]))
    )


def _fit(openings: dict[int, Opening], lines: list[str]) -> float:
    """A line counts for more when it gives a name, more again if the name recurs, and a time."""
    turns = Counter(opening.speaker for opening in openings.values())
    # With no speech below it, "[0:03] Thanks all" is a time and speech, not a time and a name.
    filled = [at for at, line in enumerate(lines) if line]
    above_speech = {at for at, below in pairwise(filled) if below not in openings}
    return sum(
        (0.9 if not opening.speaker else 1.2 if turns[opening.speaker] > 1 else 0.8)
        + 0.3 * (opening.start is not None and opening.speaker is not None)
        for at, opening in openings.items()
        if opening.text or at in above_speech
    )


def _with_labels(openings: dict[int, Opening]) -> dict[int, Opening]:
    """Finds the speakers of a file in which most turns have only a time."""
    said = split_speakers([opening.text for opening in openings.values()])
    return {
        at: replace(opening, speaker=speaker, text=speech)
        for (at, opening), (_, speech), speaker in zip(
            openings.items(), said, carried_on(said), strict=True
        )
    }


def _with_times_above(
    openings: dict[int, Opening], times: dict[int, Opening]
) -> dict[int, Opening]:
    """A time above nearly every turn is its start; a mark every few minutes is not."""
    above = {at: time for at in openings if (time := times.get(at - 1) or times.get(at - 2))}
    above = {at: time for at, time in above.items() if at - 1 not in openings}
    if len(above) < 0.8 * len(openings):
        return openings
    return openings | {
        at: replace(time, speaker=openings[at].speaker, text=openings[at].text)
        for at, time in above.items()
    }


def _without_speech(openings: dict[int, Opening], lines: list[str]) -> dict[int, Opening]:
    """Drops lines such as `9:45` or `Standup 10:30`, which only have the shape of an opening."""
    turns = Counter(opening.speaker for opening in openings.values() if opening.speaker)
    doubtful = {
        at for at, o in openings.items() if turns[o.speaker or ""] < 2 and lines[at][0].isalnum()
    }
    anchors = [at for at in openings if at not in doubtful] or list(openings)
    kept: dict[int, Opening] = {}
    for at, opening in openings.items():
        above = next(reversed(kept), None)
        below = anchors[min(bisect(anchors, at), len(anchors) - 1)]
        is_late = below > at and not _in_order(opening, openings[below])
        if at not in doubtful:
            fits = True
        elif above is None:
            fits = not is_late
        elif at == above + 1 and not kept[above].text:
            fits = False  # the first line of that turn's speech
        else:
            # People talk over each other, so a name that stands apart may be out of order.
            stands_apart = not lines[at - 1] and bool(kept[above].text or at > above + 2)
            is_turn = (stands_apart or bool(opening.text)) and looks_like_name(
                opening.speaker or ""
            )
            fits = is_turn or (not is_late and _in_order(kept[above], opening))
        if fits:
            kept[at] = opening
    return kept


def _in_order(one: Opening, following: Opening) -> bool:
    if one.start is None or following.start is None:
        return True
    starts = [one.start, following.start]
    turns_over = any(passes_twelve([start * scale for start in starts]) for scale in (1, 60))
    return following.start >= one.start - _CUTTING_IN_SECONDS or turns_over
