"""Page ranges as people type them."""

import re
import unicodedata
from collections.abc import Callable

from skillrail import DataError, SkillError

MAX_PAGES = 2000

# Applied in order, they leave numbers, dashes, "first:N", "last:N" and "end" between spaces.
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (
        r"(?:starting (?:from|at|on)|^ *from) (?:page |p\.? ?)?(\d+)\.?$|^从第? ?(\d+) ?页$",
        r"\1\2-end",
    ),
    (
        r"(\d+) *页? *(?:(?:and )?(?:on|for)wards?|(?:and )?on|ff\b\.?|\+(?! *\d)"
        r"|(?:and|or) (?:later|after|beyond|following|up|above)|起|开始|及?以后|及之后|往后)",
        r"\1-end",
    ),
    (r"(\d+) *页? *之后", lambda page: f"{int(page[1][:9]) + 1}-end"),
    (r"after (?:page )?(\d+)", lambda page: f"{int(page[1][:9]) + 1}-end"),
    (r"(?<=\d)(?:st|nd|rd|th)|[以之]?外$", ""),
    (r"\b(?:the|from)\b|(?<![a-z])(?:pages?|pp?)(?![a-z])\.?|[第从\[\]\"']|[.。]$", " "),
    (r"(?:first|前) *(\d+)", r"first:\1"),
    (r"(?:last|最后|后) *(\d+)", r"last:\1"),
    (r"(?:last|最后一?|末尾?|结尾)(?!:)", "end"),
    (r"(?:first|cover|首)(?!:)", "1"),
    (r"[页頁]", " "),
    (r"\s*(?:[-‐‑–—−~〜]+|\.\.+|to|through|thru|到|至)\s*", "-"),
    (r"[,;、&和及]|and", " "),
]
_EXCEPT = re.compile(
    r"(?:but )?(?:skip(?:ping)?|except(?: for)?|excluding|without|not|leav(?:e|ing) out"
    r"|ignor(?:e|ing)|apart from)|but|跳过|除了|不要|不含|去掉"
)
_EVERY_PAGE = {"", "all", "*", "全部", "所有"}


def select_pages(page_range: str, page_count: int) -> list[int]:
    """Page numbers from 1, in order and each once. A range may run past the last page."""
    text = unicodedata.normalize("NFKC", page_range).lower().strip()
    wanted, *skipped = (_pages(part, page_count) for part in _EXCEPT.split(text, maxsplit=1))
    pages = wanted.difference(*skipped)
    if not pages or not all(skipped):
        raise SkillError(
            f"{page_range[:100]!r} does not name pages of this PDF, which has {page_count}.",
            code="INVALID_PAGE_RANGE",
            suggestion='Count from 1, as in "1-5", "3,7,10", "8-", "last" or "except 1".',
        )
    if len(pages) > MAX_PAGES:
        raise DataError(
            f"That is {len(pages):,} pages, and one run reads at most {MAX_PAGES:,}.",
            code="TOO_MANY_PAGES",
            suggestion=f"Read it in parts, starting with a `page_range` of 1-{MAX_PAGES}.",
        )
    return sorted(pages)


def describe(pages: list[int]) -> str:
    """Sorted page numbers in words, as in "pages 1-3, 7"."""
    known = set(pages)
    starts = [page for page in pages if page - 1 not in known]
    ends = [page for page in pages if page + 1 not in known]
    spans = (str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
    return f"{'page' if len(pages) == 1 else 'pages'} {', '.join(spans)}"


def _pages(text: str, page_count: int) -> set[int]:
    """None at all if any part is not pages of the PDF."""
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    pages: set[int] = set()
    for part in ["1-"] if text.strip() in _EVERY_PAGE else text.split():
        span = _span(part, page_count)
        if span is None or not 1 <= span[0] <= min(span[1], page_count):
            return set()
        pages.update(range(span[0], min(span[1], page_count) + 1))
    return pages


def _span(part: str, last: int) -> tuple[int, int] | None:
    if match := re.fullmatch(r"(first|last):(\d{1,9})", part):
        count = int(match[2])
        return (1, count) if match[1] == "first" else (max(1, last - count + 1), last)
    if match := re.fullmatch(r"(\d{1,9})(-(\d{1,9})?)?", part.replace("end", str(last))):
        return int(match[1]), int(match[3] or last) if match[2] else int(match[1])
    return None
