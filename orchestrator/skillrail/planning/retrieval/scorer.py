"""Keeps the encoder warm and the index current, and scores a request with its clauses."""

from collections.abc import Mapping, Sequence

from skillrail.catalog.manifest import Manifest
from skillrail.planning.coverage.timing import opening_time
from skillrail.planning.retrieval.clauses import Clause, split_clauses
from skillrail.planning.retrieval.encoder import Encoder, SpellingEncoder, Vectors
from skillrail.planning.retrieval.index import MAX_CHARS, Index
from skillrail.planning.retrieval.select import Scored
from skillrail.planning.routes import EXAMPLES, RULES, RouteFiles, Routes
from skillrail.planning.slots.channels import is_only_a_post
from skillrail.planning.text.excerpt import Excerpt
from skillrail.sdk.models import Progress
from skillrail.settings import Settings


class Scorer:
    def __init__(self, settings: Settings, *, by_meaning: bool) -> None:
        encoder = settings.planning.encoder
        self._encoder = Encoder(encoder, settings.home) if by_meaning else SpellingEncoder()
        self._channels = settings.channels
        self._routes = RouteFiles([*settings.planning.routes, RULES, EXAMPLES])
        self._indexed: tuple[Mapping[str, Manifest], Routes, Index] | None = None
        self._prepared: dict[str, Vectors] = {}

    def prepare(self, requests: Sequence[str], progress: Progress) -> None:
        """Encodes, in one batch, requests that are about to be scored."""
        texts = [clause.text for request in requests for clause in _readings(request, None)]
        self._prepared = dict(zip(texts, self._encoder.encode(texts, progress), strict=True))

    def score(
        self,
        request: str,
        file_name: str | None,
        skills: Mapping[str, Manifest],
        progress: Progress,
    ) -> tuple[Scored, list[Scored]]:
        """The whole request, and its clauses if it has several."""
        index, readings = self._index(skills, progress), _readings(request, file_name)
        texts = [reading.text for reading in readings]
        if all(text in self._prepared for text in texts):
            vectors = [self._prepared[text] for text in texts]
        else:
            vectors = list(self._encoder.encode(texts, progress))
        scored = []
        for place, reading in enumerate(readings):
            # The file is the first step's: later ones work on what that makes.
            file = file_name if place < 2 else None
            is_post = is_only_a_post(reading.text, self._channels, follows=place > 1)
            ranked = index.rank(reading.text, vectors[place], file, is_post=is_post)
            scored.append(Scored(reading, ranked))
        return scored[0], scored[1:]

    def _index(self, skills: Mapping[str, Manifest], progress: Progress) -> Index:
        routes = self._routes.read()
        if not self._indexed or self._indexed[0] is not skills or self._indexed[1] is not routes:
            index = Index(list(skills.values()), routes, self._encoder, progress)
            self._indexed = skills, routes, index
        return self._indexed[2]


def _readings(request: str, file_name: str | None) -> list[Clause]:
    words = Excerpt.whole(request[:MAX_CHARS].encode(errors="replace").decode())
    words = words.cut(opening_time(words.text), len(words.text))
    clauses = split_clauses(words, file_name)
    return [Clause(words), *(clauses if len(clauses) > 1 else [])]
