"""Text, Markdown and Word: turns that open with a name or a time, or else plain paragraphs."""

import re
from collections import Counter
from itertools import groupby, takewhile

from _shared.segments import Segment

from .cues import decode_entities
from .heading import find_date, is_field, is_notice, is_sentence, with_day_of
from .layouts import CAPTIONS, TIME_ALONE, Opening, find_openings, join_stacked
from .records import Transcript
from .speakers import is_note, looks_like_name
from .times import SPAN, count_from_start

_MARKDOWN_HEADING = re.compile(r"#{1,6}\s+")
_BULLET = re.compile(r"^[-*+•>]\s+")
_EMPHASIS = re.compile(
    r"^([\[(]?[\d:.]{0,12}[\])]? ?(?:[-–—|·•] )?)(\*{1,3}|__|_(?=[^_]+_(?!\w)))(?=\S)(.{1,120}?)\2"
)
#: A time in italics, bold, code or small print, or as a link into the recording.
_MARKED_TIME = re.compile(
    rf"(?:(?P<mark>[*_`]{{1,3}})|<(?:sub|sup|small|em|i)>)[\[(（]?(?P<time>{SPAN})[\])）]?(?P<colon>:?)"
    r"(?(mark)(?P=mark)|</\w+>)"
)
_LINKED_TIME = re.compile(r"(?<=\d\d\])\((?:https?:|#)[^()\s]*\)")
_CONVERSATION = re.compile(
    r"(?i)\b(?:i|we|you|let['’]s|hi|hello|hey|morning|afternoon|welcome|thanks?|ok|okay|yes|yeah"
    r"|no|so|um|right|sorry|every(?:one|body))\b|[我你咱吗呢吧了，好嗯]|大家|开始"
)
_RULE = re.compile(r"[-=*_—]{3,}")
_ABOUT_THE_FILE = re.compile(r"(?i)transcri|generated|confidential|转写|生成|仅供")
_ROLE = re.compile(r"(?i)host|chair|moderator|facilitator|speaker|主持人?|主讲人?|发言人")
_OCCASION = re.compile(
    r"(?i)project (?!manager|lead|owner|director).+|项目.?"
    r"|.*(?:\b(?:project|meeting|sync|review|retro(?:spective)?|stand-?up|planning|kick-?off|minutes"
    r"|workshop|session|interview|check-in|call)|项目|会议|[周例晨]会|评审|复盘|纪要)"
)
_MOST_HEADING_LINES = 60


def read_turns(written: list[str]) -> Transcript:
    lines = join_stacked([_without_markdown(line) for line in written])
    titles = {_without_markdown(line) for line in written if _MARKDOWN_HEADING.match(line)}
    layout, openings = find_openings(lines)
    openings = _below_heading(openings, lines, titles)
    if not _are_turns(openings, lines):
        return _read_prose(lines, titles)

    first = min(openings)
    above = lines[:first]
    last_field = max((at for at, line in enumerate(above) if is_field(line)), default=0)
    heading = {
        at: line
        for at, line in enumerate(above[:_MOST_HEADING_LINES])
        if at < last_field or not _is_speech(line, titles)
    }
    segments = [Segment(text=line) for at, line in enumerate(above) if at not in heading]
    turns: list[tuple[Opening, list[str]]] = []
    for at, line in enumerate(lines[first:], first):
        if opening := openings.get(at):
            turns.append((opening, [opening.text]))
        elif line and not _is_furniture(line, titles, has_speech=any(turns[-1][1])):
            turns[-1][1].append(line)
    segments += [
        Segment(speaker=o.speaker, text=" ".join(said).strip(), start=o.start, end=o.end)
        for o, said in turns
    ]
    first_time = next((o.start_as_written for o, _ in turns if o.start_as_written), "")
    count_from_start(segments, first_time, earliest_hour=1 if layout is CAPTIONS else 6)
    return Transcript(segments, with_day_of(first_time, list(heading.values())))


def _without_markdown(line: str) -> str:
    if _RULE.fullmatch(line) or is_notice(line.strip("#*_ ")):
        return ""
    if heading := _MARKDOWN_HEADING.match(line):
        line = line[heading.end() :]
    line = _EMPHASIS.sub(r"\1\3", _LINKED_TIME.sub("", _BULLET.sub("", line)))
    if (time := _MARKED_TIME.search(line, 0, 120)) and not re.search(
        r"[:：]\s*\w", line[: time.start()]
    ):
        line = f"{line[: time.start()]}[{time['time']}]{time['colon']}{line[time.end() :]}"
    line = _EMPHASIS.sub(r"\1\3", line)  # a name after the time
    return decode_entities(line.removesuffix("\\")).strip()


