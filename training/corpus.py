"""Reads the model-labelled meetings and sentences in this folder. README.md gives the format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from extract_actions.draft.sentences import Act

Meeting = dict[str, Any]

FOLDER = Path(__file__).parent
ACTS = dict(zip("-tanmwxrd", Act, strict=True))
_TAGGED = re.compile(r"([^\[\]]*)\[([a-z]\d*(?: [a-z]\d+)*)\]")


def read_meetings(*names: str) -> list[Meeting]:
    """In the form of the reference meetings. Each utterance also has its tagged `acts`."""
    texts = ((FOLDER / "meetings" / f"{name}.txt").read_text(encoding="utf-8") for name in names)
    return [_meeting(block) for text in texts for block in text.split("## ")[1:]]


def read_examples() -> Iterator[tuple[str, Act]]:
    for path in sorted((FOLDER / "sentences").glob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("## ")[1:]:
            heading, *lines = block.strip().splitlines()
            yield from ((line, Act[heading.split(":")[0].upper()]) for line in lines if line)


def _meeting(block: str) -> Meeting:
    heading, *lines = block.strip().splitlines()
    name, day = heading.split()
    utterances: list[dict[str, Any]] = []
    evidence: dict[str, list[int]] = defaultdict(list)
    actions, decisions = [], []
    for line in lines:
        if outcome := re.fullmatch(r"(\d+) = ([^,]+)(?:, (\d\d-\d\d))?", line):
            number, owner, due = outcome.groups()
            deadline = due and f"{day[:4]}-{due}"
            actions.append({"owner": owner, "deadline": deadline, "evidence": evidence[number]})
            continue
        speaker, said = re.split(": |：", line, maxsplit=1)
        acts = []
        for before, tags in _TAGGED.findall(said):
            acts.append((before.strip(), ACTS[tags[0]]))
            for tag in tags.split():
                evidence[tag[1:]].append(len(utterances))
            if tags == "d":
                decisions.append({"evidence": [len(utterances)]})
        text = re.sub(r" ?\[[^\]]*\]", "", said)
        utterances.append({"speaker": speaker, "text": text, "acts": acts})
    return {
        "id": name,
        "date": day,
        "utterances": utterances,
        "actions": actions,
        "decisions": decisions,
    }
