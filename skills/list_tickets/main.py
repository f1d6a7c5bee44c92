"""Lists the tickets that were opened, as they were sent: a person may have edited the drafts."""

from typing import Any

_BLANK = {"title": "", "description": None, "assignee": None, "due_date": None}


def run(params: dict[str, Any]) -> dict[str, Any]:
    drafts, opened = params["drafts"], params["opened"]
    is_unedited = len(drafts) == len(opened) and all(
        one["ticket"]["title"] == draft["title"]
        for draft, one in zip(drafts, opened, strict=True)
        if "ticket" in one
    )
    tickets = [
        (_BLANK | one.get("ticket", {}) if "ticket" in one or not is_unedited else drafts[place])
        | {"ticket_id": one["ticket_id"], "ticket_url": one.get("ticket_url")}
        for place, one in enumerate(opened)
    ]
    text = "\n".join(map(_line, tickets)) or "No action items were found, so no ticket was opened."
    return {"tickets": tickets, "text": text}


def _line(ticket: dict[str, Any]) -> str:
    details = ", ".join(filter(None, [ticket.get("assignee"), ticket.get("due_date")]))
    parts = [f"{ticket['ticket_id']}:", ticket["title"], details and f"({details})"]
    return " ".join(filter(None, [*parts, ticket["ticket_url"]]))
