from pathlib import Path

import docx
import pytest

from skillrail import DataError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]


def read(agenda):
    return run_skill(SKILL, {"agenda": agenda})["agenda"]


def test_text_lists_and_files(tmp_path):
    assert (read("Lease; van"), read(["Lease", "Van"])) == ("Lease; van", ["Lease", "Van"])
    (text := tmp_path / "agenda.txt").write_text(
        "一、预算审核\n二、搬家安排 \n\n", "gb18030", newline="\r\n"
    )
    assert read(text) == "一、预算审核\n二、搬家安排"
    document = docx.Document()
    for item in ("Lease", "Van"):
        document.add_paragraph(item, style="List Number")
    document.save(word := tmp_path / "agenda.docx")
    assert read(word).split() == ["Lease", "Van"]


@pytest.mark.parametrize("content", [b"%PDF-1.7", b" \n", b"Lease\n" * 4000], ids=len)
def test_what_is_no_agenda_is_refused(tmp_path, content):
    (file := tmp_path / "agenda").write_bytes(content)
    with pytest.raises(DataError) as raised:
        read(file)
    assert raised.value.code == "INVALID_AGENDA"
