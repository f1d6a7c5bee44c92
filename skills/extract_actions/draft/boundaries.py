"""Where a meeting turns to a new topic.

Each topic is taken to draw on words of its own, and the cuts are those under which the words are
likeliest (after Eisenstein and Barzilay, "Bayesian Unsupervised Topic Segmentation", 2008).
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from .features import Matrix
from .sentences import Sentence

ANNOUNCES = re.compile(
    r"\b(?:mov(?:e|ing) on|next (?:item|topic|thing|up|point|on)|on the agenda|item (?:number )?"
    r"(?:one|two|three|four|five|\d)|(?:another|other|last|first|second|third|final) (?:item|topic)"
    r"|let's (?:talk about|turn to|go to|move to|start with|discuss|switch)|brings us to|go next"
    r"|(?:we|to) (?:should |can |could |wanna )?talk about|(?:wanna|want to) (?:go|talk|say|tell)"
    r"|what's (?:new|up|next)|(?:what|anything) else|how about you|that's (?:about )?(?:it|all))\b"
    r"|^(?:\w+, )?(?:next|first|second|third|finally|lastly|now)(?: up)?[,:] (?:the |\w+\W*$)"
    r"|^(?:\w+, )?(?:now )?(?:on to|onto|turning to) "
    r"|下一?[个项](?:问题|话题|议题|环节|议程)|第[一二三四五六][个项](?:话题|议题|议程)|第.件事"
    r"|最后一个(?:问题|话题|议题)|(?:接下来|下面).{0,12}[请问聊谈说讨话]|有请|想请?问|请教|请问",
    re.IGNORECASE,
)
_THANKS_THE_LAST_SPEAKER = re.compile(r".{0,6}(?:感谢|谢谢)")


@dataclass(frozen=True)
class Tuning:
    #: The Dirichlet prior on each word. A lower one makes a repeated word count for more.
    prior: float = 0.3
    #: What a cut must gain, in log likelihood over the root of the number of words.
    penalty: float = 1.5
    #: How much less it must gain where a speaker announces a new topic.
    cue: float = 0.8


TUNING = Tuning()
#: Lengths are in content words, of which an hour has about 3,000.
_SHORTEST_TOPIC, _SHORTEST_SHARE = (60, 150), 0.08
_SHORT_MEETING = 260
_BLOCK, _LONGEST_SEGMENT = 15, 200
#: A longer meeting is cut a window at a time, so that its topics are as fine as an hour's.
_WINDOW = 6000


@dataclass
class _Block:
    """Sentences that stay together."""

    first: int
    #: How plainly it opens a topic, from 0.
    cue: float
    words: list[str] = field(default_factory=list)
    #: Whether an item of the agenda is taken up here.
    is_anchor: bool = False


def topic_starts(
    sentences: Sequence[Sentence], anchors: Collection[int] = (), tuning: Tuning = TUNING
) -> list[int]:
    """The index of each topic's first sentence. No topic holds two of the `anchors`."""
    blocks, starts, at = _blocks(sentences, anchors), [], 0
    ends = np.cumsum([0, *(len(block.words) for block in blocks)])
    if ends[-1] < _SHORT_MEETING and not anchors:
        return [0]
    while at < len(blocks):
        stop = max(at + 1, int(np.searchsorted(ends, ends[at] + _WINDOW)))
        cuts = [at + cut for cut in _cuts(blocks[at:stop], tuning)]
        # The window's last topic may go on beyond it, so the next window starts with that one.
        at = cuts.pop() if stop < len(blocks) and cuts[1:] else stop
        starts += [blocks[cut].first for cut in cuts]
    return starts


def _blocks(sentences: Sequence[Sentence], anchors: Collection[int]) -> list[_Block]:
    size = min(_BLOCK, len(sentences) // 20)
    blocks: list[_Block] = []
    for passage in _passages(sentences, anchors):
        first, said = passage[0], sentences[passage[0] : passage[-1] + 1]
        cue = float(any(ANNOUNCES.search(sentence.text) for sentence in said))
        if not said[0].text.isascii():  # in English talk, voices change all the time
            cue += 0.4 * any(_THANKS_THE_LAST_SPEAKER.match(s.text) for s in said[:2])
            cue += 0.4 * (said[0].speaker != sentences[first - 1].speaker)
        if not blocks or cue >= 1 or first in anchors or len(blocks[-1].words) >= max(size, 1):
            blocks.append(_Block(first, cue, is_anchor=first in anchors))
        blocks[-1].words += [stem for sentence in said for stem in sentence.stems]
    return blocks


def _passages(sentences: Sequence[Sentence], anchors: Collection[int]) -> Iterator[list[int]]:
    """A segment's sentences go together, unless it is very long or takes up the agenda."""
    for _, group in groupby(range(len(sentences)), lambda at: id(sentences[at].pieces[0].segment)):
        run = list(group)
        is_long = sum(len(sentences[at].stems) for at in run) > _LONGEST_SEGMENT
        yield from ([at] for at in run) if is_long or any(at in anchors for at in run) else [run]


def _cuts(blocks: Sequence[_Block], tuning: Tuning) -> list[int]:
    fits, offsets = _likelihoods(blocks, tuning.prior)
    lengths = np.cumsum([0, *(len(block.words) for block in blocks)])
    anchors = np.cumsum([0, *(block.is_anchor for block in blocks)])
    shortest = max(np.clip(lengths[-1] / 6, *_SHORTEST_TOPIC), lengths[-1] * _SHORTEST_SHARE)
    cues = np.array([block.cue + block.is_anchor for block in blocks])
    costs = (tuning.penalty - tuning.cue * cues) * np.sqrt(max(offsets[-1], lengths[-1] / 2, 1))
    best, previous = np.zeros(len(blocks) + 1), [0]
    for end in range(1, len(blocks) + 1):
        held = anchors[end] - anchors[:end]
        allowed = (held == 1) | ((held == 0) & (lengths[end] - lengths[:end] >= shortest))
        totals = np.where(allowed, best[:end] + fits[:end, end] - costs[:end], -np.inf)
        previous.append(int(totals.argmax()))
        best[end] = totals.max()
    cuts = [previous[-1]]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return cuts[::-1]


def _likelihoods(blocks: Sequence[_Block], prior: float) -> tuple[Matrix, Matrix]:
    """The log likelihood of each run of blocks as one topic, and the words before each block."""
    spread = Counter(word for block in blocks for word in set(block.words))
    ids = {word: n for n, word in enumerate(sorted(w for w in spread if spread[w] > 1))}
    kept = [[ids[word] for word in block.words if word in ids] for block in blocks]
    words = np.array([word for block in kept for word in block], dtype=int)
    offsets = np.cumsum([0, *map(len, kept)])
    uses, earlier = np.zeros(len(ids)), np.zeros(len(words))
    for at, word in enumerate(words):
        earlier[at] = uses[word]
        uses[word] += 1
    fits = np.zeros((len(blocks), len(blocks) + 1))
    for row, start in enumerate(offsets[:-1]):
        in_topic = earlier[start:] - np.bincount(words[:start], minlength=len(ids))[words[start:]]
        chances = (in_topic + prior) / (np.arange(len(in_topic)) + prior * len(ids))
        fits[row, row:] = np.append(0, np.log(chances).cumsum())[offsets[row:] - start]
    return fits, offsets
