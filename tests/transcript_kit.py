"""Writes small transcripts, and reads back their turns."""

from itertools import groupby

import pytest

from read_transcript.main import parse

ENGLISH = [("Ana Ruiz", "Is the van booked?"), ("Tom", "Not yet."), ("Ana Ruiz", "Call them.")]
CHINESE = [("王芳", "车订好了吗？"), ("李明", "还没有。"), ("王芳", "今天去订。")]
both_languages = pytest.mark.parametrize("talk", [ENGLISH, CHINESE], ids=["en", "zh"])


def turns(text, name="m.txt"):
    grouped = groupby(parse(text, name).segments, lambda segment: segment.speaker)
    return [(speaker, " ".join(s.text for s in said)) for speaker, said in grouped]


def starts(text, name="m.txt"):
    return [segment.start for segment in parse(text, name).segments]


def write(pattern, talk, times=("0:03", "0:21", "1:08")):
    return "".join(
        pattern.format(n=n, name=name, text=text, time=time, cue=timing(n))
        for n, ((name, text), time) in enumerate(zip(talk, times, strict=True), 1)
    )


def timing(n):
    return f"00:00:{n:02}.000 --> 00:00:{n + 1:02}.000"


def cues(*texts):
    return "".join(f"{n}\n{timing(n)}\n{text}\n\n" for n, text in enumerate(texts, 1))
