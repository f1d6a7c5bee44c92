"""The currency, and the Dr or Cr, that a cell's number format shows."""

import re
import zipfile
from xml.etree import ElementTree

from skillrail.sdk.tables.values.units import PERCENT, meanings

# [$€-407], "kr", \€ or a bare sign. After _ and *, a character only pads, and [Red] is no text.
_LITERAL = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|((?:\\.)+)|[_*].|\[[^\]]*\]|([$€£¥￥₹₩₽])')
#: These built-in formats show the currency of whoever opens the file.
_LOCAL = dict.fromkeys(map(str, [5, 6, 7, 8, 42, 44]), "¤")
SIDES = ("Dr", "Cr")


def currency_in(number_format: str) -> str:
    """With Dr or Cr after it, where the format and not the number's sign picks between them."""
    texts = [
        "".join(literal).replace("\\", "").replace("￥", "¥").strip(" ()-")
        for literal in _LITERAL.findall(number_format)
    ]
    shown = [text for text in texts if text != PERCENT and meanings(text)][:1]
    sides = {text.title().rstrip(".") for text in texts} & set(SIDES)
    return " ".join([*shown, *sides] if len(sides) == 1 and ";" not in number_format else shown)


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
