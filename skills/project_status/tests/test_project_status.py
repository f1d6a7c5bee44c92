from pathlib import Path

import pytest

from skillrail import SkillError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]
TABLE = SKILL.parents[1] / "examples" / "project_status" / "projects.csv"


def test_answers_in_a_paragraph():
    text = run_skill(SKILL, {"file": TABLE, "project_id": "P002"})["text"]
    assert text.startswith("The status of P002 (Search rebuild) is At risk. Progress is 40%.")


@pytest.mark.parametrize("under", ["project_status", "query_project_status"])
def test_reads_the_configured_table(under):
    settings = {under: {"config": {"source": str(TABLE)}}}
    output = run_skill(SKILL, {"project_id": "office move"}, skills=settings)
    assert output["project"]["id"] == "P010"


def test_an_unknown_id_names_the_nearest():
    with pytest.raises(SkillError, match=r"nearest: P002 \(Search rebuild\)") as raised:
        run_skill(SKILL, {"file": TABLE, "project_id": "P0022"})
    assert raised.value.code == "UNKNOWN_PROJECT"


@pytest.mark.parametrize("asked", [["p001", "the search project"], "P001 and P002"])
def test_answers_for_several_projects(asked):
    output = run_skill(SKILL, {"file": TABLE, "project_id": asked})
    assert [project["id"] for project in output["projects"]] == ["P001", "P002"]
    assert output["text"].count("The status of") == 2


def test_one_unknown_project_among_several_is_refused():
    with pytest.raises(SkillError, match="no project 'P777'"):
        run_skill(SKILL, {"file": TABLE, "project_id": ["P001", "P777"]})
