"""Gives a call the values that its words hold, and enters in the account what each word did."""

import re
from collections.abc import Iterator
from typing import Any

from skillrail.engine.plan import RunRequest
from skillrail.planning.coverage.account import MAX_CHARS, Account, matched, positions, spelled_out
from skillrail.planning.coverage.vocabulary import stems
from skillrail.planning.draft import Call, Finding, Value, file_name_of
from skillrail.planning.slots.fill import Reading
from skillrail.planning.text import lexicon
from skillrail.planning.text.excerpt import Excerpt
from skillrail.planning.text.words import QUOTED, WORD, Span, blanked, hidden, whole_words

_RECIPIENTS = ("channel", "to", "cc", "bcc")
_ANOTHER = re.compile(
    r"(?:,? (?:and|&)(?: to)?(?: the| my| our)? | ?[和与及跟、] ?)(\w+)(?! \w+ \w)"
)
_REST_OF_CLAUSE = re.compile(r"(?: (?!and\b|then\b|with\b|as\b|in\b)[\w'’-]+)*")
#: "Refund order 12?" and "the refund arrived" hold only a job's own words, and order nothing.
_A_QUESTION = re.compile(
    r"(?!.*(?:(?:can|could|would|will|may) (?:you|u|i|someone)|please|pls|能|可以|可否|好吗|行吗"
    r"|麻烦))"
    r".*[?？]",
    re.IGNORECASE,
)
_A_STATEMENT = re.compile(r"(?:the|this|that|our|their)\b[^,;:]*", re.IGNORECASE)


