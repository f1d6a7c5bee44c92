"""A spoken sentence as a written one, where it can be made into one that stands alone."""

import re
from dataclasses import dataclass

from _shared.spoken_language import is_chinese

from . import remarks_chinese, remarks_english
from .sentences import Sentence
from .tagging import language_of

#: Greetings, introductions, checks of the equipment, and talk about the meeting itself.
_CEREMONY = re.compile(
    r"\b(?:hello|hi|welcome|good (?:morning|afternoon|evening)|thanks?|sorry|my name|bye|introduce"
    r"|hear (?:me|you|us)|(?:un)?muted?|my (?:screen|mi[ck]e?|camera)"
    r"|mi[ck]e? (?:check|number|is on)"
    r"|testing,? (?:testing|one)|(?:on|this is) (?:channel|mi[ck]e?) \w+|we're (?:on\W*$|recording)"
    r"|(?:read|reading|do|start with) (?:the |our |some )?digits|agenda|get started|see you"
    r"|joining us|nothing (?:else|more|further|to add)(?: from \w+)?(?=\W*$)"
    r"|that(?:'s| is) (?:all|it) (?:for (?:today|now)|from \w+))\b"
    r"|^I'm (?-i:[A-Z])|(?:\b(?:\d|oh?|zero|one|two|three|four|five|six|seven|eight"
    r"|nine)\b[ ,.]*){4}"
    r"|大家[上下早晚]?[午上]?好|各位|欢迎|有请|谢谢|感谢|我是|我叫|我来自|自我介绍|主持人|嘉宾"
    r"|很高兴"
    r"|荣幸|听[得不]?[到见清]|麦克风|共享屏幕|散会|开会|掌声|听众|观众朋友|时间关系|圆桌|论坛|请教"
    r"|请问|抛砖|不好意思|没有?(?:其他|别的|什么)(?:要)?(?:补充|问题了|事了)",
    re.IGNORECASE,
)
#: The clarity of a sentence in any other language, which is taken as it stands.
_UNREAD = 0.1


@dataclass(frozen=True)
class Remark:
    #: In the speaker's own person, and as the minutes report it.
    said: str
    text: str
    #: From 1, for one that was fluent and needs nothing said before it, down towards 0.
    clarity: float


def remark_of(sentence: Sentence, speaker: str | None) -> Remark | None:
    """`speaker` takes the place of "I"."""
    if is_ceremony(sentence):
        return None
    if language_of(sentence.text) == "other" and len(sentence.stems) > 2:
        return Remark(sentence.text, sentence.text, _UNREAD)
    language = remarks_chinese if is_chinese(sentence.text) else remarks_english
    text = language.tidied(sentence.text)
    if not text or not (clarity := language.clarity(text, sentence)):
        return None
    return Remark(text, language.reported(text, speaker), clarity)


def tidied(text: str) -> str:
    """Without the words that only speech needs, and ended with a full stop."""
    return (remarks_chinese if is_chinese(text) else remarks_english).tidied(text) or text


def is_ceremony(sentence: Sentence) -> bool:
    return bool(_CEREMONY.search(sentence.text))
