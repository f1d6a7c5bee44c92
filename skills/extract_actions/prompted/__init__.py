"""Minutes by the configured language model, a topic at a time, with every claim checked."""

import hashlib
import json
from collections.abc import Callable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from _shared.segments import Segment
from skillrail import Context, DataError
from skillrail.sdk.minutes.record import Decision

from ..content import Content
from ..draft.talk import Talk
from .evidence import Evidence
from .ledger import Ledger
from .prompts import Findings, Summary, findings_prompt, summary_prompt, tagged
from .turns import Line, as_data, by_topic, chunks, transcript_lines

if TYPE_CHECKING:
    from skillrail import Llm

#: Shares of the window that the instructions leave. The rest is for the reply.
_TRANSCRIPT_SHARE, _EARLIER_SHARE = 0.5, 0.12
#: However large the window, a reply can hold only so many items.
_LARGEST_CHUNK = 12_000
#: Halving a chunk below this many tokens would leave the model nothing to go on.
_SMALLEST_CHUNK = 40
_LONGEST_TITLE = 80


def prompted_minutes(talk: Talk, today: date, language: str, llm: "Llm", ctx: Context) -> Content:
    segments, spans = by_topic(talk)
    reader = _Reader(segments, today, language, llm, ctx)
    topics = []
    for number, (part, span) in enumerate(zip(talk.outline.parts, spans, strict=True)):
        ctx.progress(number, len(spans))
        lines = transcript_lines(segments, span, today, llm.tokens, min(reader.size // 6, 200))
        found = [
            each for chunk in chunks(lines, reader.size) for each in reader.read(chunk, number)
        ]
        title = next((each.title for each in found if 0 < len(each.title) <= _LONGEST_TITLE), "")
        summary = reader.summary([each.summary for each in found], sentences=4)
        topics.append(part.topic(summary, title))
    ctx.progress(len(spans), len(spans))
    return Content(
        summary=reader.summary([topic.summary for topic in topics], sentences=8),
        topics=topics,
        decisions=reader.ledger.decisions(doubtful=False),
        likely_decisions=reader.ledger.decisions(doubtful=True),
        action_items=reader.ledger.actions(),
        not_discussed=talk.outline.not_discussed,
    )


class _Reader:
    def __init__(
        self, segments: Sequence[Segment], today: date, language: str, llm: "Llm", ctx: Context
    ) -> None:
        self.ledger = Ledger(Evidence(segments), today, ctx.log.warning)
        self._llm, self._ctx, self._language = llm, ctx, language
        self._system = findings_prompt(today, language)
        schema = json.dumps(Findings.model_json_schema(), separators=(",", ":"))
        self._room = llm.context_tokens - llm.tokens(self._system + schema)
        self.size = min(max(int(self._room * _TRANSCRIPT_SHARE), _SMALLEST_CHUNK), _LARGEST_CHUNK)

    def read(self, lines: Sequence[Line], topic: int) -> list[Findings]:
        earlier = self._earlier()
        user = tagged("earlier", list(earlier.values()))
        user += tagged("transcript", [line.text for line in lines])
        size = sum(line.tokens for line in lines)
        found = self._once(
            user,
            lambda: self._llm.json(self._system, user, Findings),
            can_split=len(lines) > 1 and size > 2 * _SMALLEST_CHUNK,
        )
        if found is None:
            self._ctx.log.warning("A chunk or its reply did not fit; splitting it.", tokens=size)
            halves = chunks(lines, int(size * 0.6))
            return [each for half in halves for each in self.read(half, topic)]
        findings = Findings.model_validate(found)
        among = range(lines[0].segments.start, lines[-1].segments.stop)
        self.ledger.add(findings, among, set(earlier), topic)
        return [findings]

    def summary(self, notes: list[str], sentences: int) -> str:
        """The notes, condensed in groups that fit, until one is left."""
        notes = list(dict.fromkeys(notes))
        while len(notes) > 1:
            groups: list[list[str]] = [[]]
            for note in notes:
                if self._llm.tokens("\n".join([*groups[-1], note])) > self.size and groups[-1]:
                    groups.append([])
                groups[-1].append(note)
            condensed = [note for group in groups for note in self._condensed(group, sentences)]
            if len(condensed) == len(notes):  # nothing is cut to make it fit
                break
            notes = condensed
        return "\n".join(notes)

    def _condensed(self, notes: list[str], sentences: int) -> list[str]:
        if len(notes) == 1:
            return notes
        system = summary_prompt(self._language, sentences)
        user = tagged("notes", list(map(as_data, notes)))
        try:
            found = self._once(user, lambda: self._llm.json(system, user, Summary), can_split=False)
        except DataError as error:  # a longer summary is no reason to lose the minutes
            self._ctx.log.warning(f"The summaries stay apart. {error.message}")
            return notes
        return [found["summary"]]

    def _earlier(self) -> dict[int, str]:
        """As many of the latest items as fit, so that a later chunk can change or cancel them."""
        shown: dict[int, str] = {}
        room = self._room * _EARLIER_SHARE
        for number, item in reversed(self.ledger.standing().items()):
            if isinstance(item, Decision):
                details: Sequence[str | None] = ("decided", item.text)
            else:
                details = (item.owner, item.task, item.deadline_text)
            line = as_data(f"{number}. {' | '.join(filter(None, details))}")
            if (room := room - self._llm.tokens(line)) < 0:
                break
            shown[number] = line
        return dict(reversed(shown.items()))

    def _once(self, prompt: str, ask: Callable[[], object], can_split: bool) -> Any:
        """The answer as JSON, remembered across attempts, or None for "too long"."""

        def ask_or_split() -> object:
            try:
                return ask()
            except DataError as error:
                if error.code == "LLM_TOO_LONG" and can_split:
                    return None
                raise

        # Named by content, so that a retry under other settings takes no wrong answer.
        return self._ctx.checkpoint(hashlib.sha256(prompt.encode()).hexdigest()[:16], ask_or_split)