def _below_heading(
    openings: dict[int, Opening], lines: list[str], titles: set[str]
) -> dict[int, Opening]:
    """Drops lines of the heading that have a turn's shape, such as `Project: Apollo`."""
    turns = Counter(opening.speaker for opening in openings.values())
    surely_turns = (
        at
        for at, opening in openings.items()
        if opening.start is not None
        or (is_sentence(opening.text) and not _OCCASION.fullmatch(opening.speaker or ""))
        or (turns[opening.speaker] > 1 and not _ROLE.fullmatch(opening.speaker or ""))
    )
    # Where turns follow each other line by line, a blank line above them ends the heading.
    is_dense = 2 * sum(at - 1 in openings for at in openings) > len(openings)

    top = next((at for at, line in enumerate(lines) if line), 0)

    has_title = top in openings and _is_title(top, openings)

    def ends_heading(at: int) -> bool:
        line = lines[at]
        closes_fields = not line and any(map(is_field, takewhile(bool, reversed(lines[:at]))))
        return (
            is_field(line)
            or closes_fields
            or line in titles
            or (is_dense and not line)
            or bool(find_date(line)[0])
            or (has_title and (at == top or (not line and all(lines[top:at]))))
        )

    above = range(min(next(surely_turns, 0), _MOST_HEADING_LINES))
    last = max(filter(ends_heading, above), default=-1)
    return {at: opening for at, opening in openings.items() if at > last}


def _is_title(at: int, openings: dict[int, Opening]) -> bool:
    """Whether a label that never recurs, with no sentence after it, is such as `Heron: Review`."""
    text = openings[at].text
    if _OCCASION.fullmatch(openings[at].speaker or ""):
        return True
    others = [opening.text for line, opening in openings.items() if line != at]
    if not text or _CONVERSATION.search(text) or len(others) < 2:
        return False
    has_capitals = " " in text and all(w[0].isupper() for w in text.split() if len(w) > 3)
    are_unlike = 3 * sum(is_sentence(other) or not other for other in others) >= 2 * len(others)
    is_brief = len(text.split()) <= 5
    return (are_unlike and is_brief) or (has_capitals and text[0].isupper())


def _are_turns(openings: dict[int, Opening], lines: list[str]) -> bool:
    """False for prose in which the odd paragraph opens like a turn."""
    if not openings:
        return False
    names = {opening.speaker for opening in openings.values() if opening.speaker}
    top = (
        max((at for at in range(min(openings)) if is_field(lines[at])), default=0)
        if len(names) > 1
        else 0
    )
    body = [
        at
        for at, line in enumerate(lines[top:], top)
        if at in openings or (is_sentence(line) and not is_note(line))
    ]
    is_usual = len(openings) >= 0.5 * len(body) and (len(openings) > 1 or body[0] in openings)
    opens_the_speech = body[0] in openings and (
        sum(map(looks_like_name, names)) > 1
        or (len(openings) > 1 and all(o.start is not None for o in openings.values()))
    )
    if len(openings) == 1:
        ((at, opening),) = openings.items()
        beside = lines[max(0, at - 1) : at + 2]
        if not is_sentence(opening.text) and any(is_field(s) or find_date(s)[0] for s in beside):
            return False  # part of the heading
        if not names:
            return len(body) <= 2 and (lines[at][0] in "[(" or not opening.text)
    return is_usual or opens_the_speech or len(openings) > 2 * len(names) > 2


def _is_speech(line: str, titles: set[str]) -> bool:
    """Whether a line above the first turn was spoken, by someone unnamed."""
    return is_sentence(line) and not (
        line in titles
        or is_field(line)
        or _OCCASION.fullmatch(re.split("[:：]", line[:200])[0])
        or _ABOUT_THE_FILE.search(line[:200])
    )


def _is_furniture(line: str, titles: set[str], *, has_speech: bool) -> bool:
    return line in titles or (has_speech and bool(TIME_ALONE.fullmatch(line)))


def _read_prose(lines: list[str], titles: set[str]) -> Transcript:
    heading_end = 0
    is_punctuated = any(map(is_sentence, lines))
    for at, line in enumerate(lines[:_MOST_HEADING_LINES]):
        below = lines[at + 1] if at + 1 < len(lines) else ""
        stands_alone = not below or is_field(below) or bool(find_date(f"{line} {below[:40]}")[0])
        is_short = len(line) <= 60 and stands_alone and not re.search(r", [a-z]|，", line)
        is_title = is_punctuated and is_short and not is_sentence(line)
        if line and not (line in titles or is_field(line) or is_title):
            break
        heading_end = at + 1
    body = ["" if line in titles else line for line in lines[heading_end:]]
    paragraphs = [list(group) for filled, group in groupby(body, bool) if filled]
    if len(paragraphs) == 1 and all(map(is_sentence, paragraphs[0])):
        paragraphs = [[line] for line in paragraphs[0]]  # a line each, with no blank lines
    segments = [Segment(text=" ".join(paragraph)) for paragraph in paragraphs]
    return Transcript(segments, lines[:heading_end])
