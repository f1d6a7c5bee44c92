"""The currency that a cell's number format shows."""

import re
import zipfile
from xml.etree import ElementTree

from .units import PERCENT, meanings

# [$€-407], "kr", \€ or a bare sign. After _ and *, a character only pads, and [Red] is no text.
_LITERAL = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|((?:\\.)+)|[_*].|\[[^\]]*\]|([$€£¥￥₹₩₽])')
#: These built-in formats show the currency of whoever opens the file.
_LOCAL = dict.fromkeys(map(str, [5, 6, 7, 8, 42, 44]), "¤")


def currency_in(number_format: str) -> str:
    for literal in _LITERAL.findall(number_format):
        text = "".join(literal).replace("\\", "").replace("￥", "¥").strip(" ()-")
        if text != PERCENT and meanings(text):
            return text
    return ""


def xlsx_currencies(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """By the number of the cell style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    by_format = _LOCAL | {
        each.get("numFmtId", ""): currency_in(each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    shown = (by_format.get(xf.get("numFmtId", "")) for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at).encode(): currency for at, currency in enumerate(shown) if currency}