class Accountant:
    def __init__(self, account: Account, run_request: RunRequest) -> None:
        self.account, self._run_request = account, run_request
        #: What the latest result is called, which is the one that a later step would send.
        self._results: list[re.Pattern[str]] = []
        #: Whether an input or an earlier call gives a later one something to send.
        self._has_content = bool(run_request.inputs or run_request.typed)
        text = account.text[:MAX_CHARS]
        account.used |= lexicon.courtesy(text) | matched(text, lexicon.GRAMMAR, lexicon.DOING)
        account.harmless |= matched(text, lexicon.SMALL_TALK)
        account.is_in_doubt = bool(_A_QUESTION.fullmatch(text))

    def enter_rule(self, match: re.Match[str]) -> None:
        """A rule answers for the words that it spells out, and for its slots."""
        start = self.account.text.find(match.string)
        words = Excerpt.whole(self.account.text).cut(start, start + len(match.string))
        slots = [match.span(name) for name in match.re.groupindex if match[name]]
        self.account.used |= words.spans_in_request([*spelled_out(match, whole=True), *slots])
        self.account.filled |= words.spans_in_request(slots)
        for slot in slots:
            self._doubt_content(words, slot)

    def enter_inputs(self, call: Call, words: Excerpt, reading: Reading, *, fills: bool) -> None:
        """Words count as used only if the call ends up with the value that they hold."""
        given: dict[str, Any] = {**self._run_request.inputs, **self._run_request.typed}
        for finding in reading.findings:
            name, value = finding.name, finding.value
            is_free = name not in given and name not in call.bindings
            if fills and is_free and value is not None and not reading.fields[name].refuses(value):
                source = f"the request: “{words.text[slice(*finding.said)]}”"
                call.values.setdefault(name, Value(value, source))
            taken = call.values[name].value if name in call.values else given.get(name)
            if value is None or _alike(value, taken):
                self._use(words, finding)
            elif name in given:  # `-i` wins, and a person may want to know that it did
                self.account.harmless |= words.spans_in_request([finding.said, *finding.cues])
            if name in _RECIPIENTS:
                others = (
                    _ANOTHER.match(words.text, end) for _, end in (finding.said, *finding.cues)
                )
                self.account.changes |= words.spans_in_request(m.span(1) for m in others if m)
        if fills and reading.asks_to_post:
            call.needs.append("channel")
        for value in given.values():
            self.account.used |= words.spans_in_request(_literally(value, words.text))

    def enter_chosen_values(self, call: Call, words: Excerpt, reading: Reading) -> bool:
        """For the values that a language model gave. Returns whether the request holds them all."""
        account, said, is_traced = self.account, stems(words.text), True
        for name, found in call.values.items():
            value = found.value
            if name == "channel" and not reading.asks_to_post:  # "the team meeting" orders no post
                is_traced = False
            for span in _literally(value, words.text):
                self._use(words, Finding(name, value, span, is_content=True))
                # The model has read the "only" or the "top" before its value.
                lead = list(WORD.finditer(words.text, 0, span[0]))[-3:]
                account.harmless |= words.spans_in_request(word.span() for word in lead)
            is_found = any(f.name == name and _alike(f.value, value) for f in reading.findings)
            is_default = (
                name in reading.fields and reading.fields[name].schema.get("default") == value
            )
            is_traced &= is_found or is_default or stems(str(value)) <= said
        if not is_traced:
            account.harmless |= words.in_request(
                matched(words.text, lexicon.RESTRICTION, lexicon.TIME)
            )
        return is_traced

    def enter_words(self, words: Excerpt, reading: Reading, *, is_harmless: bool) -> bool:
        """Returns whether the words ask for the job."""
        account, text, vocabulary = self.account, words.text, reading.vocabulary
        self._results = vocabulary.results or self._results
        used = reading.own | reading.file | matched(text, *self._results)
        used |= matched(text, lexicon.MAKING) if is_harmless else self._about_the_file(text)
        # After the place, "for review" is about the post, though a review may be a meeting.
        tails = (_REST_OF_CLAUSE.match(text, post.place[1]) for post in reading.posts)
        account.used |= words.in_request(used - positions(tail.span() for tail in tails if tail))
        account.harmless |= words.in_request(vocabulary.harmless(text) | reading.asides)
        account.conditions |= words.in_request(reading.conditions)
        account.doubtful |= words.in_request(reading.asides | reading.conditions)
        # What is posted is the job's whole result, so no other word may stand for it.
        whole = matched(text, lexicon.GRAMMAR, lexicon.COURTESY, lexicon.A_RESULT)
        for start, end in (post.thing for post in reading.posts if vocabulary.results):
            if not matched(text[start:end], *self._results):
                account.doubtful |= words.in_request(set(range(start, end)) - whole)
        only_sends = vocabulary.is_listed and not (is_harmless or vocabulary.results)
        has_content = self._has_content or any(found.is_content for found in reading.findings)
        self._has_content |= not only_sends
        if only_sends and not has_content:  # it would fail, perhaps after another effect
            return False
        if vocabulary.results:
            return bool(matched(text, *vocabulary.results))
        is_statement = not vocabulary.is_listed and _A_STATEMENT.fullmatch(text)
        return bool(reading.own or reading.findings) and not is_statement

    def enter_request_as_input(self, words: Excerpt) -> None:
        """A skill that is given the request reads it all, but can neither wait nor send."""
        others = lexicon.NEGATION, lexicon.CONDITION, lexicon.TIME
        left = set(range(len(words.text))) - matched(words.text, lexicon.SENDING)
        self.account.harmless |= set(words.places)
        self.account.used |= words.in_request(left - matched(words.text, *others))

    def _use(self, words: Excerpt, finding: Finding) -> None:
        self.account.used |= words.spans_in_request([finding.said, *finding.cues])
        self.account.filled |= words.spans_in_request([finding.said])
        if finding.is_doubtful:
            self._doubt(words, finding.said)
        if finding.is_content:
            self._doubt_content(words, finding.said)

    def _doubt_content(self, words: Excerpt, span: Span) -> None:
        """Where no quotation mark ends a message, its last words may be meant for the planner."""
        quoted = hidden(blanked(words.text, QUOTED), range(span[0]))[: span[1]]
        if order := lexicon.ORDER_IN_A_MESSAGE.search(blanked(quoted, lexicon.COURTESY), span[0]):
            self._doubt(words, (order.start(), span[1]))

    def _doubt(self, words: Excerpt, span: Span) -> None:
        """The words make an effect wait, and are no reason to refuse."""
        places = words.spans_in_request([span])
        self.account.doubtful |= places
        self.account.harmless |= places

    def _about_the_file(self, text: str) -> set[int]:
        """ "Mail the invoice" is about invoice-7.pdf."""
        name = stems((file_name_of(self._run_request) or "").rpartition(".")[0])
        words = re.finditer(r"[A-Za-z]{3,}|(?=(\w\w))", text)
        spans = (word.span(word.lastindex or 0) for word in words)
        found = positions(s for s in spans if (said := stems(text[slice(*s)])) and said <= name)
        return found - matched(text, lexicon.NEGATION, lexicon.CONDITION, lexicon.TIME)


def _alike(one: object, other: object) -> bool:
    return _texts(one) == _texts(other)


def _texts(value: object) -> set[str]:
    return {str(item).casefold() for item in (value if isinstance(value, list) else [value])}


def _literally(value: object, text: str) -> Iterator[Span]:
    for item in value if isinstance(value, list) else [value]:
        said = str(item).strip(" .。") if isinstance(item, str | int | float) else ""
        if 0 < len(said) <= len(text):
            yield from (match.span() for match in whole_words(re.escape(said)).finditer(text))
