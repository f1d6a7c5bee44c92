"""Words a ticket for each action item."""

from typing import Any

from skillrail import SkillError

#: Trackers commonly stop at 255.
MAX_TITLE_CHARS = 200


def run(params: dict[str, Any]) -> dict[str, Any]:
    meeting = f"{params['title']} ({params['date']})"
    items = params["action_items"]
    people = {*filter(None, (item.get("owner") for item in items)), *params.get("speakers", [])}
    only, exclude = (_meant(params.get(name, []), people) for name in ("only", "exclude"))
    kept = (
        i for i in items if i.get("owner") not in exclude and (not only or i.get("owner") in only)
    )
    return {"drafts": [_draft(item, meeting) for item in kept]}


def _meant(names: str | list[str], people: set[str]) -> set[str]:
    """Each name is a person's whole name, or a part of it that nobody else has."""
    meant = set()
    for name in [names] if isinstance(names, str) else names:
        wanted = name.casefold().split()
        fitting = [person for person in people if person.casefold().split() == wanted] or [
            person for person in people if {*wanted} <= {*person.casefold().split()}
        ]
        if len(fitting) != 1:
            raise SkillError(
                f"“{name}” names {'several people' if fitting else 'nobody'} at this meeting, "
                "so no ticket was opened.",
                code="UNKNOWN_OWNER",
                suggestion=f"Name one of: {', '.join(sorted(people)) or 'none'}.",
            )
        meant.add(fitting[0])
    return meant


def _draft(item: dict[str, Any], meeting: str) -> dict[str, Any]:
    task = " ".join(item["task"].split())
    said = ": ".join(filter(None, [item.get("speaker"), item.get("quote")]))
    return {
        "title": task if len(task) <= MAX_TITLE_CHARS else f"{task[: MAX_TITLE_CHARS - 1]}…",
        "description": "\n\n".join(filter(None, [task, said and f"> {said}", meeting])),
        "assignee": item.get("owner"),
        "due_date": item.get("deadline"),
    }
