"""The first layer: a request that a pattern matches whole needs no model."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import date

from skillrail.planning.draft import Call, Value
from skillrail.planning.routes import Rule
from skillrail.planning.slots.coerce import read_input
from skillrail.planning.text.excerpt import Excerpt
from skillrail.sdk.schemas import properties

MAX_RULE_CHARS = 500

_OPENING = re.compile(
    r"^(?:(?:hi|hey|hello|ok|okay|please|pls|plz|kindly|(?:can|could|would|will) (?:you|u))\b[, ]*"
    r"|(?:你好|请问|请|麻烦你?|帮我|帮忙|给我)[,， ]*)+",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"(?:[,， ]+(?:please|pls|thanks|thank you|thx|谢谢)|[.?!。？！ 吧])+$", re.I)


@dataclass(frozen=True)
class RuleMatch:
    rule: Rule
    match: re.Match[str]


def match_rule(request: str, rules: Iterable[Rule], skills: Container[str]) -> RuleMatch | None:
    """The first rule that matches and whose skills are all among `skills`."""
    if len(request) > MAX_RULE_CHARS:
        return None
    written = " ".join(request.split())
    spellings = dict.fromkeys([bare(written), _CLOSING.sub("", written), written])
    for rule in rules:
        if all(skill in skills for skill in rule.use):
            for pattern in rule.patterns:
                if match := next(filter(None, map(pattern.fullmatch, spellings)), None):
                    return RuleMatch(rule, match)
    return None


def rule_values(match: RuleMatch, calls: list[Call], today: date) -> list[dict[str, Value]]:
    """Each call's share of the rule's inputs. One that no skill declares goes to the first."""
    schemas = [call.skill.input_schema for call in calls]
    values = {name: Value(value, "the rule") for name, value in match.rule.inputs.items()}
    for name, text in slots_of(match.match).items():
        values[name] = Value(read_input(name, text, schemas, today), f"the rule's slot: “{text}”")
    shares = [{n: v for n, v in values.items() if n in properties(schema)} for schema in schemas]
    shares[0] |= {n: v for n, v in values.items() if not any(n in share for share in shares)}
    return shares


def bare(request: str) -> str:
    """Without the greeting, "please" and the closing punctuation."""
    return _CLOSING.sub("", _OPENING.sub("", " ".join(request.split())))


def trimmed(words: Excerpt) -> Excerpt:
    """The same for an excerpt."""
    opening = _OPENING.match(words.text)
    start = opening.end() if opening else 0
    return words.cut(start, start + len(_CLOSING.sub("", words.text[start:])))


def slots_of(match: re.Match[str]) -> dict[str, str]:
    return {name: text.strip() for name, text in match.groupdict().items() if text and text.strip()}
