"""What a report is made from, and its words in each language."""

from typing import Literal, NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from skillrail.sdk.tables.query.phrases import Language, Texts, language_of


class Words(NamedTuple):
    title: str = "Weekly report"
    total: str = "Total hours"
    by_person: str = "Hours by person"
    by_project: str = "Hours by project"
    work: str = "Work done"
    date: str = "Date"
    person: str = "Person"
    team: str = "Team"
    project: str = "Project"
    hours: str = "Hours"
    detail: str = "Detail"
    people: str = "People"
    projects: str = "Projects"
    unnamed: str = "(blank)"
    teams: str = "Teams"


_WORDS = {
    "en": Words(),
    "zh": Words(
        *("周报", "总工时", "按人员", "按项目", "工作内容"),
        *("日期", "人员", "团队", "项目", "工时", "内容", "人员", "项目", "（空白）"),
        "团队",
    ),
}


class Total(BaseModel):
    """A person's hours with their parts by project, or a project's by person."""

    name: str = Field(validation_alias=AliasChoices("person", "project"))
    hours: float
    parts: dict[str, float] = Field({}, validation_alias=AliasChoices("projects", "people"))


class Entry(BaseModel):
    date: str | None = None
    person: str
    team: str = ""
    project: str
    hours: float
    detail: str = ""


class Report(BaseModel):
    total_hours: float
    by_person: list[Total]
    by_project: list[Total]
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
        return _WORDS[self.language or language_of(total.name for total in self.by_person)]

    @property
    def coverage(self) -> list[str]:
        return [f"{self.words.teams}: {', '.join(self.teams)}"] if self.teams else []

    @property
    def title(self) -> str:
        period = " – ".join(filter(None, [self.start, self.end]))
        whose = self.selection or ", ".join(self.team)
        return " · ".join(filter(None, [self.words.title, whose, period]))
