"""The models behind summaries and likely decisions. `python -m training.minutes` fits them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .features import Matrix
from .model import Linear, read_weights

SCORERS = Path(__file__).with_name("scorers.npz")


@dataclass(frozen=True)
class Scorers:
    #: How much a sentence reads like one that a person wrote in a summary.
    english_prose: Linear
    chinese_prose: Linear
    #: These two add up to how likely a sentence is to belong to a decision.
    plan_words: Linear
    plan_cues: Matrix


@cache
def load_scorers() -> Scorers:
    return Scorers(**read_weights(SCORERS))
