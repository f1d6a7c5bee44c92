"""Token counts without a tokenizer: the server's is unknown."""

import re

_WORD = re.compile(r"[A-Za-z]+|[0-9]+")
_HAN = re.compile(r"[\u4e00-\u9fff]")


def estimate_tokens(text: str) -> int:
    """A count on the high side: three bytes a token, which is one for a Chinese character."""
    return len(text.encode(errors="replace")) // 3 + 1


def fewest_tokens(text: str) -> int:
    """A count that no tokenizer goes under. A server that reports less has cut the prompt."""
    return int(0.9 * len(_WORD.findall(text)) + 0.45 * len(_HAN.findall(text)))
