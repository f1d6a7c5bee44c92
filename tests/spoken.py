"""Runs extract_actions on lines of speech."""

import re
from datetime import date
from pathlib import Path

from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1] / "skills" / "extract_actions"


def draft(*lines, **inputs):
    """Each line is "Speaker: text", or bare text."""
    parts = [re.fullmatch(r"(?:([\w ]{1,12}): )?(.*)", line).groups() for line in lines]
    segments = [{"speaker": s, "text": text, "start": at} for at, (s, text) in enumerate(parts)]
    return run_skill(SKILL, {"segments": segments, **inputs}, today=date(2026, 3, 10))


def who_and_when(*lines):
    return [(item["owner"], item["deadline"]) for item in draft(*lines)["action_items"]]
