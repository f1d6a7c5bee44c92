import json
import re

TITLE = 'end"] --> x["<b>`$$a$$` #1; %% *x* _y_\n完成 direction TB'


def test_plan_shows_the_graph_in_three_forms(folders):
    folders.add("act")
    two = [{"id": "a", "use": "act"}, {"id": "b", "use": "act", "needs": []}]
    folders.add("pair", main_workflow=two)
    steps = [
        {"id": "end", "step": TITLE, "use": "act", "undo": "act"},
        {"use": "pair", "approval": True, "approval_timeout": "2d"},
        {"id": "each", "use": "pair", "for_each": [1, 2], "needs": "end"},
        {"wait_for": "packed", "timeout": "3d", "needs": ["pair", "each"]},
        {"sleep": 90, "unless": "$steps.packed.received"},
    ]
    folders.add("flow", main_workflow=steps)
    shown, text, chart = (
        folders.skillrail("plan", "-s", "flow", *flag).stdout
        for flag in (["--json"], [], ["--mermaid"])
    )
    assert {node["id"]: node["needs"] for node in json.loads(shown)["graph"]} == {
        "end": [],
        "pair/a": ["end"],
        "pair/b": ["end"],
        "each": ["end"],
        "each[]/a": [],
        "each[]/b": [],
        "packed": ["pair/a", "pair/b", "each"],
        "sleep": ["packed"],
    }
    for row in (
        "end act - act always",
        "pair/b act end - needs approval, at most 2d",
        "each pair end - for each of 2 items, 8 at a time",
        "packed - pair/a, pair/b, each - waits for the signal packed, at most 3d",
        "sleep - packed - unless $steps.packed.received; sleeps for 90s",
    ):
        assert row in [" ".join(line.split()) for line in text.splitlines()]

    assert chart == json.loads(shown)["mermaid"]
    lines = [line.strip() for line in chart.splitlines()]
    assert {"s3 --> s6", 's0 -. undo .-> s0u["act"]', "end"} <= set(lines)
    label = re.fullmatch(r's0\["((?:[\w ,.$-]|#\d+;)*)<br/>act"\]', lines[1])[1]
    assert "direction TB" not in label
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == TITLE.replace("\n", " ")
