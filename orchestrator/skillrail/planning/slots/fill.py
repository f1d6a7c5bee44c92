"""Fills a skill's inputs from a request, where the schema makes that safe.

A value is taken only when one field could hold it and one value in the request fits that field.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from skillrail.catalog.manifest import Manifest
from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.engine.plan import RunRequest
from skillrail.planning.coverage import remarks
from skillrail.planning.coverage.account import positions
from skillrail.planning.coverage.vocabulary import Vocabulary
from skillrail.planning.dates import date_spans
from skillrail.planning.draft import Finding, file_name_of
from skillrail.planning.routes import Hint
from skillrail.planning.slots.channels import Post, asks_to_post, find_posts
from skillrail.planning.slots.fields import (
    find_addresses,
    find_choices,
    find_patterned,
    find_quote,
    find_url,
    keywords,
    unshared,
)
from skillrail.planning.slots.periods import find_days
from skillrail.planning.slots.selections import Selection
from skillrail.planning.slots.slots import find_slots
from skillrail.planning.text import lexicon
from skillrail.planning.text.words import EMAIL, QUOTED, URL, blanked, hidden, mentions
from skillrail.sdk.errors import Refusal
from skillrail.settings import Channel


class Reading:
    """What some words say to one skill. Each finder reads what those before it have left."""

    def __init__(
        self,
        words: str,
        skill: Manifest,
        hints: Sequence[Hint],
        run_request: RunRequest,
        channels: Mapping[str, Channel],
        *,
        is_first: bool,
    ) -> None:
        self.vocabulary = Vocabulary(skill, hints)
        #: Where the words are the job's own.
        self.own = self.vocabulary.own(words)
        self.findings: list[Finding] = []
        self.posts: list[Post] = []
        self.asks_to_post = False
        #: Why a date cannot be read.
        self.unreadable: Refusal | None = None

        schema, given = Shape.of(skill.input_schema), {*run_request.inputs, *run_request.typed}
        self.fields = {name: schema.field(name) or ANYTHING for name in schema.names}
        self._said = self._left = words
        self._take(find_slots(schema, words, hints, run_request.today))
        self._doubt_other_channels(channels)
        self._take(find_quote(schema, self.fields, self._left, given) if is_first else [])
        #: Where they name the attached file.
        self.file = _mention_of(file_name_of(run_request), self._left)
        self.asides = remarks.asides(blanked(self._left, QUOTED))
        self._left = hidden(self._left, self.asides | self.file)
        self.conditions = remarks.conditions(blanked(self._left, QUOTED))
        self._find_destinations(channels)
        self._left = hidden(blanked(self._left, EMAIL, URL), self.conditions)
        self._find_the_rest(run_request, skill)

    def _doubt_other_channels(self, channels: Mapping[str, Channel]) -> None:
        """ "Tell ops we are live and finance too" holds a second post, and not only a message."""
        names = "|".join(map(re.escape, channels)) or "$^"
        another = re.compile(
            rf"(?:\band|[,;，；和给到]) ?(?:\w+ ){{0,2}}?#?(?:{names})(?![a-z])", re.I
        )
        unquoted = blanked(self._said, QUOTED)
        for place, found in enumerate(self.findings):
            if found.is_content and another.search(unquoted, *found.said):
                self.findings[place] = replace(found, is_doubtful=True)

    def _find_destinations(self, channels: Mapping[str, Channel]) -> None:
        plain = blanked(self._left, QUOTED)
        self._take([*find_addresses(self.fields, plain), *find_url(self.fields, plain)])
        if "channel" not in self.fields or keywords(self.fields["channel"], "enum"):
            return
        if posts := list(find_posts(plain, channels)):
            names = list(dict.fromkeys(name for post in posts for name in post.channels))
            cues = [span for post in posts for span in (post.place, *post.cues)]
            self._take([Finding("channel", names if names[1:] else names[0], posts[0].place, cues)])
            self.posts = posts
        self.asks_to_post = bool(posts) or asks_to_post(plain)

    def _find_the_rest(self, run_request: RunRequest, skill: Manifest) -> None:
        # Only a job that lists its words can tell that any other word is a name.
        fields = self.fields if self.vocabulary.is_listed else {}
        selection = Selection(self._said, self._left, self.own, fields)
        self._take(selection.conditions())
        sending = lexicon.SENDING.search(blanked(self._said, QUOTED))
        sent_at = sending.start() if sending else None
        try:
            acts_at = 0 if skill.idempotent is not True and sent_at is None else sent_at
            purpose = f"{skill.name} {skill.description}"
            plain = blanked(self._left, QUOTED)
            self._take(
                find_days(
                    self.fields, plain, run_request.today, acts_at, None if fields else purpose
                )
            )
        except Refusal as refusal:
            dates = (name for name, s in self.fields.items() if "date" in keywords(s, "format"))
            self.unreadable = (
                None if {*dates} <= {*run_request.inputs, *run_request.typed} else refusal
            )
        plain = blanked(self._left, QUOTED)
        others = {name: s for name, s in self.fields.items() if name != "aggregate" or not fields}
        self._take(unshared([*find_choices(others, plain), *find_patterned(others, plain)]))
        if fields.keys() & {"only", "exclude", "group_by"}:
            taken = {at for at, char in enumerate(self._left) if char == "□"}
            selection.leave_out(taken | positions(date_spans(plain, run_request.today)))
            ends = [post.thing[1] for post in self.posts] or [sent_at or len(plain)]
            self._take(selection.names(until=ends[0]))

    def _take(self, findings: Iterable[Finding]) -> None:
        for finding in list(findings):
            self.findings.append(finding)
            cues = [] if finding.is_content else finding.cues
            self._left = hidden(self._left, positions([finding.said, *cues]))


def _mention_of(file_name: str | None, words: str) -> set[int]:
    match = mentions(words, file_name) if file_name and "." in file_name else None
    return positions([match.span()] if match else [])
