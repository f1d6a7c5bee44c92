"""Finds a template's faults before a workflow's slow steps, by filling it in with a sample."""

from datetime import date

from pydantic import BaseModel

from _shared.templates.template import find_template
from _shared.templates.variables import variables_of
from skillrail import Context, File
from skillrail.sdk.minutes.record import ActionItem, Decision, Minutes, Topic

_SAID = {"quote": "Agreed, by Friday.", "speaker": "Ana", "start": 75.0}
#: With items that have every field and items that have none, to take both ways of an `if`.
SAMPLE = Minutes(
    title="Office move",
    date=date(2026, 3, 10),
    language="en",
    method="extractive",
    speakers=["Ana", "Tom"],
    summary="The move was planned.",
    topics=[
        Topic(title="Lease", summary="It is signed.", quote="First, the lease.", start=0),
        Topic(title="Transport", summary="A van is needed.", quote="Next, the van.", start=60),
    ],
    decisions=[
        Decision.model_validate({"text": "Move in April", "topic": 0, **_SAID}),
        Decision(text="Keep the desks"),
    ],
    action_items=[
        ActionItem.model_validate(
            {"task": "Book the van", "owner": "Tom", "topic": 1, **_SAID}
            | {"deadline": "2026-03-13", "deadline_text": "by Friday"}
        ),
        ActionItem(task="Pack the files"),
    ],
    not_discussed=["Parking"],
)


class Params(BaseModel):
    template: File | str


def run(params: Params, ctx: Context) -> dict[str, str]:
    template = find_template(params.template, ctx)
    document, _ = template.fill(variables_of(SAMPLE))
    if not (template.source or document).strip():
        raise template.fault("it is empty")
    return {"template_name": template.name}
