"""Texts as vectors: by the sentence encoder, which keeps them by content, or by spelling."""

import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from skillrail.planning.retrieval.ngrams import grams_of
from skillrail.sdk.errors import SkillError
from skillrail.sdk.models import Progress, fetch_model
from skillrail.sdk.private import private_file
from skillrail.sdk.values import digest

Vectors = NDArray[np.float32]

MODEL_FILES = ["*.json", "*.safetensors", "*.model", "vocab.txt", "merges.txt"]
#: Texts are encoded this many at a time, between two reports of progress.
CHUNK = 256
BATCH = 32
#: How long a process waits for another to encode a chunk, before it does so itself.
TURN_SECONDS = 60
MAX_TOKENS = 128
#: The sentence's meaning, its strongest words, its phrasing and its vocabulary: see `_views`.
VIEWS = 4
#: The length of a view that is made from spelling.
HASHED = 512


class SpellingEncoder:
    """Stands in without the extra `planning`: a text's n-grams, hashed to the encoder's shape."""

    #: Added to every score: two requests for one skill share fewer letters than meaning.
    allowance = 0.1

    def encode(self, texts: Sequence[str], progress: Progress) -> Vectors:
        size = VIEWS * HASHED
        # The lowest bit gives a sign, so that n-grams which collide cancel out on average.
        sums = [np.bincount(g // 2 % size, g % 2 - 0.5, size) for g in map(grams_of, texts)]
        views = np.array(sums, np.float32).reshape(len(texts), VIEWS, HASHED)
        return np.asarray(views / (np.linalg.norm(views, axis=-1, keepdims=True) + 1e-9))

    encode_kept = encode


class Encoder:
    allowance = 0.0

    def __init__(self, name: str, home: Path) -> None:
        self._name = name
        self._store = home / "embeddings" / f"{digest(name, VIEWS)}.sqlite"
        self._known: dict[str, Vectors] = {}
        self._model: Any = None

    def encode(self, texts: Sequence[str], progress: Progress) -> Vectors:
        """For each text, one unit vector a view."""
        if self._model is None:
            folder = fetch_model(self._name, MODEL_FILES, progress)
            progress(0, None, "Loading the sentence encoder")
            self._model = _load(str(folder))
        by_length = sorted(set(texts), key=len)
        vectors: dict[str, Vectors] = {}
        for start in range(0, len(by_length), BATCH):
            batch = by_length[start : start + BATCH]
            vectors.update(zip(batch, _views(self._model, batch), strict=True))
        return np.array([vectors[text] for text in texts])

    def encode_kept(self, texts: Sequence[str], progress: Progress) -> Vectors:
        """For the catalogue's texts: each is encoded once, whichever process meets it first."""
        known = {text: self._known[text] for text in texts if text in self._known}
        known |= self._read([text for text in texts if text not in known])
        new = sorted(set(texts) - known.keys(), key=len)
        for start in range(0, len(new), CHUNK):
            progress(start, len(new), "Reading the skills' descriptions")
            known |= self._encode_new(new[start : start + CHUNK], progress)
        self._known = known
        return np.array([known[text] for text in texts])

    def _encode_new(self, texts: list[str], progress: Progress) -> dict[str, Vectors]:
        """Processes that start together take turns, so that each text is encoded by only one."""
        with ExitStack() as turn:
            with suppress(OSError):  # which a time-out is too
                lock = private_file(self._store.with_suffix(".lock"))
                turn.enter_context(FileLock(lock, timeout=TURN_SECONDS, mode=0o600))
            found = self._read(texts)
            if rest := [text for text in texts if text not in found]:
                found |= dict(zip(rest, self.encode(rest, progress), strict=True))
                self._write(found)
            return found

    def _read(self, texts: list[str]) -> dict[str, Vectors]:
        found = {}
        # A store that is damaged or read-only costs time, and nothing else.
        with suppress(sqlite3.Error, OSError), closing(self._connect()) as store:
            for text in texts:
                row = store.execute("SELECT vector FROM vectors WHERE key = ?", [digest(text)])
                for (vector,) in row:
                    found[text] = np.frombuffer(vector, dtype=np.float32).reshape(VIEWS, -1)
        return found

    def _write(self, vectors: dict[str, Vectors]) -> None:
        rows = [(digest(text), vector.tobytes()) for text, vector in vectors.items()]
        with suppress(sqlite3.Error, OSError), closing(self._connect()) as store, store:
            store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        store = sqlite3.connect(self._store if self._store.exists() else private_file(self._store))
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        return store


@cache
def _load(folder: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return SentenceTransformer(folder, device="cpu", local_files_only=True).float().eval()
    except (OSError, ValueError) as error:
        raise SkillError(
            f"{folder} does not hold a sentence encoder: {str(error).partition(chr(10))[0]}",
            code="MODEL_NOT_FOUND",
            suggestion="Check planning.encoder in the settings.",
        ) from error


def _views(model: Any, texts: list[str]) -> Vectors:
    """The usual mean of the last layer blurs single words, which the other three keep."""
    import torch

    tokens = model.tokenizer(
        texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
    )
    with torch.inference_mode():
        layers = model[0].auto_model(**tokens, output_hidden_states=True).hidden_states
        real = tokens["attention_mask"].bool().unsqueeze(-1)
        last, quarter = layers[-1], (len(layers) - 1) // 4
        reach = last.where(real, -torch.inf).amax(1) - last.where(real, torch.inf).amin(1)
        meaning, phrasing, words = ((layers[i] * real).sum(1) for i in (-1, 3 * quarter, quarter))
        views = torch.stack([meaning, reach, phrasing, words], dim=1)
        return np.asarray(torch.nn.functional.normalize(views, dim=-1).numpy())
