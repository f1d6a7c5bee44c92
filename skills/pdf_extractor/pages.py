"""What one page holds."""

import math
import re
import unicodedata
from bisect import bisect
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from typing import Any

from pdfminer.pdftypes import dict_value, list_value, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text
from pdfplumber.page import Page as PdfPage

from .aligned import aligned_tables
from .lines import Rows
from .ruled import is_in, outside, ruled_tables

Char = dict[str, Any]

#: The share of a page's height, at the top and the foot, where a scanner stamps its own words.
_MARGIN = 0.12
#: A gap is a space from this share of the font's size: TeX writes no space characters.
_WORD_GAP = 0.15
#: Text on a crooked scan counts as level up to this angle.
_MAX_TILT_DEGREES = 10


UNKNOWN = "\ufffd"
_UNMAPPED = re.compile(r"\(cid:\d+\)|[\x00\ud800-\udfff]")
# A Chinese font draws a character and its radical with one glyph, and browsers report the radical.
# It looks the same, but no search finds it.
_LOOKALIKES = re.compile("[\u2e80-\u2fdf\uf900-\ufaff]+")
_RADICALS_THAT_NFKC_KEEPS = str.maketrans(
    "⺐⺒⺓⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲",
    "尢巳幺民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀",
)
_DOOR_RADICAL = "\u2f3e"


@dataclass(frozen=True)
class Page:
    number: int
    text: str
    tables: list[Rows]
    is_scanned: bool

    @property
    def is_garbled(self) -> bool:
        return self.text.count(UNKNOWN) * 4 > len(self.text)


def read_page(page: PdfPage) -> Page:
    page = _upright(page)
    shown = _shown(page)
    chars = _without_overprints(shown.chars)
    # Watermarks and the labels of axes come last, or their letters would land in lines and cells.
    slanted = "".join(char["text"] for char in chars if not _is_level(char))
    kept = {id(char) for char in _without_covered_spaces(chars) if _is_level(char)}
    level = shown.filter(lambda part: part["object_type"] != "char" or id(part) in kept)
    # In the order written, which keeps the columns of a page apart.
    body = level.extract_text(use_text_flow=True, x_tolerance_ratio=_WORD_GAP)
    tables = [[list(map(as_typed, row)) for row in rows] for rows in _tables(level)]
    text = as_typed("\n".join(filter(None, [body, slanted, *filled_fields(page)])))
    is_scanned = _is_scanned(level) if body.strip() else bool(shown.images)
    page.close()  # or its characters stay in memory
    return Page(page.page_number, text, tables, is_scanned)


def _tables(page: PdfPage) -> list[Rows]:
    """From the top of the page down."""
    words = page.extract_words(x_tolerance_ratio=_WORD_GAP)
    grids = ruled_tables(page, words, _WORD_GAP)
    found = [*((grid.top, grid.rows) for grid in grids), *aligned_tables(outside(words, grids))]
    return [rows for _, rows in sorted(found)]


def _shown(page: PdfPage) -> PdfPage:
    """What viewers show of a cropped page. pdfplumber's own `cropbox` is wrong on a turned one."""
    whole, crop = page.page_obj.mediabox, page.page_obj.cropbox
    margins = deque(
        max(margin, 0)
        for margin in (
            min(crop[::2]) - min(whole[::2]),
            max(whole[1::2]) - max(crop[1::2]),
            max(whole[::2]) - max(crop[::2]),
            min(crop[1::2]) - min(whole[1::2]),
        )
    )
    margins.rotate(page.page_obj.rotate // 90)
    left, top = page.bbox[0] + margins[0], page.bbox[1] + margins[1]
    box = (left, top, page.bbox[2] - margins[2], page.bbox[3] - margins[3])
    if not any(margins) or box[0] >= box[2] or box[1] >= box[3]:
        return page
    return page.filter(lambda part: part["object_type"] != "char" or is_in(part, box)).crop(box)


def _upright(page: PdfPage) -> PdfPage:
    """The page, turned so that most of its text reads from left to right."""
    angles = Counter(round(_angle(char)) % 360 for char in _shown(page).chars)
    turn = max(angles, key=angles.__getitem__, default=0)
    if turn not in (90, 180, 270):
        return page
    page.close()
    source = page.page_obj
    source.rotate = source.attrs["Rotate"] = (source.rotate + turn) % 360
    return type(page)(page.pdf, source, page.page_number)


def _angle(char: Char) -> float:
    return math.degrees(math.atan2(char["matrix"][1], char["matrix"][0]))


def _is_level(char: Char) -> bool:
    return abs(_angle(char)) <= _MAX_TILT_DEGREES


def _without_overprints(chars: list[Char]) -> list[Char]:
    """Some programs make bold by printing twice. pdfplumber's own cure takes quadratic time."""
    seen: set[tuple[str, float, int, int]] = set()
    firsts = []
    for char in chars:
        step = round(min(char["width"], char["height"]) / 4, 2) or 0.01
        text, x, y = char["text"], int(char["x0"] / step), int(char["top"] / step)
        if not any((text, step, x + dx, y + dy) in seen for dx in (0, -1, 1) for dy in (0, -1, 1)):
            firsts.append(char)
        seen.add((text, step, x, y))
    return firsts


def _without_covered_spaces(chars: list[Char]) -> list[Char]:
    """Accounting formats pad a number with spaces that run under its digits, and would split it."""
    printed = defaultdict(list)
    for char in sorted(chars, key=lambda char: char["x0"]):
        if not char["text"].isspace():
            printed[round(char["matrix"][5])].append(char)

    def is_covered(space: Char) -> bool:
        line, inset = printed[round(space["matrix"][5])], space["width"] / 3
        before = bisect(line, space["x0"] + inset, key=lambda char: char["x0"]) - 1
        return before >= 0 and bool(line[before]["x1"] > space["x0"] + inset)

    return [char for char in chars if not (char["text"].isspace() and is_covered(char))]


def _is_scanned(page: PdfPage) -> bool:
    """Whether pictures fill the page, with words only in its margins."""
    pictured = sum(image["width"] * image["height"] for image in page.images)
    top, foot = page.bbox[1] + page.height * _MARGIN, page.bbox[3] - page.height * _MARGIN
    has_body = any(top < char["top"] < foot and char["text"].strip() for char in page.chars)
    return bool(pictured > page.width * page.height / 2) and not has_body


def filled_fields(page: PdfPage) -> list[str]:
    """A line `name: value` for each filled field of a form. They are not in the page's text."""
    lines = []
    for annotation in map(dict_value, list_value(page.page_obj.annots or [])):
        # The buttons of one choice keep its name and value in their parent.
        field = dict_value(annotation.get("Parent", {})) | annotation
        if value := _text(field.get("V")):
            lines.append(f"{_text(field.get('TU') or field.get('T'))}: {value}")
    return list(dict.fromkeys(lines))


def _text(value: Any) -> str:
    value = resolve1(value)
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, PSLiteral):
        return "" if value.name == "Off" else str(value.name)
    return decode_text(value).strip() if isinstance(value, bytes) else ""


def as_typed(text: str) -> str:
    """The characters that a PDF's fonts report, as those that were typed."""
    text = _UNMAPPED.sub(UNKNOWN, text).strip().translate(_RADICALS_THAT_NFKC_KEEPS)
    if _DOOR_RADICAL in text and not _is_traditional(text):  # NFKC gives the traditional 戶
        text = text.replace(_DOOR_RADICAL, "户")
    return _LOOKALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def _is_traditional(text: str) -> bool:
    return len(text.encode("big5", "ignore")) > len(text.encode("gb2312", "ignore"))
