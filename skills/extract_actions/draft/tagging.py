"""Parts of speech, and how ordinary a word is. `python -m training.vocabulary` makes the tables.

English words get Penn Treebank tags, and Chinese ones the word segmenter's, in lower case.
"""

import gzip
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from _shared.spoken_language import is_chinese

from ..speech import HAN

VOCABULARY = Path(__file__).with_name("vocabulary.json.gz")

UNKNOWN = "UNKNOWN"
FINITE = ("VBZ", "VBP", "VBD", "MD")
_TOKEN = re.compile(
    rf"[{HAN}]+|(?i:n't|'(?:s|re|ve|ll|d|m))\b|(?i:[a-z]+(?=n't\b))"
    rf"|[^\W_{HAN}]+(?:(?:[-./&]|(?<=\d)[,:](?=\d))[^\W_{HAN}]+)*|\S"
)
_AUXILIARIES = ("is", "are", "am", "be", "has", "have", "do", "does", "'re", "'ve", "'m")
_JOINS_CLAUSES = ("that", "if", "because", "cuz", "so", "as", "since", "whether", "while", "like")
_SUBJECTS = ("i", "we", "you", "they", "he", "she", "it", "that", "which", "who", "there", "what")
_CHINESE_CONTENT = re.compile(r"n.*|v|vn|a|an|b|i|j|l|s|x")


@dataclass
class Token:
    text: str
    tag: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def is_content(self) -> bool:
        if self.tag.islower():
            return bool(self.text[1:] and _CHINESE_CONTENT.fullmatch(self.tag))
        is_open = self.tag.startswith(("NN", "VB", "JJ", UNKNOWN))
        return is_open and len(self.text) > 2 - self.text.isupper() and self.text[0] != "'"

    @property
    def stem(self) -> str:
        return stem_of(self.lower)


def tag(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        word, at = match[0], match.start()
        if not re.match(f"[{HAN}]", word):
            tokens.append(Token(word, _usual_tag(word, is_first=not tokens), at))
            continue
        import rjieba

        for part, kind in rjieba.tag(word):
            tokens.append(Token(part, kind, at))
            at += len(part)
    _fit_to_context(tokens)
    return tokens


def content_stems(text: str) -> set[str]:
    return {token.stem for token in tag(text) if token.is_content}


def match_keys(stems: Iterable[str]) -> set[str]:
    """For comparing wordings. Chinese goes by pairs of characters: it is not always cut alike."""
    pairs = (re.findall(f"(?=([{HAN}]{{2}}))", stem) or [stem[:6]] for stem in stems)
    return {key for keys in pairs for key in keys}


@lru_cache(maxsize=50_000)
def stem_of(word: str) -> str:
    """Cut so that forms of one word meet: hire, hires, hired and hiring."""
    if not word.isascii() or not word[3:]:
        return word
    word = re.sub(r"(?<=..)(?:ies|ied)$", "y", word)
    word = re.sub(r"(?<=...)(?:ings?|ed|(?<![su])s)$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", re.sub("(?<=...)e$", "", word))[:8]


def ordinariness(stem: str) -> float:
    """The share of meetings that use the word, whatever they are about."""
    share: float = _tables()["shares"].get(stem, 0.0)
    return share


def is_word(word: str) -> bool:
    return word.lower() in _tables()["tags"]


def language_of(text: str) -> str:
    """en, zh or other."""
    if is_chinese(text):
        return "zh"
    words = [
        word
        for word in re.findall(r"[^\W\d]{2,}", text)
        if not (word.isascii() and word[0].isupper())
    ]
    return "en" if 2 * sum(map(is_word, words)) >= len(words) else "other"


def _usual_tag(word: str, is_first: bool) -> str:
    known: str | None = _tables()["tags"].get(word.lower())
    if not word[-1].isalnum():
        return "," if word in ",，、;；:：" else "." if word in ".!?。！？" else "SYM"
    if word[0].isdigit():
        return "CD"
    if known == "UH":
        return known
    is_open = known is None or known.startswith(("NN", "JJ"))
    if (word[1:] and word.isupper()) or (
        word[0].isupper() and is_open and not (is_first and known)
    ):
        return "NNP"
    if known:
        return known
    if "-" in word:
        last = _usual_tag(word.rpartition("-")[2], is_first)
        return last if last.startswith("NN") or last in ("CD", "UH") else "JJ"
    endings = (
        ("ly", "RB"),
        ("ing", "VBG"),
        ("ed", "VBN"),
        ("al", "JJ"),
        ("ic", "JJ"),
        ("s", "NNS"),
    )
    guess = next((kind for ending, kind in endings if word.endswith(ending)), "NN")
    return guess if word[4:] else UNKNOWN


def _fit_to_context(tokens: list[Token]) -> None:
    """Most English nouns are verbs too: "we plan", "the plan"."""
    before = Token("", "", 0)
    for at, token in enumerate(tokens):
        word = token.lower
        after = tokens[at + 1].tag if tokens[at + 1 :] else "."
        has_object = after in ("DT", "PRP$") or (after == "PRP" and tokens[at + 1].lower == "it")
        in_phrase = before.tag in ("PRP$", "JJ", "POS") or before.lower in ("the", "a", "an")
        in_phrase |= before.tag == "IN" and before.lower not in _JOINS_CLAUSES
        if word == "'s":
            token.tag = "VBZ" if before.lower in (*_SUBJECTS, "let", "here") else "POS"
        elif word in _AUXILIARIES:
            pass
        elif in_phrase and token.tag in ("VB", "VBP", "VBZ", "VBG") and not has_object:
            token.tag = "NNS" if token.tag == "VBZ" else "NN"
        elif token.tag == "JJ" and before.tag == "NN" and after[:2] not in ("NN", "JJ"):
            token.tag = "NN" if is_word(word + "s") else token.tag
        elif token.tag in ("NN", "VB", "JJ") or word == "like":
            if (before.lower in _SUBJECTS[:4] and (token.tag == "VB" or _is_verb_too(word))) or (
                token.tag == "VB" and before.tag == "NNS"
            ):
                token.tag = "VBP"
            elif before.tag in ("MD", "TO") or before.lower in ("gonna", "wanna", "do", "'s"):
                token.tag = "VB" if token.tag != "JJ" and _is_verb_too(word) else token.tag
            elif token.tag == "NN" and has_object and not in_phrase and _is_verb_too(word):
                token.tag = "VB"
        elif token.tag == "NNS" and not in_phrase and _is_verb_too(word[:-1]):
            if before.lower in _SUBJECTS[4:] or (
                (has_object or after == "RB") and before.tag in ("NN", "NNP")
            ):
                token.tag = "VBZ"
        elif token.tag == "VBD" and before.lower in (
            *_AUXILIARIES,
            "was",
            "were",
            "been",
            "had",
            "'s",
        ):
            token.tag = "VBD" if word in ("was", "were", "did") else "VBN"
        elif token.tag == "VBN" and (
            before.tag == "PRP" or (has_object and before.tag[:2] == "NN")
        ):
            token.tag = "VBD"
        if token.tag != "RB":
            before = token


def _is_verb_too(word: str) -> bool:
    forms = (word + "ing", word.removesuffix("e") + "ing", word + word[-1:] + "ing")
    return any(map(is_word, forms))


@cache
def _tables() -> dict[str, dict[str, Any]]:
    tables: dict[str, dict[str, Any]] = json.loads(gzip.decompress(VOCABULARY.read_bytes()))
    return tables
