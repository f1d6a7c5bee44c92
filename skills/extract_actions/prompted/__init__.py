"""Minutes by the configured language model, a chunk at a time, with every claim checked."""

import hashlib
import json
from collections.abc import Callable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from _shared.minutes import Minutes, Topic
from _shared.segments import Segment
from skillrail import Context, DataError

from .evidence import Evidence
from .ledger import Ledger
from .prompts import Findings, Summary, findings_prompt, summary_prompt, tagged
from .turns import Line, as_data, chunks, transcript_lines

if TYPE_CHECKING:
    from skillrail import Llm

#: Shares of the window that the instructions leave. The rest is for the reply.
_TRANSCRIPT_SHARE, _EARLIER_SHARE = 0.5, 0.12
#: However large the window, a reply can hold only so many items.
_LARGEST_CHUNK = 12_000
#: Halving a chunk below this many tokens would leave the model nothing to go on.
_SMALLEST_CHUNK = 40


def prompted_minutes(
    segments: Sequence[Segment], today: date, language: str, llm: "Llm", ctx: Context
) -> Minutes:
    reader = _Reader(segments, today, language, llm, ctx)
    lines = transcript_lines(segments, today, llm.tokens, longest=min(reader.size // 6, 200))
    parts = list(chunks(lines, reader.size))
    for done, part in enumerate(parts):
        ctx.progress(done, len(parts))
        reader.read(part)
    ctx.progress(len(parts), len(parts))
    summary, first = reader.summary(), segments[0]
    return Minutes(
        summary=summary,
        topics=[Topic(title=summary[:60], summary=summary, quote=first.text, start=first.start)],
        decisions=reader.ledger.decisions(),
        action_items=list(reader.ledger.actions().values()),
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

    def read(self, lines: Sequence[Line]) -> None:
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
            for half in chunks(lines, int(size * 0.6)):
                self.read(half)
        else:
            among = range(lines[0].segments.start, lines[-1].segments.stop)
            self.ledger.add(Findings.model_validate(found), among, set(earlier))

    def summary(self) -> str:
        """The chunks' summaries, condensed in groups that fit, until one is left."""
        notes = list(dict.fromkeys(self.ledger.summaries))
        while len(notes) > 1:
            groups: list[list[str]] = [[]]
            for note in notes:
                if self._llm.tokens("\n".join([*groups[-1], note])) > self.size and groups[-1]:
                    groups.append([])
                groups[-1].append(note)
            condensed = [note for group in groups for note in self._condensed(group)]
            if len(condensed) == len(notes):  # nothing is cut to make it fit
                break
            notes = condensed
        return "\n".join(notes)

    def _condensed(self, notes: list[str]) -> list[str]:
        if len(notes) == 1:
            return notes
        system, user = summary_prompt(self._language), tagged("notes", list(map(as_data, notes)))
        try:
            found = self._once(user, lambda: self._llm.json(system, user, Summary), can_split=False)
        except DataError as error:  # a longer summary is no reason to lose the minutes
            self._ctx.log.warning(f"The summaries stay apart. {error.message}")
            return notes
        return [found["summary"]]

    def _earlier(self) -> dict[int, str]:
        """As many of the latest tasks as fit, so that a later chunk can change or cancel them."""
        shown: dict[int, str] = {}
        room = self._room * _EARLIER_SHARE
        for number, item in reversed(self.ledger.actions().items()):
            details = filter(None, (item.owner, item.task, item.deadline_text))
            line = as_data(f"{number}. {' | '.join(details)}")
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
