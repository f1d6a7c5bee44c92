"""Tables drawn in the ways that reports draw them, for the tests and the benchmark."""

from pathlib import Path

from reportlab.lib import colors
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.platypus import ListFlowable, Paragraph, SimpleDocTemplate, Spacer, Table

INK, SHADE = (0.5, colors.black), colors.lightgrey
ALL, HEAD = ((0, 0), (-1, -1)), ((0, 0), (-1, 0))
TABLES = {
    "figures": [
        ["Route", "April", "May"],
        ["North Pier", "1,240", "1,515"],
        ["Island", "", "1,020"],
        ["Lighthouse", "305", "412"],
        ["Marina", "978", "1,104"],
        ["Estuary", "140", "196"],
    ],
    "words": [["Room", "Keeper"], ["Hall", "Ana Ruiz"], ["Loft", "Tom"], ["Yard", "Priya"]],
    "Chinese": [
        ["地区", "负责人", "金额"],
        ["华东", "王芳", "1,200"],
        ["华南", "李明", "85"],
        ["西北", "赵强", "430"],
        ["东北", "陈静", "7"],
    ],
    "wrapped": [
        ["Work", "Qty", "Amount"],
        ["Window cleaning,\nfront and back", "4", "120.00"],
        ["Gutter repair", "1", "85.50"],
        ["Roof check at\nMill House", "1", "60.00"],
        ["Moss", "2", "74.00"],
    ],
}


def _shaded(rows: range, width: int) -> list[tuple[object, ...]]:
    return [("BACKGROUND", (x, y), (x, y), SHADE) for y in rows for x in range(width)]


def styles(height: int = 1, width: int = 1) -> dict[str, list[tuple[object, ...]]]:
    columns = [("LINEBEFORE", *ALL, *INK), ("LINEAFTER", *ALL, *INK)]
    return {
        "grid": [("GRID", *ALL, *INK)],
        "no rules": [],
        "row rules": [("LINEBELOW", *ALL, *INK)],
        "stripes": _shaded(range(0, height, 2), width),
        "stripes, plain header": _shaded(range(1, height, 2), width),
        "stripes, shaded header": _shaded(range(1), width) + _shaded(range(1, height, 2), width),
        "stripes in a frame": [("BOX", *ALL, *INK), *_shaded(range(0, height, 2), width)],
        "stripes across": [("ROWBACKGROUNDS", *ALL, [SHADE, None])],
        "open sides": [
            ("INNERGRID", *ALL, *INK),
            ("LINEABOVE", *ALL, *INK),
            ("LINEBELOW", *ALL, *INK),
        ],
        "open top": [*columns, ("LINEBELOW", *ALL, *INK)],
        "open foot": [*columns, ("LINEABOVE", *ALL, *INK)],
        "inner rules": [("INNERGRID", *ALL, *INK)],
        "column rules": [*columns, ("BOX", *ALL, *INK), ("LINEBELOW", *HEAD, *INK)],
        "inner column rules": [("LINEBEFORE", (1, 0), (-1, -1), *INK), ("LINEBELOW", *HEAD, *INK)],
        "boxed header": [("GRID", *HEAD, *INK)],
        "boxed header, row rules": [("GRID", *HEAD, *INK), ("LINEBELOW", *ALL, *INK)],
        "boxed header in a frame": [("GRID", *HEAD, *INK), ("BOX", *ALL, *INK)],
    }


def write_table(path: Path, rows: list[list[str]], style: str, copies: int = 1) -> Path:
    """A page with prose and a list round the table."""
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
    font = "Helvetica" if rows[0][0].isascii() else "STSong-Light"
    looks: list[tuple[object, ...]] = [
        ("FONT", *ALL, font),
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("VALIGN", *ALL, "TOP"),
    ]
    looks += styles(len(rows), len(rows[0]))[style]
    plain = ParagraphStyle("plain")
    prose = "The figures below were checked by the office, and are final for this year. " * 3
    story = [Paragraph(prose, plain)]
    for _ in range(copies):
        table = Table(rows, style=looks, hAlign="LEFT", spaceBefore=8, spaceAfter=8)
        story += [table, Paragraph("Source: us", plain), Spacer(1, 20)]
    story.append(ListFlowable([Paragraph(f"Check the {x}", plain) for x in ("van", "keys", "map")]))
    SimpleDocTemplate(str(path)).build(story)
    return path
