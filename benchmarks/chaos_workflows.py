"""The workflows of the chaos run, and what the receiver must have seen of each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

SLEEP_SECONDS = 2


def _step(name: str, use: str, *, undo: str = "", refuses: bool = False, **keys: Any) -> Any:
    step = {"id": name, "use": use, "with": {"called": name, "refuses": refuses}, **keys}
    back = {"use": undo, "with": {"called": f"undo-{name}", "refuses": False}}
    return step | {"undo": back} if undo else step


@dataclass(frozen=True)
class Shape:
    steps: list[Any]
    #: Each effect that must apply, with those that must have applied before it.
    effects: dict[str, list[str]]
    ends: str = "succeeded"
    #: The steps that must be undone if they applied, and only then.
    undoable: tuple[str, ...] = ()
    manifest: dict[str, Any] = field(default_factory=dict)


_READ, _TICKET = _step("read", "read"), _step("ticket", "ticket")
_POST, _MAIL = _step("post", "post"), _step("mail", "mail")
_IN_A_LINE = {"read": [], "ticket": ["read"], "post": ["ticket"], "mail": ["post"]}
_FORKED = {"read": [], "ticket": ["read"], "post": ["read"]}
_TO_UNDO = [
    _READ,
    _step("ticket", "ticket", undo="ticket"),
    _step("post", "post", undo="mail", needs=["read"]),
]
#: What each item of `batch` goes through.
ITEM = [
    {"use": "ticket", "with": {"called": "$input.first"}},
    {"use": "post", "with": {"called": "$input.second"}},
]
_EACH = {
    "use": "chaos_item",
    "for_each": [{"first": "a1", "second": "a2"}, {"first": "b1", "second": "b2"}],
    "with": {"first": "$item.first", "second": "$item.second"},
}

SHAPES = {
    "chain": Shape([_READ, _TICKET, _POST, _MAIL], _IN_A_LINE),
    "graph": Shape(
        [_READ, _TICKET, _POST | {"needs": ["read"]}, _MAIL | {"needs": ["ticket", "post"]}],
        _FORKED | {"mail": ["ticket", "post"]},
    ),
    "batch": Shape(
        [_EACH, _MAIL], {"a1": [], "a2": ["a1"], "b1": [], "b2": ["b1"], "mail": ["a2", "b2"]}
    ),
    "sleep": Shape([_READ, _TICKET, {"sleep": SLEEP_SECONDS}, _POST, _MAIL], _IN_A_LINE),
    # chaos_limits.py has these two skills, and checks their limits.
    "limits": Shape(
        [_READ, _step("ticket", "paced"), _step("post", "one_each"), _MAIL], _IN_A_LINE
    ),
    # The signal is sent twice under one key, so the second wait must get nothing.
    "signal": Shape(
        [
            *(_READ, _TICKET, {"id": "first", "wait_for": "go"}),
            *(_POST, {"id": "second", "wait_for": "go", "timeout": 1}, _MAIL),
        ],
        _IN_A_LINE,
    ),
    "failure": Shape(
        [*_TO_UNDO, _step("mail", "mail", undo="post", refuses=True, needs=["ticket", "post"])],
        _FORKED,
        ends="failed",
        undoable=("ticket", "post", "mail"),
        manifest={"on_failure": "undo"},
    ),
    "cancel": Shape(
        [
            *_TO_UNDO,
            _step("mail", "mail", undo="post", needs=["ticket", "post"]),
            {"wait_for": "never"},
        ],
        {},
        ends="cancelled",
        undoable=("ticket", "post", "mail"),
    ),
}
CHECKS = ("lost", "doubled", "stuck", "out of order", "lost signals", "wrong undos", "missed undos")


def violations(
    shape_name: str,
    n: int,
    run: Mapping[str, Any] | None,
    counts: Mapping[str, int],
    times: Mapping[str, float],
) -> Iterator[str]:
    """The `CHECKS` that run `n` fails, by the receiver's count and time of each of its effects."""
    shape = SHAPES[shape_name]
    yield from ("doubled" for name, count in counts.items() if count > 1 and name != "read")
    if not run:
        yield "lost"
        return
    results = {step["id"]: step["result"] for step in run["steps"]}
    if shape_name == "signal" and "ticket" in times:
        if results["first"] != {"received": True, "data": {"n": n}}:
            yield "lost signals"
        if (results["second"] or {}).get("received"):
            yield "doubled"
    for name in shape.undoable:
        if times.get(f"undo-{name}", float("inf")) < times.get(name, float("inf")):
            yield "wrong undos"
        if run["finished_at"] and name in times and f"undo-{name}" not in times:
            yield "missed undos"
    if not run["finished_at"]:
        yield "stuck"
    elif run["state"] != shape.ends or shape.effects.keys() - times.keys():
        yield "lost"
    order = shape.effects | {"undo-ticket": ["undo-mail"], "undo-post": ["undo-mail"]}
    gaps = {
        (before, name): times[name] - times[before]
        for name, earlier in order.items()
        for before in earlier
        if name in times and before in times
    }
    woke_early = shape_name == "sleep" and gaps.get(("ticket", "post"), 99) < SLEEP_SECONDS
    if woke_early or min(gaps.values(), default=0) < 0:
        yield "out of order"
