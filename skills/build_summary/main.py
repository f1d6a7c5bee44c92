"""Puts each project's row into a paragraph."""

from pydantic import BaseModel

from skillrail.sdk.tables.query.phrases import Language, language_of

_SENTENCES = {
    "en": {
        "named": "{id} ({name})",
        "status": "The status of {project} is {}.",
        "no_status": "{project} has no status on record.",
        "progress": "Progress is {}.",
        "owner": "The owner is {}.",
        "due": "It is due {}.",
        "notes": "Notes: {}.",
        "other": "{}: {}.",
        "updated": "Last updated {}.",
    },
    "zh": {
        "named": "{id}（{name}）",
        "status": "{project}的状态是{}。",
        "no_status": "{project}没有状态记录。",
        "progress": "进度为 {}。",
        "owner": "负责人是{}。",
        "due": "截止日期为 {}。",
        "notes": "备注：{}。",
        "other": "{}：{}。",
        "updated": "最近更新于 {}。",
    },
}


class Project(BaseModel, coerce_numbers_to_str=True):
    id: str | None
    name: str | None = None
    status: str | None = None
    progress: str | None = None
    owner: str | None = None
    due: str | None = None
    notes: str | None = None
    updated: str | None = None
    other: dict[str, str] = {}


class Params(BaseModel):
    project: Project
    projects: list[Project] = []
    notes: list[str] = []
    language: Language | None = None


def run(params: Params) -> dict[str, str]:
    projects = params.projects or [params.project]
    texts = (text for each in projects for text in (each.name, each.status, each.notes))
    language = params.language or language_of(texts)
    paragraphs = [_sentences(project, language) for project in projects]
    paragraphs[-1] += params.notes
    return {"text": "\n\n".join(map((" " if language == "en" else "").join, paragraphs))}


def _sentences(project: Project, language: Language) -> list[str]:
    say = _SENTENCES[language]
    title = project.id or project.name
    if project.id and project.name not in (None, project.id):
        title = say["named"].format(id=project.id, name=project.name)
    facts = project.model_dump(exclude={"id", "name", "other"}, exclude_none=True)
    return [
        *([] if project.status else [say["no_status"].format(project=title)]),
        *(say[fact].format(_clause(text), project=title) for fact, text in facts.items()),
        *(say["other"].format(name, _clause(text)) for name, text in project.other.items()),
    ]


def _clause(text: str) -> str:
    return " ".join(text.split()).rstrip(".。")
