"""JSON and JSON Lines from Whisper and from speech services.

A service gives the same speech several times over: whole, by sentence and by word. Each place in
the document is one version, and the one that says most about speakers and times is read.
"""

import json
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from skillrail import DataError

from .heading import is_sentence
from .records import Record, Transcript, fields_named, segments_of
from .times import to_seconds
from .turns import read_turns

_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$')
_DEEPEST = 10
#: Services' names for the fields, by which they overrule the usual ones.
_ALIASES = {
    **dict.fromkeys(("word", "punctuatedword", "display", "finalsentence"), "text"),
    **dict.fromkeys(("speakertag", "speakerindex"), "speaker"),
    **dict.fromkeys(("ts", "startoffset"), "start"),
    **dict.fromkeys(("endts", "endoffset"), "end"),
}

#: The keys that lead to a record, with `[]` for a list.
Place = tuple[str, ...]


# Chinese and Japanese have no spaces, and no script has one before a closing mark.
_NEEDLESS_SPACE = re.compile(
    r" (?=[.,?!;:%…\u3000-\u9fff\uff00-\uffef])|(?<=[\u3000-\u9fff，？！]) "
)


def read_json(text: str, name: str) -> Transcript | None:
    if not _OPENING.match(text):
        return None
    document = _parse(text, name)
    if isinstance(document, list) and len(document) == 1:
        (top,) = document  # a list of recordings, with one in it
    else:
        top = document if isinstance(document, dict) else {}
    heading = [f"{key}: {top[key]}" for key in ("title", "date") if isinstance(top.get(key), str)]
    records = _best_version(document)
    if len(records) == 1 and records[0].keys() == {"text"}:
        whole = read_turns([line.strip() for line in records[0]["text"].splitlines()])
        return Transcript(whole.segments, heading + whole.heading)
    return Transcript(segments_of(records), heading)


def _parse(text: str, name: str) -> Any:
    try:
        try:
            return json.loads(text, strict=False)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise DataError(
            f"{name} is not valid JSON: {error}.",
            code="DAMAGED_FILE",
            suggestion="Export the transcript again.",
        ) from None


def _best_version(document: Any) -> list[Record]:
    versions: dict[Place, list[Record]] = defaultdict(list)
    spans = []
    for place, record in _records(document, (), {}):
        if "text" in record:
            versions[place].append(record)
        elif "speaker" in record and (start := to_seconds(record.get("start"))) is not None:
            spans.append((start, record["speaker"]))
    texts = {place: " ".join(r["text"] for r in records) for place, records in versions.items()}
    by_word = {place for place, records in versions.items() if _are_words(place, records)}
    for place in by_word or versions:
        _name_by_time(versions[place], sorted(spans))
    # Highlights and keywords have speakers and times too, but only a part of the speech.
    letters = {place: len(re.findall(r"\w", text)) for place, text in texts.items()}
    whole = [place for place in versions if 3 * letters[place] >= max(letters.values())]

    def worth(place: Place) -> tuple[bool, bool, bool, int]:
        fields = {field for record in versions[place] for field in record}
        return "speaker" in fields, "start" in fields, place not in by_word, len(versions[place])

    if (best := max(whole, key=worth, default=None)) is None:
        return []
    if best not in by_word:
        return versions[best]
    return sentences_of(versions[best], [texts[place] for place in whole if place not in by_word])


