"""Live captions, in which each cue shows again the last lines of the one before."""

import re
from itertools import pairwise

from _shared.segments import Segment


def unrolled(cues: list[Segment]) -> list[Segment]:
    """The cues with only their new words, if most of them roll. People repeat themselves too."""
    added = [_new_text(before, cue) for before, cue in pairwise(cues)]
    rolled = [text for text, cue in zip(added, cues[1:], strict=True) if text != cue.text]
    if len(rolled) < max(2, len(added) / 2) or not any(rolled):
        return cues
    later = zip(cues[1:], added, strict=True)
    return [cues[0], *(cue.model_copy(update={"text": text}) for cue, text in later if text)]


def _new_text(before: Segment, cue: Segment) -> str:
    if cue.speaker != before.speaker:
        return cue.text
    lines, text = before.text.split("\n"), cue.text.replace("\n", " ")
    for first in range(len(lines)):
        shown = " ".join(lines[first:])
        splits_a_word = re.fullmatch("[A-Za-z]{2}", text[len(shown) - 1 : len(shown) + 1])
        if text.startswith(shown) and not splits_a_word:
            return cue.text[len(shown) :].strip()
    return cue.text
