"""The summary of the whole meeting: each topic in turn, with what best tells of it."""

from collections.abc import Sequence

from .remarks import tidied
from .summary import Point, joined, paragraph
from .talk import Talk

#: In bytes: about 135 words of English, or 320 characters of Chinese.
_LENGTH = {False: 800, True: 1000}
#: The longest topics are told of, and the next few only named.
_MOST_TOLD, _MOST_NAMED = 5, 6
#: Lead-ins for each topic that is told of, then for the last one, then for those only named.
_LEADS = {
    False: (
        "The meeting began with a discussion of {}.",
        "The group also discussed {}.",
        "They went on to {}.",
        "There was also talk of {}.",
        "Their last topic was {}.",
        "Other issues included {}.",
    ),
    True: (
        "会议首先讨论了{}。",
        "随后谈到{}。",
        "接着讨论了{}。",
        "之后谈到{}。",
        "最后讨论了{}。",
        "会议还涉及{}。",
    ),
}


def overview(talk: Talk, points: Sequence[Sequence[Point]]) -> str:
    """`points` holds each topic's, the most telling first."""
    chinese = talk.outline.language == "zh"
    topics = dict(zip(talk.outline.parts, points, strict=True))
    by_length = sorted((part for part in topics if part.subject), key=lambda part: -len(part.span))
    told = [part for part in by_length if topics[part]][:_MOST_TOLD]
    named = [part for part in by_length if part not in told][:_MOST_NAMED]
    if talk.outline.language == "other" and told[1:]:  # there are no lead-ins in its language
        return paragraph([topics[part][0] for part in told])
    others = ("、" if chinese else "; ").join(part.subject for part in topics if part in named)
    if len(told) < 2:
        about = ("会议讨论了{}。" if chinese else "The group discussed {}.").format(others)
        text = paragraph([point for each in points for point in each][:_MOST_TOLD])
        longest = max((sentence.text for sentence in talk.sentences), key=len)
        return joined([about * bool(others), text]) or tidied(longest)
    *forms, last, rest = _LEADS[chinese]
    in_order = [part for part in topics if part in told]
    if in_order[0] is not talk.outline.parts[0]:
        forms[0] = "会议讨论了{}。" if chinese else "The group discussed {}."
    ends = in_order[-1] is talk.outline.parts[-1]
    forms = [*forms[: len(told) - 1], last if ends else forms[1]]
    leads = [form.format(part.subject) for form, part in zip(forms, in_order, strict=True)]
    closing = rest.format(others) * bool(others)
    room = _LENGTH[chinese] - len(joined([*leads, closing]).encode())
    chosen = {part: [topics[part][0]] for part in told}
    room -= sum(len(each[0].text.encode()) for each in chosen.values())
    for rank in range(1, max(map(len, points))):
        for part in told:
            for point in topics[part][rank : rank + 1]:
                if (size := len(point.text.encode())) / 2 < room:
                    chosen[part].append(point)
                    room -= size
    bodies = (
        joined([lead, paragraph(chosen[part])]) for lead, part in zip(leads, in_order, strict=True)
    )
    return joined([*bodies, closing])
