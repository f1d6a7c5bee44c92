"""From sets of features to rows for fitting, and from fitted models to files."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from extract_actions.draft.features import Matrix
from extract_actions.draft.model import Linear


class Vectors:
    """TF-IDF rows for sets of features, as `Linear.scores` reads them."""

    def __init__(self, samples: Iterable[set[str]], fewest: int) -> None:
        self._tfidf = TfidfVectorizer(analyzer=list, min_df=fewest)
        self.rows = self._tfidf.fit_transform(samples)

    def linear(self, weights: Matrix) -> Linear:
        features = list(self._tfidf.get_feature_names_out())
        return Linear(features, np.column_stack([self._tfidf.idf_, weights]))


def save(model: object, path: Path) -> None:
    """In the form that `read_weights` reads."""
    arrays: dict[str, Any] = {}
    for name, part in vars(model).items():
        if isinstance(part, Linear):
            arrays[f"{name}.features"], part = _packed(part.features), part.table
        is_words = isinstance(part, frozenset)
        arrays[name] = _packed(sorted(part)) if is_words else part.astype(np.float16)
    np.savez_compressed(path, **arrays)


def _packed(lines: Sequence[str]) -> Any:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)
