"""Spoken English as written: "So, I mean, the the d disk is full" is "The disk is full."."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from .sentences import Sentence
from .tagging import FINITE, UNKNOWN, Token, is_word, tag

_PADDING = re.compile(
    r",? ?\b(?:(?<!do )(?<!if )(?<!as )you know(?! (?:what|how|that|if|wh))|I mean|basically"
    r"|actually"
    r"|(?<!\ba )(?<!the )(?<!this )(?<!that )(?<!what )(?<!some )(?<!any )(?<!same )(?:sort"
    r"|kind) of"
    r"|or (?:something|whatever|anything)(?: like (?:that|this))?(?=\W*$|,)|sorta|kinda|uh-huh"
    r"|e+hm?|-?huh"
    r"|and so (?:on|forth)|and (?:stuff|everything|all that|things)(?: like that)?(?=\W*$|,)"
    r"|(?:(?<=, )by the way|like(?= (?:about |an? )?(?:\d|\w+ty|ten|five) ?\w* percent)))\b,?"
    r"|, (?:like|well|say|yeah|oh|okay|OK|right|I think|I guess|anyway),"
    r"|,? (?:right|OK|okay|yeah|so|though|anyway|I think|I guess|but|and|or)(?<!is right)[.,]*$",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"^(?:\W+|(?:so|and|but|or|well|yeah|yes|yep|okay|ok|oh|ah|then|also|anyway|because|'?cause|cuz"
    r"|alright|all right|now(?! that)|plus|of course|in fact|by the way|honestly|obviously|again"
    r"|I (?:do |just |also |really )?(?:think|guess|believe|suppose|feel"
    r"|thought)(?: that(?= (?!is|was|w)))?"
    r"|(?:it )?(?:turns out|seems(?: to me)?(?= that| like))(?: that| like)?|the thing is(?: that)?"
    r"|(?:no|right|good|great|fine|sure|look|see|like|first|agreed|perfect|next|finally)(?=,))"
    r"\b(?![-']| far| much| many))+",
    re.IGNORECASE,
)
_REPEAT = re.compile(r"\b([\w'-]+(?: [\w'-]+){0,3}),? (?=\1(?![\w-]))", re.IGNORECASE)
_RESTART = re.compile(
    r".*[\w,] (?=(?:The|It|We|But|So|And|That|This|There|They|If|You|Well|What|In|Yeah|OK)\b)"
)
_LOOSE_COMMA = re.compile(
    r"\b(the|an?|of|to|is|are|was|that|and|but|or|with|for|in|on|some|have|be|if|because|my|our),",
    re.IGNORECASE,
)
_WRITTEN = {"gonna": "going to", "wanna": "want to", "gotta": "have to", "cuz": "because"}
#: Pairs of tags that a whole sentence hardly ever has: the speaker started again.
_BROKEN = re.compile(
    r"(?:ART|PRP\$) (?:ART|DT|PRP\$?|IN|TO|CC|MD|VB[ZP]|W\w+|,|EX)"
    r"|SUBJ (?:SUBJ|ART|PRP\$?|IN|TO|EX|,)"
    r"|(?:TO|MD|PREP) (?:SUBJ|MD|VB[ZP]|CC|EX)|(?:VBZ|MD) (?:VB[ZP]|MD)|VBP VBZ|ART VB|CC (?:CC|,)"
    r"|PREP PREP|TO TO"
    r"|UH \S+|\S+ UH|VB[ZP] EX|ART SUBJ|EX (?:ART|PREP|SUBJ)|POS (?:ART|SUBJ|PREP)"
)
_LEADS_A_CLAUSE = ("that", "so", "as", "than", "until", "before", "after", "think", "said", "means")
_SUBORDINATES = {"if", "when", "because", "which", "who", "where", "since", "although", "whether"}
_SUBORDINATES |= {"unless", "once", "while", "what", "how", "whereas", "though"}
_NEEDS_MORE = ("is", "was", "'s", "be", "just", "very", "n't")
_DANGLES = ("ART", "IN", "PREP", "TO", "CC", "PRP$", "MD", "SUBJ", "WDT", "WRB", "WP", "VBP", "UH")
_NO_SUBJECT_YET = re.compile(
    r"(?:it|that|this|these|those|they|he|she|you|which|who|what|where|when|how|why|here|one|both"
    r"|some|all|each|than|as|to|not|just|like|whether|his|her|their|your|its|let|another|other"
    r"|same|except|the (?:other|one|last|second|same|rest|two))\b"
    r"(?! (?:of (?:the|our) |(?:[\w-]+ )?(?:week|month|year|quarter)\b))",
    re.IGNORECASE,
)
_POINTS_AWAY = re.compile(
    r"\b(?:it|this|these|those|they|them|he|she|him|here|you|your|things?|stuff|something|ones?"
    r"|that(?='s|\W*$| is\b)|whatever|guys?|the (?:other|same|first|second))\b",
    re.IGNORECASE,
)
_FALSE_START = re.compile(
    r"\b(?:do|does|did)n't \w+ed\b|\b(?:sort|kind) of (?:had|have|is|be)\b|\w-(?:and|the) "
    r"|^there's \w+ (?:have|has|are|is)\b|\bof be\b|\bto be (?:find|have|be)\b|"
    r"\b(?:no|very|some|this|any|each) (?:the|an?)\b|\b(?:the|an?) (?:there|it|that|this|you)\b"
    r"|\w (?:it's|there's|that's) (?:\w+ )?(?:it|there|that)'s|\bare an? \w+ed\b|\w- "
    r"|\b(?:is|are) that\W*$"
    r"|^(?:the|an?|our) \w+,? (?:it|there|we|they)\b|(?-i:\w (?:The|It|We|But|So|No)\b)"
    r"|^\w+ \w+, we\b|\bfor \w+ for\b"
    r"|^(?:if|when)\b(?!.*(?:,|\bthen\b))|\be+hm\b|\w (?:the|an?) [\w-]+,? it's",
    re.IGNORECASE,
)
_MUSES = re.compile(
    r"\bI(?:'m| was| am)? (?:don't|not sure|wonder|mean|say|said|think|guess|know|forg|sure|just"
    r"|want(?:ed)? to (?:\w+ )?(?:say|ask|talk|mention))"
)
_THIRD_PERSON = {"am": "is", "'m": " is", "have": "has", "'ve": " has", "do": "does", "go": "goes"}
_THIRD_PERSON |= {"'ll": " will", "'d": " would", "are": "is", "'re": " is", "were": "was"}
_PRONOUNS = {"i": "they", "me": "them", "my": "their", "myself": "themselves"}
_PRONOUNS |= {"we": "they", "us": "them", "our": "their", "ourselves": "themselves"}


def tidied(text: str) -> str:
    text = _RESTART.sub("", _PADDING.sub(" ", text))
    text = " ".join(_without_broken_words(text.split()))
    text = _REPEAT.sub("", _REPEAT.sub("", _LOOSE_COMMA.sub(r"\1", text)))
    text = re.sub(rf"\b(?:{'|'.join(_WRITTEN)})\b", lambda word: _WRITTEN[word[0]], text)
    text = re.sub(r"\b([Tt]here)'re", r"\1 are", text)
    text = re.sub(r" ([,.?])", r"\1", _OPENER.sub("", text)).rstrip(" ,;.!-")
    return text and text[0].upper() + text[1:] + "." * (text[-1] != "?")


def _without_broken_words(words: list[str]) -> list[str]:
    def is_broken(word: str, following: list[str]) -> bool:
        bare = word.rstrip(",")
        if not (bare.isalpha() and bare.islower() and bare.isascii()) or bare == "a":
            return False
        begins = any(other.lower().startswith(bare) and other != word for other in following)
        return not bare[1:] or (not is_word(bare) and (begins or not bare[2:]))

    return [word for at, word in enumerate(words) if not is_broken(word, words[at + 1 : at + 4])]


def clarity(text: str, spoken: Sentence) -> float:
    """0 for what is no whole statement."""
    tokens = [token for token in tag(text) if token.tag != "."]
    kinds = [_kind(token) for token in tokens]
    if not 4 <= len(tokens) <= 45 or "?" in text or not _has_main_clause(tokens):
        return 0
    if (
        "let's" in text.lower()
        or _NO_SUBJECT_YET.match(text)
        or _MUSES.search(text)
        or not is_whole(text)
    ):
        return 0
    words = [token.lower for token in tokens]
    said = " ".join(piece.text for piece in spoken.pieces)
    doubts = (
        (0.7, len(_POINTS_AWAY.findall(text))),
        (0.5, kinds.count(UNKNOWN)),
        (0.6, len(words) - 1 - len(set(pairwise(words)))),
        (0.75, len(spoken.text.split()) - len(_without_broken_words(spoken.text.split()))),
        (0.85, len(_REPEAT.findall(said))),
        (0.85, max(0, text.count(",") - 1)),
        (0.8, max(0, sum(token.tag in FINITE for token in tokens) - 2)),
        (0.6, "i" in words),
        (0.5, "you" in words or "he" in words or "she" in words),
        (0.3, sum(token.text in ("'", "-") for token in tokens)),
        (0.5, sum(token.text.isalpha() and _is_cut_short(token, tokens) for token in tokens)),
        (0.6, said[-1] not in ".!,"),
        (0.85, said[-1] == ","),
    )
    return math.prod(factor**count for factor, count in doubts)


def is_whole(text: str) -> bool:
    """Whether the speaker neither broke off nor started again."""
    tokens = [token for token in tag(text) if token.tag != "."]
    kinds = [_kind(token) for token in tokens]
    if not tokens or kinds[-1] in _DANGLES or tokens[-1].lower in _NEEDS_MORE:
        return False
    is_broken = any(_BROKEN.fullmatch(f"{first} {second}") for first, second in pairwise(kinds))
    return not (is_broken or _FALSE_START.search(text))


def _is_cut_short(token: Token, tokens: Sequence[Token]) -> bool:
    """Whether it is the start of a word that follows, as in "the pro proposal"."""
    following = [other.lower for other in tokens if 0 < other.start - token.start < 25]
    return token.is_content and any(word.startswith(token.lower) for word in following)


def _kind(token: Token) -> str:
    if token.lower in ("i", "we", "they", "he", "she"):
        return "SUBJ"
    if token.lower in ("of", "with", "from", "in", "at", "for", "into"):
        return "PREP"
    return "ART" if token.lower in ("a", "an", "the") else token.tag


def _has_main_clause(tokens: Sequence[Token]) -> bool:
    """Whether it opens with a subject, and has more verbs than words that open a lesser clause."""
    verbs = [at for at, token in enumerate(tokens) if token.tag in FINITE]
    clauses = sum(token.lower in _SUBORDINATES for token in tokens) + sum(
        first.tag.startswith("NN") and (second.lower == "that" or _kind(second) == "SUBJ")
        for first, second in pairwise(tokens)
    )
    joints = sum(t.tag in ("CC", ",", "WDT") or t.lower in _LEADS_A_CLAUSE for t in tokens)
    if len(verbs) > 1 + clauses + joints:  # the speaker started again
        return False
    if len(verbs) <= clauses or tokens[0].tag in ("VB", "VBN", "VBG", "TO"):
        return False
    return any(token.tag.startswith(("NN", "PRP", "EX", "CD")) for token in tokens[: verbs[0]])


def reported(text: str, speaker: str | None) -> str:
    """In the minutes, Ana's "I" is Ana, and "we" is the group. After that, either is "they"."""
    tokens = tag(text)
    changes: dict[int, str] = {}
    last = None
    for at, token in enumerate(tokens):
        if token.lower not in _PRONOUNS or token.text == "US":
            continue
        name = (speaker or "one participant") if token.lower[0] in "im" else "the group"
        is_new, last = name != last and "sel" not in token.lower, name
        they = _PRONOUNS[token.lower]
        changes[at] = name + "'s" * they.startswith("their") if is_new else they
        verb = next((n for n in range(at + 1, len(tokens)) if not _is_adverb(tokens[n])), at)
        if they == "they" and verb != at:
            plural = {"'m": "'re", "am": "are", "was": "were"}.get(tokens[verb].text)
            single = tokens[verb].text if tokens[verb].text == "was" else _singular(tokens[verb])
            changes[verb] = single if is_new else plural or tokens[verb].text
    for at in sorted(changes, reverse=True):
        text = text[: tokens[at].start] + changes[at] + text[tokens[at].end :]
    text = re.sub(r"(?<=the group )(\w+ )?(?:all|both) ", r"\1", text)
    return text[0].upper() + text[1:]


def _is_adverb(token: Token) -> bool:
    return token.tag == "RB" or token.lower in ("all", "both")


def _singular(verb: Token) -> str:
    word = verb.text
    if word in _THIRD_PERSON or verb.tag != "VBP" or word in ("put", "set", "read", "cut", "let"):
        return _THIRD_PERSON.get(word, word)
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|sh|ch|x)$", r"\1e", word)) + "s"
