"""Names a topic by the noun phrases that it uses, and that the rest of the meeting does not."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from ..people import TITLES, Mention
from ..speech import HAN
from .boundaries import ANNOUNCES
from .remarks import is_ceremony
from .sentences import Sentence
from .tagging import Token, ordinariness, stem_of

#: A phrase, as its stems.
Key = tuple[str, ...]

#: Nouns and adjectives that fit any subject.
_VAGUE = {
    stem_of(word)
    for word in re.findall(
        r"\w+",
        """thing stuff something anything everything nothing someone somebody anyone anybody
        everyone everybody nobody people person guy folks one way lot bit kind sort type bunch
        couple time today tomorrow yesterday tonight day week month year minute second hour morning
        afternoon moment point percent part case fact course sense idea question reason example
        item topic agenda other same different good bad big little whole next last first few many
        much more less most such own certain particular actual real sure able nice great fine right
        various possible only better best worse several interesting huge half rest end blah guess
        mean means pm new old missing separate dominant multiple
        yeah cuz thanks dot zero please quick main third final
        东西 事情 事儿 时候 问题 方面 地方 角度 层面 部分 过程 情况 感觉 意思 话题 议题 大家 老师
        嘉宾 主持人 朋友 观点 时间 例子 基本上 实际上 事实上 本质 样子 程度 有点 可能 觉得 个人
        一块 分享 谢谢 感谢 教授 校长 园长 专家 各位 本身 概念 领域 基础 方式 状态 时代 整体 肯定
        核心 想法 办法 有限 无法 会议 发言 圆桌 论坛 相关 特别 确实 刚才 比如说 意义
        结果 重点 格局 比例 内容 中国 国家 世界 全球 行业""",
    )
}
_SIDES = "瓶颈|挑战|原因|作用|趋势|风险|前景|措施|机遇|现状|应用|影响|转型|改革|优势|价值|发展"
_ENGLISH_SIDES = "status|results|experiments|options|costs?|progress|schedule"
_CHINESE_NOUN = re.compile(r"n|n[stz]|vn|an|j|l|NN.*")
_CHINESE_MODIFIER = re.compile(r"a|b|v|x|ng|nr\w*|s")
_A_PERSON = re.compile(f".{{0,3}}(?:{TITLES})")
#: Where the subject is announced, it follows this.
_LEADS_TO_THE_SUBJECT = re.compile(
    r"\b(?:about|to|onto|discuss|plan|review|with|is|over|through|for)\b|[,:，：]|讨论|商量"
    r"|[聊谈说是]"
)
_STATES_THE_PURPOSE = re.compile(
    r"\b(?:here (?:today )?(?:to|for)|(?:purpose|goal|aim|point) (?:of|for|today|is)"
    r"|(?:this|today's) (?:call |meeting |session )?is (?:\w+ ){0,4}(?:about|to|review|meeting)"
    r"|(?:talk|chat) about|discuss|go (?:over|through)|main (?:thing|item|topic)"
    r"|(?:items?|things?|topics?) (?:for )?(?:today|tonight)"
    r"|(?:let's|we (?:need|have|want) to) (?:plan|review|settle|agree|decide|figure|sort))\b"
    r"|(?:今天|这次|本次|这个会|咱们).*(?:讨论|商量|主要|议题|评审|复盘|[碰过对说聊定][一两下聊])",
    re.IGNORECASE,
)
#: The sentences in which a topic's subject is announced, if it is.
OPENING = 6
#: What a phrase of one, two, three and four words counts for.
_BY_LENGTH = (1.0, 2.6, 3.0, 2.6)
#: A second phrase joins the title if it scores this share of the first.
_SECOND = 0.5
#: In long talk, a lone word needs more: beside a fuller phrase, it mostly reads as noise.
_LONE_SECOND = 0.85
#: A topic of fewer content words repeats too little to be named by counts alone.
_BRIEF = 150


class Titles:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        people = {
            s.text[m.start : m.end] for s in sentences for m in s.mentions if _is_a_person(m, s)
        }
        self._phrases = [
            {}
            if is_ceremony(sentence) and not ANNOUNCES.search(sentence.text)
            else dict(_phrases(sentence, people))
            for sentence in sentences
        ]
        self._uses = Counter(key for phrases in self._phrases for key in phrases)
        self._given: set[Key] = set()

    def of(self, span: range) -> tuple[str, str]:
        """The title, and the same as it would stand in a sentence. Empty if nothing is named."""
        spellings: dict[Key, Counter[str]] = defaultdict(Counter)
        for at in span:
            for key, text in self._phrases[at].items():
                spellings[key][text] += 1
        announced = {key for at in span[:OPENING] for key in self._announced(at)}
        is_brief = sum(len(self._sentences[at].stems) for at in span) < _BRIEF
        scores = {
            key: score * (3 if key in announced else 1)
            for key, score in self._scores(span, is_brief).items()
        }
        chosen = _leading(scores)
        if chosen and chosen[0] in announced and is_brief:
            chosen = [key for key in chosen if key in announced]
        if not is_brief and chosen[1:] and _adds_little(chosen[0], chosen[1], scores):
            del chosen[1:]
        if self._given.issuperset(chosen):  # no two topics have one title
            chosen = (
                _leading({key: scores[key] for key in scores if key not in self._given}) or chosen
            )
        self._given.update(chosen)
        texts = [spellings[key].most_common(1)[0][0] for key in chosen]
        said = " ".join(self._sentences[at].text for at in span).lower()
        if re.search(f"[{HAN}]", "".join(texts)):
            title = self._chinese(texts, span)
            return title, title
        if not is_brief and (fuller := _as_one_phrase(texts, said)):
            texts = [fuller]
        title = " and ".join(texts)
        subject = " and ".join(_with_article(text, said) for text in texts)
        return title[:1].upper() + title[1:], subject

    def _scores(self, span: range, is_brief: bool) -> dict[Key, float]:
        counts = Counter(key for at in span for key in self._phrases[at])
        # An anecdote repeats its words in one place; the subject comes up throughout.
        places = Counter(key for key, _ in {(k, at // 6) for at in span for k in self._phrases[at]})
        words = Counter(stem for at in span for stem in self._sentences[at].stems)
        scores = {}
        for key, count in counts.items():
            # Words that meet only once in long talk have met by chance.
            chance = max(words[stem] for stem in key) / -3 if is_brief else 0.95
            uses = (count + 4 * places[key]) / 5 - chance
            rarity = sum(1.1 - ordinariness(stem) for stem in key) / len(key)
            score = uses**0.9 * (count / self._uses[key]) ** 0.5 * rarity * _BY_LENGTH[len(key) - 1]
            is_chance = count == 1 and not key[0].isascii() and key[1:]
            scores[key] = score * (0.5 if is_chance else 1) * (0.4 if key in self._given else 1)
        return scores

    def _chinese(self, texts: Sequence[str], span: range) -> str:
        """With the side of the subject that this topic takes up, if one stands out: 公链的瓶颈."""
        sides: Counter[str] = Counter()
        for at in span:
            sentence = self._sentences[at]
            is_asked = at - span.start < OPENING and sentence.has("?", "WH")
            for side in re.findall(f"{re.escape(texts[0])}[^，]{{0,8}}?({_SIDES})", sentence.text):
                sides[side] += 2 if is_asked else 1
        for side, count in sides.most_common(1):
            if count >= 2 and side not in texts[0]:
                return f"{texts[0]}的{side}"
        return "与".join(texts)

    def _announced(self, at: int) -> Iterator[Key]:
        text = self._sentences[at].text
        if cue := ANNOUNCES.search(text) or _STATES_THE_PURPOSE.search(text):
            lead = _LEADS_TO_THE_SUBJECT.search(text, cue.start())
            rest = text[lead.end() if lead else cue.end() :].lower()
            yield from (key for key, said in self._phrases[at].items() if said.lower() in rest)


def states_the_purpose(sentence: Sentence) -> bool:
    return bool(_STATES_THE_PURPOSE.search(sentence.text)) and not sentence.has("?", "DONE", "ASK")


def _adds_little(first: Key, second: Key, scores: dict[Key, float]) -> bool:
    is_lone = not second[1:] and (second[0].isascii() or len(second[0]) < 3)
    return is_lone and bool(first[1:]) and scores[second] < _LONE_SECOND * scores[first]


def _as_one_phrase(texts: Sequence[str], said: str) -> str | None:
    """As speakers join the two, "noise in the car", or with the side taken up, "pilot results"."""
    links: Counter[str] = Counter()
    for first, second in pairwise(texts):  # the other way round, the lesser would lead
        pattern = rf"\b{re.escape(first)}s? ((?:of|for|in|on|from)(?: the)?) {re.escape(second)}\b"
        links.update(f"{first} {link} {second}" for link in re.findall(pattern, said, re.I))
    if links:
        return links.most_common(1)[0][0]
    if not texts or " " in texts[0] or " " in texts[-1]:
        return None
    about = [one for one in re.split(r"[.?!]", said) if texts[0].lower() in one]
    sides = Counter(side for one in about for side in re.findall(rf"\b({_ENGLISH_SIDES})\b", one))
    for side, count in sides.most_common(1):
        if count >= 2 and side[:5] not in texts[0].lower():
            return f"{texts[0]} {side}"
    return None


def _with_article(phrase: str, said: str) -> str:
    """As the speakers mostly say it: "the budget", but "hiring"."""
    before = re.findall(rf"(\w*) ?\b{re.escape(phrase.lower())}\b", said)
    articles = sum(word in ("the", "a", "an", "this", "that", "our", "these") for word in before)
    return f"the {phrase}" if 3 * articles >= max(len(before), 1) else phrase


def _leading(scores: dict[Key, float]) -> list[Key]:
    """The best phrase, and the next that shares no word with it."""
    ranked = sorted(scores, key=lambda key: -scores[key])
    chosen: list[Key] = []
    for key in ranked:
        if len(chosen) == 2 or scores[key] < scores[ranked[0]] * _SECOND:
            break
        # "Disk space" says more than "disk".
        fuller = (k for k in ranked if set(key) < set(k) and scores[k] > 0.55 * scores[key])
        key = next(fuller, key)
        if not any(_overlap(key, other) for other in chosen):
            chosen.append(key)
    return chosen


def _overlap(first: Key, second: Key) -> bool:
    return any(a[:5] in b or b[:5] in a for a in first for b in second)


def _is_a_person(mention: Mention, sentence: Sentence) -> bool:
    """A capital alone may as well mark a product, which can be a topic."""
    return mention.start == 0 or not sentence.text[mention.start : mention.end].isascii()


def _phrases(sentence: Sentence, people: Collection[str]) -> Iterator[tuple[Key, str]]:
    tokens, text = sentence.tokens, sentence.text
    taken = [(time.start, time.end) for time in sentence.times]
    taken += [(m.start, m.end) for m in sentence.mentions if not text[m.start : m.end].isupper()]
    usable = [
        _may_name(token)
        and token.text not in people
        and not any(a < token.end and token.start < b for a, b in taken)
        for token in tokens
    ]
    for first in range(len(tokens)):
        for last in range(first, min(first + len(_BY_LENGTH), len(tokens))):
            if not usable[last]:
                break
            words = tokens[first : last + 1]
            key = tuple(word.stem for word in words)
            if _is_noun_phrase(words) and len(set(key)) == len(key):
                said = text[words[0].start : words[-1].end]
                is_plain = not first and words[0].tag != "NNP"
                yield key, said[0].lower() + said[1:] if is_plain else said


def _may_name(token: Token) -> bool:
    if token.stem in _VAGUE or token.tag == "i":
        return False
    if token.tag.islower():
        fits = _CHINESE_NOUN.fullmatch(token.tag) or _CHINESE_MODIFIER.fullmatch(token.tag)
        is_idle = token.tag in ("v", "a") and ordinariness(token.stem) > 0.7
        is_idle |= (
            bool(re.search("[不一了的个我你他聊想]|上去|起来|出来|下来", token.text))
            and token.tag != "n"
        )
        return bool(fits) and not is_idle and not _A_PERSON.fullmatch(token.text)
    return token.is_content and (token.tag.startswith("NN") or token.tag in ("JJ", "VBG"))


def _is_noun_phrase(words: Sequence[Token]) -> bool:
    head = words[-1]
    if not any(word.tag.islower() for word in words):
        is_gerund = head.tag == "VBG" and ordinariness(head.stem) < 0.5
        ends_well = head.tag.startswith("NN") or (is_gerund and len(words) > 1)
        in_order = all(word.tag not in ("VBG", "NNS") for word in words[:-1])
        return ends_well and in_order and len(words) < 4
    if len(words) == 1:
        return bool(head.text[1:] and _CHINESE_NOUN.fullmatch(head.tag)) and head.text not in _SIDES
    # A lone character is a word's tail, as in 区块链. A verb ends a compound, as in 芯片短缺.
    has_loose_verb = any(word.tag == "v" and not word.text[1:] for word in words)
    starts_well = words[0].tag != "v" and (words[0].text[1:] or words[0].tag in ("a", "b"))
    is_tail = head.tag in ("n", "ng") and words[-2].tag.islower()
    ends_well = head.tag not in ("a", "b", "s", "JJ") and (len(head.text) > 1 or is_tail)
    return bool(starts_well and ends_well) and not has_loose_verb
