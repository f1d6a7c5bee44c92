"""WebVTT and SRT, and SubViewer, which differs by a comma between its times.

Whatever stands between two lines of times is speech, less comments and the next cue's id. The
parsers of these formats skip what is out of form, and exports often are.
"""

import html
import re
from itertools import pairwise

from _shared.segments import Segment

from .records import Transcript
from .speakers import LABELLED, are_names, carried_on, looks_like_name, split_speakers
from .times import TIME, count_from_start, to_seconds

_TIMING = re.compile(
    rf"^({TIME})(?: *--?> *|(?<=\.\d{{3}}),)({TIME})(?: +[\w-]+:\S+)*$", re.MULTILINE
)
_COMMENT = re.compile(r"(?<=\n\n)(?:NOTE(?= |\n)|STYLE\n|REGION\n).*(?:\n.+)*")
_SERIAL = re.compile(r"\d+|[\da-f-]{36}\S*")
#: Webex's id of a cue: `1 "Ana Reyes" (1234567)`.
_QUOTED_NAME = re.compile(r'\d+ "(.+)"(?: \(\d+\))?')
_FULL_NAME = re.compile(r"[A-Z][^\W\d]+(?: [A-Z][^\W\d]+)+|[\u3400-\u9fff]{2,3}")
_COUNTER = re.compile(r"^\d+[\s.:_-]+|[\s#:_/-]*\(?\d+\)?$")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?(?:\s([^<>]{0,200}))?>")
# Known tags only, since speech may hold "a < b and c > d".
_TAG = re.compile(
    r"</?(?:[bciuv]|font|lang|ruby|rt)(?:\.[\w.-]{1,80}| [\w-]{1,20}(?:=[^<>]{0,80})?)?>"
    r"|<[\d:.]{5,15}>|\{\\[^{}]{1,40}\}",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,10};")


def read_cues(lines: list[str]) -> Transcript | None:
    text = "\n".join(lines)
    top, *parts = _TIMING.split(text)
    if not parts:
        return Transcript([]) if text.lstrip().startswith("WEBVTT") else None
    *heading, first_id = re.sub(r"(?m)^(?:WEBVTT|NOTE)\b[ -]*", "", top).split("\n")[:-1] or [""]
    is_numbered = bool(_SERIAL.fullmatch(top.rstrip().rpartition("\n")[2]))
    ids, cues = [first_id], []
    for at in range(0, len(parts), 3):
        start, end, below = parts[at : at + 3]
        speech, next_id = _COMMENT.sub("", below), ""
        if at + 3 < len(parts):
            speech, next_id = _split_off_id(speech, bool(first_id), is_numbered)
        cues.append(Segment(text=speech, start=to_seconds(start), end=to_seconds(end)))
        ids.append(next_id)

    is_voiced = bool(_VOICE.search(text))
    segments = [
        part
        for cue, name in zip(cues, _names_in(ids[:-1]), strict=True)
        for part in _by_voice_tags(cue, None if is_voiced else name)
    ]
    segments = unrolled(segments)
    if not any(segment.speaker for segment in segments):
        segments = _by_labels(segments)
    for segment in segments:
        segment.text = " ".join(segment.text.split())
    speakers = carried_on([(segment.speaker, segment.text) for segment in segments])
    for segment, speaker in zip(segments, speakers, strict=True):
        segment.speaker = speaker
    count_from_start(segments, parts[0], earliest_hour=24)
    return Transcript(segments, heading)


def decode_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _split_off_id(text: str, has_ids: bool, is_numbered: bool) -> tuple[str, str]:
    """The text between two lines of times, as one cue's speech and the next one's id."""
    speech, _, last = text.rstrip().rpartition("\n")
    opens_the_next = text.endswith(f"\n\n{last}\n") and (has_ids or bool(speech.strip()))
    is_id = opens_the_next or (is_numbered and _SERIAL.fullmatch(last))
    return (speech, last) if is_id else (text, "")


def _names_in(ids: list[str]) -> list[str | None]:
    """The speaker that each id names, if the ids are names and not numbers or chapters."""
    if any(quoted := [_QUOTED_NAME.fullmatch(each) for each in ids]):
        return [name[1] if name else None for name in quoted]
    ids = ["" if _SERIAL.fullmatch(each) else each.rstrip(":：") for each in ids]
    given = [each for each in ids if each]
    if are_names(given) or all(_FULL_NAME.fullmatch(n) and looks_like_name(n) for n in given):
        return [each or None for each in ids]
    # Ids should be unique, so a name may carry a counter. Unlike a chapter, a speaker comes back.
    names = [_COUNTER.sub("", each) for each in ids]
    turns = [name for at, name in enumerate(names) if name and name not in names[at - 1 : at]]
    return [name or None for name in names] if are_names(turns) else [None] * len(ids)


def _by_voice_tags(cue: Segment, speaker: str | None) -> list[Segment]:
    parts = [speaker, *_VOICE.split(cue.text)]
    return [
        cue.model_copy(update={"speaker": _plain(voice or "") or None, "text": text})
        for voice, speech in zip(parts[::2], parts[1::2], strict=True)
        if (text := _plain(speech or ""))
    ]


def _by_labels(cues: list[Segment]) -> list[Segment]:
    # Older Teams exports give the name a line of its own.
    stacked = [cue.text.partition("\n") for cue in cues]
    if are_names([name if speech else "" for name, _, speech in stacked]):
        cues = [cue.model_copy(update={"text": cue.text.replace("\n", ": ", 1)}) for cue in cues]
    known = {speaker for speaker, _ in split_speakers([cue.text.split("\n")[0] for cue in cues])}
    parts = [(cue, text) for cue in cues for text in _turns_in(cue.text, known)]
    said = split_speakers([text for _, text in parts])
    return [
        cue.model_copy(update={"speaker": speaker, "text": speech})
        for (cue, _), (speaker, speech) in zip(parts, said, strict=True)
    ]


def _turns_in(text: str, speakers: set[str | None]) -> list[str]:
    """A cue may hold a reply, on a line that opens with a dash and a name, or a known name."""
    turns: list[str] = []
    for line in text.split("\n"):
        label = LABELLED.fullmatch(line)
        if not turns or (label and (label["name"] in speakers or line.startswith(("- ", ">>")))):
            turns.append(line)
        else:
            turns[-1] += f" {line}"
    return turns


def _plain(text: str) -> str:
    """Without markup and blank lines."""
    lines = (" ".join(line.split()) for line in decode_entities(_TAG.sub("", text)).split("\n"))
    return "\n".join(filter(None, lines))


def unrolled(cues: list[Segment]) -> list[Segment]:
    """The cues with only their new words, if most of them roll. People repeat themselves too."""
    added = [_new_text(before, cue) for before, cue in pairwise(cues)]
    rolled = [text for text, cue in zip(added, cues[1:], strict=True) if text != cue.text]
    if len(rolled) < max(2, len(added) / 2) or not any(rolled):
        return cues
    later = zip(cues[1:], added, strict=True)
    return [cues[0], *(cue.model_copy(update={"text": text}) for cue, text in later if text)]


def _new_text(before: Segment, cue: Segment) -> str:
    if cue.speaker != before.speaker:
        return cue.text
    lines, text = before.text.split("\n"), cue.text.replace("\n", " ")
    for first in range(len(lines)):
        shown = " ".join(lines[first:])
        splits_a_word = re.fullmatch("[A-Za-z]{2}", text[len(shown) - 1 : len(shown) + 1])
        if text.startswith(shown) and not splits_a_word:
            return cue.text[len(shown) :].strip()
    return cue.text
