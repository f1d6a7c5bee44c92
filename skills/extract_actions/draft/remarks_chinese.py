"""Spoken Chinese as written: 那么这个这个成本其实很高啊 is 成本很高。"""

import math
import re

from ..people import TITLES
from ..speech import HAN
from .sentences import Sentence
from .tagging import tag

_PADDING = re.compile(
    r"(?:也?就是说|所以说|比如说|应该说|可以说|怎么说呢|说实话|实际上|事实上|基本上|其实|然后)，?"
    r"|我(?:个人|自己)?[也是还就]?(?:觉得|认为|感觉|相信|理解是|想说的是)，?"
    r"|(?:大家|我们)[都也]?知道，?"
    r"|(?:[对是好]吧|对不对|是不是(?=[，。？]))[？]?|的话(?![题语])|来[讲说]的?(?=的话)"
    r"|(?:这样|这么)的?一[个种些]|(?<=的)一[个种些]|这样的(?=\w\w)"
    r"|[这那]个(?![月周星季人事时]|话题|问题|过程|情况|方面|东西|角度|基础|背景|也?是)"
    r"|那么(?![多大高快长])"
    r"|[啊呀呢哈嘛哎呐哦啦](?![哈啦])|(?<![酒网贴])吧|(?:(?<=[，是])|^)就是|就是(?=，)"
)
_OPENER = re.compile(
    r"^(?:\W+|所以|但是|因为|而且|另外|还有|同时|当然|因此|不过|可是|或者|甚至|包括|首先|其次|最后"
    r"|并且"
    r"|那(?![些里种])|但|就(?![业诊餐医这])|[对好行是]的?，|我想(?![要在])"
    r"|(?:第[一二三四五]|另外?一)[个点]?(?:就?是|，)|OK)+"
)
_STUTTER = re.compile(rf"([{HAN}]{{2,6}}?)，?\1|([我你他它这那的在是就有把要也都很会对从跟])\2")
_NO_SUBJECT_YET = re.compile(
    r"[它他她你您这那也都还又再才更是的了像比让把给去来做]|其[中他]|[一两二三][个是种]|或|有的|刚|里面|对的|话[^语]"
)
_NO_STATEMENT = re.compile(
    rf"[？?吗]|什么|怎么|如何|哪[些个里]|刚才|刚刚|前面|[讲说谈聊提]到"
    rf"|[讲说谈聊问享绍]一?[下讲谈聊]"
    rf"|[{HAN}]总(?![体结是的数额共之])|[我您]想|今天|接下来|看一下|[一两]句"
    r"|第.位|第.个问题|题目|CEO|创始人|大家(?:都|可能|应该|可以)"
)
_DANGLES = re.compile(
    r"(?:[是在和跟把对从就也都还说要会能有像让给个种些我它他]|包括|因为|如果|时候|来[说讲]"
    r"|[之以]后|可能|我们|通过|当中|里面|方面)。$"
)
_POINTS_AWAY = re.compile(r"[它他她你您]|[这那][个些种样里边块么件]|东西|事情|来[讲说]|话题")
_PARTICLES = "的地得了着是在和与及也都就还又不没很更最要会能有把被对从为到中上下个一等这那我来去让"
_AFTERTHOUGHT = re.compile(r"，[^，]{0,3}$")


def tidied(text: str) -> str:
    text = re.sub(rf" (?=[{HAN}])|(?<=[{HAN}]) ", "", text)
    text = _STUTTER.sub(r"\1\2", _PADDING.sub("", _STUTTER.sub(r"\1\2", text)))
    text = re.sub("，+", "，", _OPENER.sub("", text)).rstrip("，。！、； ,.")
    return text and text + "。" * (text[-1] not in "？?")


def clarity(text: str, spoken: Sentence) -> float:
    """0 for what is no whole statement."""
    if not 9 <= len(text) <= 100 or _NO_SUBJECT_YET.match(text):
        return 0
    if _NO_STATEMENT.search(text) or _DANGLES.search(text):
        return 0
    tokens = tag(text)
    opens_well = tokens[0].tag[0] not in "ucqyk" and tokens[0].text not in ("个", "时候", "说")
    if not opens_well or not any(token.tag in ("v", "a") for token in tokens):
        return 0
    clauses = re.split("[，、；：]", text[:-1])
    words = [token.text for token in tokens if token.is_content]
    doubts = (
        (0.75, len(_POINTS_AWAY.findall(text))),
        (0.45, len(re.findall("我(?!们|国)", text))),
        (0.93, text.count("我们")),
        (0.6, len(re.findall(rf"[{HAN}](?:{TITLES})", text)) > 0 and bool(spoken.mentions)),
        (0.8, len(_STUTTER.findall(spoken.text))),
        (0.87, len(words) - len(set(words))),
        (0.8, text.count("就是")),
        # What a recogniser misheard, or a speaker broke off, is no word in the dictionary.
        (0.8, sum(token.tag in ("x", "ng", "vg", "ag", "zg") for token in tokens)),
        (0.75, _stray_runs(text)),
        (0.85, len(re.findall("可能|好像|或者|一些|大家", text))),
        (0.7, sum(len(clause) > 32 for clause in clauses)),
        (0.6, bool(_AFTERTHOUGHT.search(text))),
        (0.5, text.startswith(("如果", "虽然", "当", "随着")) and "，" not in text),
        (0.5, spoken.pieces[-1].text[-1] in "，,"),
    )
    return math.prod(factor**count for factor, count in doubts)


def _stray_runs(text: str) -> int:
    """How often characters that make no word stand side by side, leaving out particles."""
    import rjieba

    words = rjieba.cut(text, False)
    shape = "".join(
        "x" if re.fullmatch(f"(?![{_PARTICLES}])[{HAN}]", word) else " " for word in words
    )
    return len(re.findall("xxx?", shape))


def reported(text: str, speaker: str | None) -> str:
    """In the minutes, 杜鹏's 我 is 杜鹏."""
    return (
        text
        if re.search("[“「]", text)
        else re.sub(
            "(?<![自忘])我(?![们国校司院方省市])", lambda _: speaker or "发言人", text, count=1
        )
    )
