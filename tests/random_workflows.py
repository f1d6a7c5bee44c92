"""Random workflows, with branches, items, waits, approvals and undo steps."""

from skillrail.catalog.workflow import built_in
from skillrail.catalog.workflow.contract import Contract, Fallback, Node, Workflow

HOUR = 3600.0
SPARE = Fallback(when="data", then=Contract(name="spare", version="1", idempotent=True))


def random_skill(dice, name):
    return Contract(
        name=name + dice.choice(["", "_reconciles"]),
        version="1",
        max_retries=1,
        idempotent=dice.choice([True, "keyed", False, False]),
        fallbacks=dice.choice([[], [], [SPARE]]),
    )


def random_workflow(dice, depth=0):
    nodes, is_chain = [], dice.random() < 0.25
    for number in range(dice.randint(2, 3 if depth else 5)):
        node = Node(id=f"s{number}", max_parallel=2)
        if not is_chain:
            node.needs = [earlier.id for earlier in nodes if dice.random() < 0.4]
        kinds = {
            "skill": 6,
            "items": 1,
            "each": 1.5 / (1 + depth) * (depth < 2),
            "sleep": 1,
            "signal": 1,
        }
        [kind] = dice.choices([*kinds], [*kinds.values()])
        if kind == "sleep":
            node.sleep, node.choices = HOUR, [built_in.sleep_contract()]
        elif kind == "signal":
            node.wait_for, node.choices = "go", [built_in.wait_for_contract()]
        elif kind == "each":
            node.each, node.for_each = random_workflow(dice, depth + 1), [1, 2, 3][depth:]
            node.choices = [built_in.each_contract(node.each)]
        else:
            node.choices, node.for_each = (
                [random_skill(dice, node.id)],
                [1, 2, 3] if kind == "items" else None,
            )
            if dice.random() < 0.5:
                node.undo = Node(id=f"{node.id}:undo", choices=[random_skill(dice, "undo")])
        if dice.random() < 0.15:
            node.approval, node.approval_timeout = True, dice.choice([None, None, HOUR])
        node.when = False if dice.random() < 0.1 else None
        nodes.append(node)
    on_failure = "undo" if dice.random() < (0.7 if depth else 0.35) else "stop"
    return Workflow(name=f"w{depth}", nodes=nodes, on_failure=on_failure)
