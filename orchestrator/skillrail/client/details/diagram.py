"""A plan's steps laid out from left to right, each after those that it needs."""

from collections import Counter
from dataclasses import dataclass

from skillrail.client.models import PlanNode

#: A larger plan is only listed.
MAX_NODES = 120


@dataclass(frozen=True, eq=False)
class Box:
    node: PlanNode
    column: int
    row: int
    after: list["Box"]


def laid_out(graph: list[PlanNode], states: dict[str, str]) -> list[Box]:
    """The steps of an item's workflow stand as their `for_each` step. Skipped ones are left out."""
    # For a skipped step, the boxes that it passes on.
    stands_for: dict[str, list[Box]] = {}
    boxes: list[Box] = []
    heights: Counter[int] = Counter()
    waiting = [node for node in graph if not node["inside"]]
    known = {node["id"] for node in waiting}
    while 0 < len(waiting) <= MAX_NODES:
        node = next(n for n in waiting if all(id in stands_for for id in n["needs"] if id in known))
        waiting.remove(node)
        after = list(dict.fromkeys(box for id in node["needs"] for box in stands_for.get(id, [])))
        if states.get(node["id"]) == "skipped":
            stands_for[node["id"]] = after
            continue
        column = max((box.column + 1 for box in after), default=0)
        row = max(heights[column], min((box.row for box in after), default=0))
        boxes.append(Box(node, column, row, after))
        stands_for[node["id"]], heights[column] = boxes[-1:], row + 1
    return boxes
