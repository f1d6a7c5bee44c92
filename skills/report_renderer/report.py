"""What a report is made from, and its words in each language."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from skillrail.sdk.tables.query.language import Language, language_of
from skillrail.sdk.tables.query.phrases import Texts


class Words(NamedTuple):
    title: str
    total: str
    by_person: str
    by_project: str
    work: str
    date: str
    person: str
    team: str
    project: str
    hours: str
    detail: str
    people: str
    projects: str
    unnamed: str
    teams: str


_WORDS = {
    "en": Words(
        *("Weekly report", "Total hours", "Hours by person", "Hours by project", "Work done"),
        *("Date", "Person", "Team", "Project", "Hours", "Detail", "People", "Projects", "(blank)"),
        "Teams",
    ),
    "zh": Words(
        *("周报", "总工时", "按人员", "按项目", "工作内容"),
        *("日期", "人员", "团队", "项目", "工时", "内容", "人员", "项目", "（空白）"),
        "团队",
    ),
}


class PersonTotal(BaseModel):
    person: str
    hours: float
    projects: dict[str, float] = {}


class ProjectTotal(BaseModel):
    project: str
    hours: float
    people: dict[str, float] = {}


class Entry(BaseModel):
    date: str | None = None
    person: str
    team: str = ""
    project: str
    hours: float
    detail: str = ""


class Report(BaseModel):
    total_hours: float
    by_person: list[PersonTotal]
    by_project: list[ProjectTotal]
    log_items: list[Entry] = []
    start: str | None = None
    end: str | None = None
    team: Texts = ()
    selection: str = ""
    teams: list[str] = []
    notes: list[str] = []
    format: Literal["markdown", "excel", "xlsx"] = "markdown"
    language: Language | None = None

    @property
    def words(self) -> Words:
        return _WORDS[self.language or language_of(total.person for total in self.by_person)]

    @property
    def coverage(self) -> list[str]:
        return [f"{self.words.teams}: {', '.join(self.teams)}"] if self.teams else []

    @property
    def title(self) -> str:
        period = " – ".join(filter(None, [self.start, self.end]))
        whose = self.selection or ", ".join(self.team)
        return " · ".join(filter(None, [self.words.title, whose, period]))
