"""Sentences from the single words that a speech service lists."""

import re
from itertools import pairwise

from .heading import is_sentence
from .records import Record
from .times import to_seconds

# Chinese and Japanese have no spaces, and no script has one before a closing mark.
_NEEDLESS_SPACE = re.compile(
    r" (?=[.,?!;:%…\u3000-\u9fff\uff00-\uffef])|(?<=[\u3000-\u9fff，？！]) "
)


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
