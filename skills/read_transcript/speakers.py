"""Tells a speaker's label from speech that holds a colon, such as `Two things:`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from .heading import find_date, is_sentence

#: A label ends at its first colon, unless that is part of a time or an address.
LABEL = r"(?P<name>\[[^\[\]]{1,80}\]|【[^【】]{1,80}】|[^\s:：][^:：]{0,79}?)"
COLON = r"\s{0,3}(?:(?<!\d)[:：]|[:：](?!\d\d)|(?<=[^\d\s]\d)：)(?!//)"
LABELLED = re.compile(rf"(?:- |>> ?)?{LABEL}{COLON}\s*(?P<text>.*)")
BRACKETED = re.compile(r"(?P<name>\[[^\[\]]{1,80}\]|【[^【】]{1,80}】)\s*(?P<text>\S.*)")
_IN_PARENTHESES = re.compile(r"[(（](?P<name>[^a-z\W][^()（）]{0,40})[)）]\s*(?P<text>\S.*)")

_HAN = re.compile(r"[\u3400-\u9fff]")
_ASIDE = re.compile(r"[(（\[【][^()（）\[\]【】]*[)）\]】]")
_SENTENCE_MARK = re.compile(r"[?!;。？！，；]|\b[a-z]{5,}\. ")
_NAME_PART = re.compile(
    r"(?:al|el|d|l)[-'’].+|bin|binti|d[aeiou]|de[lnr]|d[ao]s|l[ae]|te[nr]|v[ao]n|y|zu|of|from|and"
    r"|speaker|room|guest|user|caller|participant|phone|team|manager|lead"
)
_SPEECH_WORD = re.compile(
    r"(?i:it|we|you|they|this|that|these|here|there|is|are|was|what|let['’]s|\w+['’](?:ll|m|re|ve)"
    r"|things?|ok|okay|yes|well|also|first|second|third|next|last|finally|then|again|at"
    r"|note|notes|action|actions|item|items|decision|question|answer|update|reminder|todo|fyi|ps"
    r"|problem|issue|point|step|option|example|result|summary|deadline|important|warning|status"
    r"|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day|by|until|around|before|after"
    r"|music|laughter|laughs|applause|inaudible|crosstalk|silence|noise|blank_audio)"
)
_CHINESE_SPEECH = re.compile(
    r"的$|[了是个们我你这那就吗呢吧]|情况|想法|意见|目标|方案|计划|进展|要求|安排"
    r"|问题|如下|注意|比如|例如|另外|首先|其次|最后|总结|结论|决定|建议"
    r"|备注|提醒|待办|原因|重点|补充|音乐|掌声|笑声|^第[一二三四五六七八九十\d]|[一两二三四几]点|说$"
    r"|[上下]午|晚上|[今明后]天|(?:周|星期)[一二三四五六日]$"
)
#: What typed notes put before a colon. However often it recurs, it is nobody.
_NOTE_LABEL = re.compile(
    r"(?i)(?:[\w'’-]+ ){0,2}(?:(?:note|background|context|action|item|decision|update|reminder|step"
    r"|to[- ]?do|task|follow[- ]?up|outcome|result|conclusion|resolution|motion|vote|proposal|idea"
    r"|suggestion|recommendation|comment|remark|observation|aside|correction|clarification|caveat"
    r"|warning|caution|risk|issue|problem|blocker|concern|takeaway|highlight|goal|objective|purpose"
    r"|aim|reason|rationale|option|example|deadline|timeline|milestone|budget|cost|total"
    r"|reference|attachment|source|detail|assumption|requirement|agreement|discussion|finding|tip"
    r"|(?:open|key) question|(?:key|main|talking) point|overview|recap|edit|plan|topic|solution)s?"
    r"|hinweis|hintergrund|anmerkung|notiz|beschluss|ergebnis|aufgabe|remarque|contexte|décision"
    r"|rappel|nota|contexto|antecedentes|decisión|observación"
    r"|summary|status|progress|feedback|priority|important|agreed|decided|resolved|pending|due"
    r"|due date|next meeting|parking lot|history|info|information|fyi|aob|tl;?dr|n\.b\.|p\.s\.)"
    r"(?: ?#?\d+)?"
    r"|\w{0,4}(?:备注|注释|附注|背景|说明|注意|事项|提示|提醒|结论|决定|决议|待办|行动项|总结|小结|摘要"
    r"|补充|风险|目标|目的|原因|结果|进展|现状|建议|下一步|计划|附件|参考|要点|重点|预算|期限|截止日期"
    r"|资料|信息|介绍)[一二三四五\d]*|注\d*"
)
_TOPIC = re.compile(r"(?i)questions?|answers?|points?|next|also|ps|问题|答案|方案|意见|安排")
_NO_ONES_VOICE = re.compile(r"[\[(（【♪].*[\])）】♪]")
_LONGEST_NAME_WORDS = 8


def bare(label: str) -> str:
    """The label without the brackets that a layout puts around it."""
    label = " ".join(label.split())
    enclosed = re.fullmatch(r"\[([^\[\]]+)\]|【([^【】]+)】", label)
    return (enclosed[1] or enclosed[2]).strip() if enclosed else label


def could_be_name(label: str) -> bool:
    core = _ASIDE.sub("", label).strip() or label
    return (
        any(character.isalnum() for character in core)
        and len(core.split()) <= _LONGEST_NAME_WORDS
        and len(_HAN.findall(core)) <= 2 * _LONGEST_NAME_WORDS
        and not _SENTENCE_MARK.search(core)
        and not _NOTE_LABEL.fullmatch(core)
        and not find_date(label)[0]
    )


def is_note(line: str) -> bool:
    """Whether the line is such as `Background: ...`."""
    labelled = LABELLED.fullmatch(line)
    return bool(labelled and _NOTE_LABEL.fullmatch(labelled["name"]))


def looks_like_name(label: str, speech: str = "") -> bool:
    """Whether spelling alone marks the label as a name."""
    core = _ASIDE.sub("", label).strip() or label
    words = core.replace(",", " ").split()
    if not could_be_name(label) or _CHINESE_SPEECH.search(core):
        return False
    if any(_SPEECH_WORD.fullmatch(word) and not _is_acronym(word) for word in words):
        return False
    lower_case = [word for word in words if word.islower() and not _NAME_PART.fullmatch(word)]
    # "Front desk: Parcel for you" starts afresh, where "Good news: it came" runs on.
    is_set_off = core.islower() or speech[:1].isupper()
    return not lower_case or len(words) == 1 or (is_set_off and len(words) <= 3)


def speakers_among(labelled: Sequence[tuple[str, str]]) -> set[str]:
    """Of labels with their speech, those spelled as names or recurring as only a name would."""
    counts = Counter(label for label, _ in labelled)
    often = max(2, len(labelled) // 20)
    names = {label for label, speech in dict(labelled).items() if looks_like_name(label, speech)}
    recurring = {label for label in counts if counts[label] >= often and could_be_name(label)}
    # `Question:` is a voice in an interview, and a heading among people with names.
    return names | {label for label in recurring if len(names) < 2 or not _TOPIC.fullmatch(label)}


def are_names(lines: Sequence[str]) -> bool:
    """Whether lines that stand where a name might, each on its own, nearly all are names."""
    speakers = speakers_among([(line, "") for line in lines if not re.search("[:：]", line)])
    named = sum(line in speakers for line in lines)
    is_speech = 2 * sum(map(is_sentence, speakers)) > len(speakers)
    return len(speakers) < named >= 0.75 * len(lines) and not is_speech


def split_speakers(texts: Sequence[str]) -> list[tuple[str | None, str]]:
    """Each text as speaker and speech, if the texts as a whole open with speakers' labels."""
    for pattern in (LABELLED, BRACKETED, _IN_PARENTHESES):
        matches = enumerate(map(pattern.fullmatch, texts))
        labelled = {at: (bare(match["name"]), match["text"]) for at, match in matches if match}
        speakers = speakers_among(list(labelled.values()))
        spoken = {at: said for at, said in labelled.items() if said[0] in speakers}
        # Subtitles often name a speaker only where the voice changes.
        turns = Counter(label for label, _ in spoken.values() if looks_like_name(label))
        start_afresh = not any(s[:1].islower() and not who.isupper() for who, s in spoken.values())
        opens_with_names = min(spoken, default=2) < 2 and len(turns) > 1 and start_afresh
        recur = sum(count > 1 for count in turns.values()) > 1
        if (
            2 * len(spoken) >= len(texts)
            or recur
            or (opens_with_names and 8 * len(spoken) > len(texts))
        ):
            return [spoken.get(at, (None, text)) for at, text in enumerate(texts)]
    return [(None, text) for text in texts]


def carried_on(said: Sequence[tuple[str | None, str]]) -> list[str | None]:
    """Each speaker, where a name is given only when the voice changes.

    A file that repeats a name from one line to the next leaves it out only when it is not known.
    """
    speakers = [speaker for speaker, _ in said]
    repeats = sum(bool(one) and one == other for one, other in pairwise(speakers))
    # A line with no name counts for more when it ends the sentence above it.
    evidence = sum(
        1 if is_sentence(above) else 2
        for (_, above), (speaker, speech) in pairwise(said)
        if not speaker and not _NO_ONES_VOICE.fullmatch(speech)
    )
    if evidence < (1 if sum(map(bool, speakers)) > 2 else 2) + 4 * repeats:
        return speakers
    current = None
    for at, (speaker, speech) in enumerate(said):
        if speaker or speech.startswith((">>", "- ")):  # the marks of another voice
            current = speaker
        speakers[at] = speaker if _NO_ONES_VOICE.fullmatch(speech) else current
    return speakers


def _is_acronym(word: str) -> bool:
    return len(word) == 2 and word.isupper() and word not in ("OK", "PS")
