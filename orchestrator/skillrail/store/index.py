"""Finds runs. Each filter has a sorted set of its runs, by when they were made.

Text is indexed by its words, and words by their suffixes, so that any part of a word is found.
A run's text is kept too, and decides whether it holds a phrase.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from skillrail.engine.plan import RunRequest
from skillrail.engine.state import RunState
from skillrail.sdk.files import files_in
from skillrail.sdk.secrets import secrets_in, without_echoes
from skillrail.sdk.values import Json, digest

#: Of a run's request, title and file names together.
MAX_TEXT_CHARS = 10_000
MAX_TITLE_CHARS = 200
#: A longer word is indexed in overlapping pieces of twice this length.
WORD_CHARS = 12
PAGE = 500

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|\d+|[^\W\d_{_UNSPACED}]+")


@dataclass(frozen=True)
class IndexEntry:
    tags: Sequence[str]
    text: str
    words: list[str]
    title: str | None


@dataclass(frozen=True)
class RunQuery:
    states: Sequence[RunState] = tuple(RunState)
    skill: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    #: The digests that one idempotency key may be stored under.
    keys: Sequence[str] = ()
    search: str = ""
    priority: str | None = None
    owner: str | None = None
    since: datetime | None = None
    #: Made before this time, in milliseconds.
    below: float | None = None


class RunIndex:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def add(self, run_id: str, entry: IndexEntry | None) -> None:
        if entry:
            self._call("index", run=run_id, entry=entry)

    def find(self, query: RunQuery, page: int = PAGE) -> Iterator[str]:
        """Ids, newest first. Redis is asked for a `page` of them at a time."""
        tags = [[_tag("label", *label)] for label in query.labels.items()]
        tags += [[_tag("key", key) for key in query.keys]] if query.keys else []
        tags += [[tag] for tag in _priority_tags(query.priority)]
        search = _folded(query.search)
        asked = {
            "states": query.states,
            "skill": query.skill or "*",
            "tags": tags,
            "words": list({word[:WORD_CHARS] for word in _words(search)}),
            "phrases": search.split(),
            "owner": query.owner,
            "priority": query.priority,
            "since": query.since and str(query.since.timestamp() * 1000),
            "limit": max(1, min(page, PAGE)),
        }
        below = None if query.below is None else repr(query.below)
        while True:
            found = self._call("read/runs", **asked, below=below)
            yield from found["ids"]
            if not (below := found.get("below")):
                return

    def counts(
        self,
        skill: str | None = None,
        owner: str | None = None,
        states: Sequence[str] = tuple(RunState),
    ) -> dict[str, int]:
        counts = self._call("read/counts", states=states, skill=skill or "*", owner=owner)
        return {str(state): counts[state] for state in states}

    def made_between(self, bounds: Sequence[datetime], owner: str | None) -> dict[str, list[int]]:
        """By the state that they are in now, the runs made between each bound and the next."""
        times = [str(round(bound.timestamp() * 1000)) for bound in bounds]
        return dict(self._call("read/made", states=list(RunState), owner=owner, bounds=times))

    def dead_letters(
        self, run_id: str | None = None, owner: str | None = None
    ) -> Iterator[tuple[str, str, float]]:
        """Run, step and time, newest first. Those of `run_id` come whatever its project."""
        seen, after, batch = set(), None, 32
        while True:
            found = self._call(
                "read/dead_letters", run=run_id, owner=owner, batch=batch, after=after
            )
            for run, step, since in found["letters"]:
                if (run, step) not in seen:
                    seen.add((run, step))
                    yield run, step, float(since)
            if not (after := found.get("after")):
                return
            batch = min(2 * batch, PAGE)

    def owner_holds(self, owner: str, sha256: str) -> bool:
        return bool(self._call("read/holds", owner=owner, sha256=sha256))


def owner_of(token: str | None) -> str | None:
    """How a token's runs are marked. They are indexed as if it were one of their skills."""
    return None if token is None else f"@{digest(token)[:12]}"


def entry_for(request: RunRequest, key_digest: str | None) -> IndexEntry | None:
    tags = [_tag("label", *label) for label in request.labels.items()]
    tags += [*([_tag("key", key_digest)] if key_digest else []), *_priority_tags(request.priority)]
    return entry_for_inputs(request.typed | request.inputs, request.request, tags)


def entry_for_title(title: object) -> IndexEntry | None:
    return entry_for_inputs({"title": title}) if isinstance(title, str) else None


def entry_for_inputs(
    inputs: Json, request: str | None = None, tags: Sequence[str] = ()
) -> IndexEntry | None:
    title = given if isinstance(given := inputs.get("title"), str) else ""
    texts = dict.fromkeys(filter(None, [title, *(f.name for f in files_in(inputs)), request]))
    if not texts:
        return IndexEntry(tags, "", [], None) if tags else None
    text, title = without_echoes(["\n".join(texts), title], secrets_in(inputs))
    text = _folded(text)[:MAX_TEXT_CHARS]
    return IndexEntry(
        tags, text, list(dict.fromkeys(_words(text))), title[:MAX_TITLE_CHARS] or None
    )


def _words(text: str) -> Iterator[str]:
    """Chinese has no spaces, so each pair of its characters is a word."""
    for found in _WORD.finditer(text):
        word, step = found[0], 1 if found["unspaced"] else WORD_CHARS
        for start in range(0, max(1, len(word) - step), step):
            yield word[start : start + 2 * step]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _priority_tags(priority: str | None) -> list[str]:
    return [] if priority in (None, "normal") else [_tag("priority", priority)]


def _tag(*parts: object) -> str:
    return digest(*parts)[:24]
