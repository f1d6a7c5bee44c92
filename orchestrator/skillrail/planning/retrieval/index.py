"""The second layer: scores every skill against a request, by meaning and by spelling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skillrail.catalog.manifest import Manifest
from skillrail.engine.plan import Candidate
from skillrail.planning.retrieval.boundary import Boundary
from skillrail.planning.retrieval.encoder import Encoder, SpellingEncoder, Vectors
from skillrail.planning.retrieval.ngrams import (
    InvertedIndex,
    Weighted,
    bm25,
    counted,
    grams_of,
    rarity,
    unit_weighted,
)
from skillrail.planning.retrieval.projection import Space, unit
from skillrail.planning.routes import Routes
from skillrail.planning.rules import bare
from skillrail.sdk.models import Progress

CANDIDATES = 8
#: Only this much of a text is read.
MAX_CHARS = 1000

# Weights beside that of meaning, which is 1.
SPELLING = 0.14
#: The one example that is nearest, for skills that are asked for in several unlike ways.
NEAREST = 0.12
CATEGORY = 0.05
#: A skill whose examples are all alike must be matched more closely than one whose examples vary.
TIGHTNESS = 0.3
#: What it costs to lie on the side of a long `not_for`, and what lying clear of it earns.
NOT_FOR, CLEAR_OF_NOT_FOR = 0.8, 0.19
LONG_NOT_FOR = 30
#: With a short list, what counts is how much nearer one of them is than any example.
NEARER_NOT_FOR = 2.0
#: What a cue earns, and what a `never` pattern costs.
WORDING_FIT = {True: 0.6, False: -2.0, None: 0}
FILE_FIT = {True: 0.08, False: -0.15, None: 0}

#: The cosine of two requests for one skill, assumed until its examples say otherwise.
USUAL_LIKENESS = 0.25
#: Everyday requests stand in for this many other skills, so that a few skills score as many do.
BACKGROUND_SKILLS = 12


@dataclass(frozen=True)
class Profile:
    """All that recall knows of a skill."""

    name: str
    category: str | None
    texts: list[str]
    not_for: list[str]
    needs_channel: bool

    @classmethod
    def of(cls, skill: Manifest, routes: Routes) -> "Profile":
        hints = routes.hints_for(skill.name)
        # The description counts twice, as it alone speaks for all that the skill does.
        texts = [skill.description, skill.when_to_use or skill.description, *skill.examples]
        texts += [skill.name.replace("_", " "), *(text for h in hints for text in h.examples)]
        not_for = [*skill.not_for, *(text for hint in hints for text in hint.not_for)]
        needs_channel = "channel" in skill.input_schema.get("required", [])
        return cls(skill.name, skill.category, _cut(texts), _cut(not_for), needs_channel)


class Index:
    def __init__(
        self,
        skills: Sequence[Manifest],
        routes: Routes,
        encoder: Encoder | SpellingEncoder,
        progress: Progress,
    ) -> None:
        self._routes, self._allowance = routes, encoder.allowance
        self._profiles = profiles = [Profile.of(skill, routes) for skill in skills]
        background = _cut([text for hint in routes.hints for text in hint.not_for])
        every = [*background, *(text for p in profiles for text in (*p.texts, *p.not_for))]
        row_of = {text: row for row, text in enumerate(dict.fromkeys(every))}
        own = [[row_of[text] for text in profile.texts] for profile in profiles]
        others = [row_of[text] for text in background]
        vectors = encoder.encode_kept(list(row_of), progress)
        self._grams = list(map(grams_of, row_of))

        starts = np.cumsum([0, *map(len, own[:-1])])
        self._space = Space(vectors[np.concatenate(own)], starts, vectors[others])
        self._points = points = self._space.place(vectors)
        self._centres = unit(np.array([points[rows].sum(axis=0) for rows in own]))
        self._usual = np.array([_usual_cosine(points[sorted(set(rows))]) for rows in own])
        groups = [profile.category or f" {profile.name}" for profile in profiles]
        self._category = np.unique(groups, return_inverse=True)[1]

        stand_ins = [list(rows) for rows in np.array_split(others, BACKGROUND_SKILLS) if len(rows)]
        counts = [counted([self._grams[row] for row in set(rows)]) for rows in own + stand_ins]
        self._rarity = rarity(counts)
        self._postings = InvertedIndex(bm25(counts[: len(own)], self._rarity))

        self._sides = [
            (o, [row_of[text] for text in p.not_for]) for o, p in zip(own, profiles, strict=True)
        ]
        self._boundaries: dict[int, Boundary] = {}

    def rank(
        self, text: str, vectors: Vectors, file_name: str | None = None, *, is_post: bool = False
    ) -> list[Candidate]:
        """The likeliest skills for `text`, whose `vectors` come from the encoder.

        `is_post` says that it orders a post to a channel of the settings.
        """
        point, grams = self._space.place(vectors[None])[0], grams_of(text[:MAX_CHARS])
        meaning = self._centres @ point
        kin = np.bincount(self._category, meaning) / np.bincount(self._category)
        shared = self._postings.dot(Weighted(grams, np.ones(len(grams), "f4"))) / np.sqrt(
            len(grams)
        )
        # A long request shares some grams with every skill, which says nothing for any.
        shared -= (shared.sum() - shared.max()) / len(shared)
        scores = (
            meaning
            + self._allowance
            + CATEGORY * (kin[self._category] - meaning)
            + SPELLING * shared
            - TIGHTNESS * (self._usual - 2 * USUAL_LIKENESS)
        )
        if is_post:
            scores += [WORDING_FIT[True] * profile.needs_channel for profile in self._profiles]
        spelling = unit_weighted(grams, self._rarity)
        candidates, asked = [], bare(text)
        for place in np.argsort(-scores, kind="stable")[: 2 * CANDIDATES]:
            profile, score = self._profiles[place], scores[place]
            own, not_for = self._sides[place]
            nearest = (self._points[own] @ point).max()
            score += NEAREST * (nearest - meaning[place])
            if len(not_for) >= LONG_NOT_FOR:
                beyond = self._boundary(place).beyond(point, spelling)
                score -= beyond * (NOT_FOR if beyond > 0 else CLEAR_OF_NOT_FOR)
            elif not_for:  # too few to draw a boundary by
                score -= NEARER_NOT_FOR * max((self._points[not_for] @ point).max() - nearest, 0)
            score += FILE_FIT[self._routes.suits(profile.name, file_name)]
            score += WORDING_FIT[self._routes.calls_for(profile.name, asked)]
            candidates.append(Candidate(skill=profile.name, score=round(float(score), 4)))
        return sorted(candidates, key=lambda candidate: -candidate.score)[:CANDIDATES]

    def _boundary(self, place: int) -> Boundary:
        if place not in self._boundaries:
            own, not_for = self._sides[place]
            rows = own + not_for
            spellings = [unit_weighted(self._grams[row], self._rarity) for row in rows]
            self._boundaries[place] = Boundary(self._points[rows], spellings, len(own))
        return self._boundaries[place]


def _usual_cosine(points: Vectors) -> float:
    """The cosine to expect between a new request for a skill and the centre of its `points`."""
    count = len(points)
    pairs, total = count * (count - 1), float(np.square(points.sum(axis=0)).sum()) - count
    likeness = max((total + 8 * USUAL_LIKENESS) / (pairs + 8), 0)
    return float(likeness / np.sqrt(1 / count + (1 - 1 / count) * likeness))


def _cut(texts: list[str]) -> list[str]:
    return [text[:MAX_CHARS] for text in texts if text.strip()]
