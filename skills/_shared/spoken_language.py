"""Which language is spoken: from the words, or from its name as people write it."""

import re

from .segments import Segment

# What the locale data lacks. Whisper has codes of its own for Javanese, Norwegian and Filipino.
_OTHER_NAMES = {
    "zh": "cn zho chi cmn mandarin 汉语 漢語 普通话 普通話 国语 國語 华语 简体中文 繁體中文",
    "en": "eng 英文",
    "ja": "jp 日文",
    "ko": "韩文",
    "jw": "jv javanese",
    "no": "nb",
    "tl": "fil filipino",
}


def is_chinese(text: str) -> bool:
    """Whether Chinese characters outnumber Latin words."""
    return len(re.findall(r"[\u4e00-\u9fff]", text)) > len(re.findall(r"[A-Za-z']+", text))


def language_of(segments: list[Segment]) -> str:
    return "zh" if is_chinese(" ".join(segment.text for segment in segments)) else "en"


def language_code(written: str) -> str | None:
    """Whisper's code for a code such as zh-CN, or a name in English, Chinese or the language."""
    from babel import Locale, localedata
    from faster_whisper.tokenizer import _LANGUAGE_CODES

    words = re.findall(r"[^\s\-_.,()（）]+", written.casefold())
    if not words or words[0] in _LANGUAGE_CODES:
        return words[0] if words else None
    known = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}
    for code in _LANGUAGE_CODES:
        for locale in filter(localedata.exists, ("en", "zh", code)):
            if name := Locale(locale).languages.get(code):
                known[name.casefold()] = code
    return next((known[name] for name in (" ".join(words), *words) if name in known), None)
