"""Rewrites unusual spellings of a turn's name and time into those that the layouts know."""

import re

from .heading import is_sentence
from .speakers import speakers_among
from .times import IN_WORDS, to_seconds

_SECONDS = r"\d{1,5}(?:\.\d+ ?s?|s)"
#: `[4.00s -> 8.20s] Hello`, `[50.4] Ana: Hello` or `Ana (50.4): Hello`.
_IN_SECONDS = re.compile(
    rf"(?P<name>[^:：\[(]{{0,40}})[\[(] ?(?P<start>{_SECONDS})"
    rf"(?: ?(?:--?>|[-–,]) ?(?P<end>{_SECONDS}))? ?[\])](?P<rest>.*)"
)
#: Zoom's saved chat: `14:00:03 From Ana to Everyone:`.
_CHAT = re.compile(
    r"(?P<time>(?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d)\s+From\s+(?P<name>[^:]{1,80}?)"
    r"(?:\s+[Tt]o\s+[^:]{1,80}?)?\s*:(?P<rest>.*)"
)
# Text copied from Teams' transcript pane has each time twice: in words, for screen readers, too.
_TWICE = re.compile(rf"(?P<time>{IN_WORDS})\d+:\d\d(?::\d\d)?")
#: A time in words, alone or after a name. Speech may follow a colon or a bracket.
_WITH_WORDS = re.compile(
    rf"(?:(?P<name>[^:：]{{1,80}}?)(?:\s+[-–—|·•])?(?:\s+|(?=[(（\[])))??[(（\[]?(?P<time>{IN_WORDS})"
    r"(?:(?:[)）\]][:：]?|[:：])\s*(?P<rest>.*))?"
)


def in_known_spellings(lines: list[str]) -> list[str]:
    if any(map(_TWICE.fullmatch, lines)):
        return _without_pane_labels(lines)
    in_seconds = list(map(_IN_SECONDS.fullmatch, lines))
    if 3 * sum(map(bool, in_seconds)) > sum(map(bool, lines)):
        return [_with_clock(m) if m else line for m, line in zip(in_seconds, lines, strict=True)]
    return [
        chat.expand(r"[\g<time>] \g<name>:\g<rest>") if (chat := _CHAT.fullmatch(line)) else line
        for line in _with_clocks_for_words(lines)
    ]


def _with_clocks_for_words(lines: list[str]) -> list[str]:
    """Rewrites times such as `1 minute 5 seconds`, if they go with the speakers' names."""
    filled = [at for at, line in enumerate(lines) if line]
    found = {n: time for n, at in enumerate(filled) if (time := _WITH_WORDS.fullmatch(lines[at]))}
    # The first line of a turn's speech may be such as "ten minutes", in figures.
    times = {n: time for n, time in found.items() if n - 1 not in found or found[n - 1]["rest"]}
    alone = [n for n, time in times.items() if not time["name"] and not time["rest"]]
    for side in (-1, 1):
        names = {n: lines[filled[n + side]] for n in alone if 0 <= n + side < len(filled)}
        names = _if_speakers(names)
        speakers = set(names.values())
        if len(names) >= 0.75 * sum(line in speakers for line in lines) and 2 * len(names) > len(
            times
        ):
            # A time that stands apart, with no name, opens a turn too.
            later = (n for n in alone if n > min(names) and not lines[filled[n] - 1])
            joined = {filled[n]: _clock_of(times[n]) for n in later if n - 1 not in names}
            joined |= {filled[n + side]: "" for n in names}
            for n, name in names.items():
                joined[filled[n]] = f"{name}  {_clock_of(times[n])}"
            return [joined.get(at, line) for at, line in enumerate(lines)]
    names = {
        n: time["name"] or re.split("[:：]", time["rest"] or "")[0] for n, time in times.items()
    }
    rewritten = list(lines)
    for n in _if_speakers(names):
        name, clock, rest = times[n]["name"], _clock_of(times[n]), times[n]["rest"] or ""
        rewritten[filled[n]] = f"{name} [{clock}] {rest}".strip() if name else f"[{clock}] {rest}"
    return rewritten


def _if_speakers(names: dict[int, str]) -> dict[int, str]:
    """Those that are names, if they are of several people and few are anything else."""
    names = {n: name.strip("*_#:： ") for n, name in names.items()}
    speakers = speakers_among([(name, "") for name in names.values() if not is_sentence(name)])
    kept = {n: name for n, name in names.items() if name in speakers}
    below_heading = sum(n >= min(kept, default=0) for n in names)
    return kept if len(set(kept.values())) > 1 and len(kept) >= 0.7 * below_heading else {}


def _clock_of(time: re.Match[str]) -> str:
    return _clock(to_seconds(time["time"]) or 0)


def _with_clock(match: re.Match[str]) -> str:
    times = (float(time.rstrip(" s")) for time in (match["start"], match["end"]) if time)
    return f"{match['name']}[{' - '.join(map(_clock, times))}]{match['rest']}"


def _without_pane_labels(lines: list[str]) -> list[str]:
    kept: list[str] = []
    names = set()
    for line in filter(None, lines):
        if twice := _TWICE.fullmatch(line):
            name = kept.pop() if kept else ""
            names.add(name)
            if kept and re.fullmatch(r"[A-Z]{1,2}", kept[-1]):
                kept.pop()  # the initials that stand for a photo
            kept += ["", f"{name}  {_clock_of(twice)}"]
        elif (turn := _WITH_WORDS.fullmatch(line)) and turn["name"] in names:
            top = f"{turn['name']}  {_clock_of(turn)}"
            kept += [] if kept[-1] == top else ["", top]
        else:
            kept.append(line)
    return kept


def _clock(seconds: float) -> str:
    minutes, second = divmod(seconds, 60)
    return f"{int(minutes // 60)}:{int(minutes % 60):02}:{second:06.3f}"
