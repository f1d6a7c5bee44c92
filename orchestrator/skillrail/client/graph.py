"""A plan's graph, as JSON and as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.client.models import PlanNode

_UNITS = ("d", 86_400), ("h", 3600), ("m", 60)
_UNSAFE = re.compile(
    r"[^\w ,.$-]"
    r"|(?<![^\W_])_|_(?![^\W_])|^-|^\d(?=\d*\. )"  # Markdown's emphasis and lists
    r"|\$(?=\$)"  # a formula
    r"|(?<=direction) "  # Mermaid reads "direction TB" as a statement, even within quotes
)


def graph_view(root: Workflow) -> list[PlanNode]:
    """Every step as listed. A nested workflow stands as its steps, and `each[]/a` is an item's."""
    return list(_nodes(root, "", [], [], None))


def remarks(node: PlanNode) -> list[str]:
    """All that there is to say of a step beyond its skill and its needs."""
    said = list(node["conditions"])
    if (items := node["for_each"]) is not None:
        over = items if isinstance(items, str) else f"{items} items"
        said.append(f"for each of {over}, {node['max_parallel']} at a time")
    if (approval := node["approval"]) is not None:
        condition = "" if approval is True else f" when {approval}"
        said.append(f"needs approval{condition}{_limit(node['approval_timeout'])}")
    if (sleep := node["sleep"]) is not None:
        said.append(f"sleeps {_wake(sleep)}")
    if node["wait_for"]:
        said.append(f"waits for the signal {node['wait_for']}{_limit(node['timeout'])}")
    return said


def mermaid(graph: list[PlanNode]) -> str:
    """Nodes are numbered and labels are escaped, so that no text of a user's is read as syntax."""
    names = {node["id"]: f"s{place}" for place, node in enumerate(graph)}
    edges = [
        f"{names[needed]} --> {names[node['id']]}" for node in graph for needed in node["needs"]
    ]
    lines = [*_shapes(graph, names, None), *edges]
    return "\n".join(["flowchart TD", *(f"  {line}" for line in lines)]) + "\n"


def _nodes(
    workflow: Workflow, prefix: str, first_needs: list[str], around: list[Node], inside: str | None
) -> Iterator[PlanNode]:
    """`around` holds the entries that use this workflow and those outside it."""
    for node, parents in zip(workflow.nodes, workflow.graph.parents, strict=True):
        needs = [prefix + id for place in parents for id in _last_steps(workflow.nodes[place])]
        needs = needs or first_needs
        if node.workflow:
            yield from _nodes(node.workflow, prefix, needs, [*around, node], inside)
            continue
        # A workflow's approval is asked for before its first steps.
        begun = [one for one in around if one.workflow and node.id in _first_steps(one)]
        asker = next((one for one in (node, *begun) if one.approval), None)
        tests = [(w, getattr(one, w)) for one in (*around, node) for w in ("when", "unless")]
        items = node.for_each
        yield {
            "id": (id := prefix + node.id),
            "title": node.title,
            "skill": None if node.is_wait else node.choices[0].name,
            "needs": needs,
            "inside": inside,
            "conditions": [f"{word} {test}" for word, test in tests if test is not None],
            "for_each": len(items) if isinstance(items, list) else items,
            "max_parallel": None if items is None else node.max_parallel,
            "approval": asker.approval if asker else None,
            "approval_timeout": asker.approval_timeout if asker else None,
            "sleep": node.sleep,
            "wait_for": node.wait_for,
            "timeout": node.timeout,
            "undo": node.undo.choices[0].name if node.undo else None,
        }
        yield from _nodes(node.each, f"{id}[]/", [], [], id) if node.each else ()


def _first_steps(node: Node) -> list[str]:
    if not (inner := node.workflow):
        return [node.id]
    starts = (one for one, needs in zip(inner.nodes, inner.graph.parents, strict=True) if not needs)
    return [id for one in starts for id in _first_steps(one)]


def _last_steps(node: Node) -> list[str]:
    if not (inner := node.workflow):
        return [node.id]
    needed = {place for parents in inner.graph.parents for place in parents}
    ends = (one for place, one in enumerate(inner.nodes) if place not in needed)
    return [id for one in ends for id in _last_steps(one)]


def _shapes(graph: list[PlanNode], names: dict[str, str], inside: str | None) -> Iterator[str]:
    for node in (node for node in graph if node["inside"] == inside):
        name, heading = names[node["id"]], node["title"] or node["id"].rpartition("[]/")[2]
        label = _label(*dict.fromkeys([heading, node["skill"]]), *remarks(node))
        if inner := list(_shapes(graph, names, node["id"])) if node["max_parallel"] else []:
            yield from (f"subgraph {name} [{label}]", *(f"  {line}" for line in inner), "end")
        else:
            yield f"{name}[{label}]" if node["skill"] else f"{name}([{label}])"
        if node["undo"]:
            yield f"{name} -. undo .-> {name}u[{_label(node['undo'])}]"


def _label(*lines: str | None) -> str:
    def as_entity(sign: re.Match[str]) -> str:
        return f"#{ord(sign[0])};"

    escaped = (_UNSAFE.sub(as_entity, " ".join(line.split())) for line in lines if line)
    return f'"{"<br/>".join(escaped)}"'


def _wake(sleep: float | str) -> str:
    if not isinstance(sleep, str):
        return f"for {_duration(sleep)}"
    if sleep.startswith("$"):
        return f"as {sleep} says"
    return f"until {sleep}" if re.match(r"\d{4}-|\d{8}T", sleep) else f"for {sleep}"


def _limit(seconds: float | None) -> str:
    return "" if seconds is None else f", at most {_duration(seconds)}"


def _duration(seconds: float) -> str:
    whole = (f"{seconds // size:.0f}{unit}" for unit, size in _UNITS if seconds % size == 0)
    return next(whole, f"{seconds:g}s") if seconds else "0s"
