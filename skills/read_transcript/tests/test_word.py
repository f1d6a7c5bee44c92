"""Word documents with tracked changes and content controls."""

from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def within(tags, xml):
    for tag in reversed(tags.split()):
        xml = f"<w:{tag}>{xml}</w:{tag}>"
    return xml


@pytest.mark.parametrize(
    "xml",
    [
        within("p", run("Tom: Do ") + within("ins", run("not ")) + run("sign.")),
        within("p", run("Tom: Do not ") + within("del r delText", "ever ") + run("sign.")),
        within(
            "p",
            within("moveFrom", run("not ")) + run("Tom: Do ") + within("moveTo", run("not sign.")),
        ),
        within("p", within("pPr rPr del", "") + run("Tom: Do n")) + within("p", run("ot sign.")),
        within("sdt sdtContent sdt sdtContent p ins", run("Tom: Do not sign.")),
        within(
            "p", within("sdt sdtContent", run("Tom")) + within("smartTag", run(": Do not sign."))
        ),
        within("tbl sdt sdtContent tr sdt sdtContent tc p", run("Tom: Do not sign.")),
        within("p", run("Tom: Do not sign."))
        + within(
            "sdt", within("sdtPr showingPlcHdr", "") + within("sdtContent p", run("Click here."))
        ),
    ],
    ids=["inserted", "deleted", "moved", "joined", "control", "inline", "in a table", "prompt"],
)
def test_word_reads_as_it_is_shown(tmp_path, xml):
    document = docx.Document()
    first = document.add_paragraph("Ana: Shall I sign?")
    for block in reversed(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>")):
        first._p.addnext(block)
    document.save(tmp_path / "m.docx")
    segments = run_skill(SKILL, {"file": tmp_path / "m.docx"})["segments"]
    assert [(s["speaker"], s["text"]) for s in segments[1:]] == [("Tom", "Do not sign.")]