def _records(value: Any, place: Place, inherited: Record) -> Iterator[tuple[Place, Record]]:
    if len(place) > _DEEPEST:
        return
    match value:
        case [str(word), int() | float() as start, int() | float() as end]:  # Watson
            yield place, {"text": word, "start": str(start), "end": str(end)}
        case list():
            for item in value:
                yield from _records(item, (*place, "[]"), inherited)
        case dict():
            flat = _flat(value)
            record = inherited | _fields(flat)
            is_listed = place[-1:] == ("[]",)
            # Outside a list, a `message` or `content` is the service's and not a speaker's.
            if is_listed or any(isinstance(flat.get(key), str) for key in ("text", "transcript")):
                yield place, record if is_listed else {"text": record["text"]}
            if is_listed and "speaker" in record and any("speaker" in key for key in flat):
                inherited = {"speaker": record["speaker"]}
            for key, part in flat.items():
                if isinstance(part, list | dict):
                    yield from _records(part, (*place, key), inherited)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat = dict(record)
    match record:
        case {"timestamps": dict() as more} | {"additions": dict() as more}:
            flat |= more
        case {"timestamp": [start, end]}:  # Transformers
            flat |= {"start": start, "end": end}
        case {"type": "text" | "punct", "value": str(word)}:  # Rev
            flat["text"] = word
    for key in ("alternatives", "nBest"):
        match flat.pop(key, None):
            case [dict() as likeliest, *_]:
                flat |= likeliest
    for key, value in flat.items():
        if isinstance(value, dict) and key in ("speaker", "participant"):
            flat[key] = value.get("name") or value.get("id")
        elif isinstance(value, dict) and value.keys() <= {"seconds", "nanos"}:  # Protobuf
            seconds, nanos = (to_seconds(str(value.get(unit))) for unit in ("seconds", "nanos"))
            flat[key] = (seconds or 0) + (nanos or 0) / 1e9
    return flat


def _fields(flat: dict[str, Any]) -> Record:
    plain = {
        key: str(value).removesuffix(".0") if type(value) is float else str(value)
        for key, value in flat.items()
        if type(value) in (str, int, float)
    }
    values = list(plain.values())
    fields = {field: values[place] for field, place in fields_named(tuple(plain)).items()}
    spelled = {key.replace("_", "").lower(): value for key, value in plain.items()}
    return fields | {field: spelled[key] for key, field in _ALIASES.items() if spelled.get(key)}


def _are_words(place: Place, records: list[Record]) -> bool:
    if re.search("(?i)word|token|element|timestamps", "".join(place[-2:])):
        return True
    is_timed = any("start" in record for record in records)
    texts = [record["text"].strip() for record in records]
    are_short = all(" " not in text and len(re.findall("[^\0-\u2fff]", text)) < 5 for text in texts)
    are_open = 2 * sum(text[-1:].isalnum() for text in texts) > len(texts)
    return is_timed and len(texts) > 5 and are_short and are_open


def _name_by_time(records: list[Record], spans: list[tuple[float, str]]) -> None:
    """Some services list who spoke when apart from what was said."""
    for record in records if spans else ():
        if "speaker" not in record and (start := to_seconds(record.get("start"))) is not None:
            record["speaker"] = spans[max(bisect(spans, start, key=lambda s: s[0]) - 1, 0)][1]


def sentences_of(words: list[Record], whole_texts: list[str]) -> list[Record]:
    """`whole_texts` may hold the same words with their capitals and punctuation."""
    # Google lists every word a second time, and only then with its speaker.
    latest = {(word.get("start", at), word["text"]): word for at, word in enumerate(words)}
    words = [word for word in latest.values() if word["text"].strip()]
    texts = [word["text"].strip() for word in words]
    written = next(filter(None, (_as_written(texts, whole) for whole in whole_texts)), None)
    sentences: list[Record] = []
    for word, text in zip(words, written or [f"{text} " for text in texts], strict=True):
        last = sentences[-1] if sentences else None
        is_mark = not re.search(r"\w", word["text"])
        changes = last and word.get("speaker", last.get("speaker")) != last.get("speaker")
        if not last or (not is_mark and (changes or is_sentence(last["text"].strip()))):
            sentences.append({**word, "text": text})
        else:
            last.update({"text": last["text"] + text, "end": word.get("end", last.get("end", ""))})
    for sentence in () if written else sentences:
        sentence["text"] = _NEEDLESS_SPACE.sub("", sentence["text"])
    # Each channel of a call is listed by itself.
    if all("start" in sentence for sentence in sentences):
        sentences.sort(key=lambda sentence: to_seconds(sentence["start"]) or 0)
    return sentences


def _as_written(words: list[str], whole: str) -> list[str] | None:
    """`whole` cut before each of the words, if it has just their letters."""
    letters = [at for at, character in enumerate(whole) if character.isalnum()]
    spelled = ["".join(filter(str.isalnum, word)) for word in words]
    if not letters or "".join(spelled).lower() != "".join(whole[at] for at in letters).lower():
        return None
    cuts, count = [0], 0
    for word in spelled:
        count += len(word)
        cuts.append(letters[count] if count < len(letters) else len(whole))
    return [whole[start:end] for start, end in pairwise(cuts)]
