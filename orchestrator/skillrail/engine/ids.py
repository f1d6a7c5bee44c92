"""The ids that steps have at run time.

`each[3]` is an item of the step `each`, and `each[3]/post` a step of that item's workflow.
`charge:undo` takes `charge` back; `charge:undo2` does so if it was done a second time.
"""

import re


def undone_by(step_id: str) -> str | None:
    """For an undo step, the step that it takes back."""
    undone, colon, _ = step_id.partition(":")
    return undone if colon else None


def node_id_of(step_id: str) -> str:
    """An item has its `for_each` step's."""
    return step_id.rpartition("[")[0] if step_id.endswith("]") else step_id


def index_of(item_id: str) -> int:
    return int(item_id[:-1].rpartition("[")[2])


def item_around(step_id: str) -> str | None:
    """The item whose workflow the step belongs to."""
    outer, found, _ = step_id.rpartition("]/")
    return f"{outer}]" if found else None


def groups_around(step_id: str) -> list[str]:
    """The `for_each` steps and items that it lies in, outermost first."""
    return [step_id[: edge.start()] for edge in re.finditer(r"\[|(?<=\])/", step_id)]


def path_of(step_id: str) -> list[str]:
    """The ids in the plan that lead to it: `each` and `post` for `each[3]/post`."""
    return re.split(r"\[\d+\]/", node_id_of(undone_by(step_id) or step_id))
