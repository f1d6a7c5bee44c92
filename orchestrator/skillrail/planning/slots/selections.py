"""Fills the inputs that select and sum up rows: `only`, `exclude`, `where`, `group_by` and kin.

The planner never opens a file, so it cannot tell a column from a typing slip. It takes as a name
whatever has no other meaning, and gives it to the input that the word before it calls for. The
skill then finds the name in its data, or refuses it.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from decimal import Decimal
from itertools import pairwise

from skillrail.planning.coverage.account import positions
from skillrail.planning.draft import Finding
from skillrail.planning.slots import row_words as words
from skillrail.planning.text.words import Span, hidden, whole_words

Said = tuple[str, Span]

# In the text that is searched, each character of a name is a §.
_OWNS = "(?:['’]s?(?![a-z]))?"
_NAME = "§+(?: §+){0,3}+"
_ITEM = (
    rf"(?:(?:all|the|our|any) )*(?:(?:{words.KIND}) ?)?{_NAME}{_OWNS}(?: ?(?:{words.KIND}){_OWNS})?"
)
_JOINT = r",? (?:and|or|&) |, | ?[和与及或跟、] ?|以及"
# An item that "it" or "the" follows is a verb: "by region and shred it".
_NAMES = rf"(?P<names>{_ITEM}(?:(?:{_JOINT})(?>{_ITEM})(?! (?:it|them|the|this|an?|to)\b))*)"
# A comma may also start the next phrase: "by region, lamps excluded".
_COLUMNS = (
    rf"(?P<names>{_ITEM}(?:(?:(?:, {_ITEM})*,? (?:and|&) | ?[和与及、] ?|以及)(?>{_ITEM})"
    r"(?! (?:it|them|the|this|an?|to|only|excluded)\b))*)"
)
_NUMBER = (
    r"[$€£¥]?(?P<{}>\d[\d,]*(?:\.\d+)?(?:k| ?[万千])?)(?: ?(?:dollars|euros|pounds|元|块钱?))?"
)
_OWNS_IN_CHINESE = re.compile("的|[上本这]个?(?:周|月|星期)")
_A_VERB = re.compile(r" ?(?:is|was|are|were|has|out|will|can|[是在有要])(?![a-z])")
_NARROWED = re.compile(r" (?:in|on|at|for|from|of) (?:the )?§| ?的 ?§")
_DATED = re.compile(
    r" (?:in|during|before|after|since|from) (?!excel|markdown|chinese|english)", re.I
)
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_AGGREGATE = "|".join(words.AGGREGATES.values())
_AGGREGATED = re.compile(rf"(?:{_AGGREGATE})(?: of| the| is| are)* ?$", re.IGNORECASE)


class Selection:
    """One request's words about rows. What is found is taken out of what is left."""

    def __init__(self, said: str, left: str, known: set[int], fields: Collection[str]) -> None:
        """`left` is `said` with what other inputs took hidden; `known`, the job's own words."""
        self._said, self._fields, self._until = said, fields, len(said)
        self._left = words.with_names_marked(left, known, has_columns="group_by" in fields)

    def conditions(self) -> Iterator[Finding]:
        """These come before dates, since "over 2000" names no year."""
        if "where" in self._fields:
            yield from _gathered("where", [*self._comparisons(), *self._equalities()])

    def leave_out(self, taken: set[int]) -> None:
        self._left = hidden(self._left, taken)

    def names(self, until: int) -> Iterator[Finding]:
        """From `until` on, the words are about sending, and only "only" and its kin select."""
        self._until = until
        finders: dict[str, Callable[[], Iterable[Said]]] = {
            "aggregate": self._aggregates,
            "group_by": self._groups,
            "exclude": self._excluded,
            "only": self._kept,
            "sum": self._measures,
        }
        for name, find in finders.items():
            found = list(find()) if name in self._fields else []
            is_teams = name == "only" and all(words.A_TEAM.search(item) for item, _ in found)
            if is_teams and "team" in self._fields:
                name, found = "team", [(words.TEAM_LABEL.sub("", item), at) for item, at in found]
            yield from _gathered(name, found)

    def _comparisons(self) -> Iterator[Said]:
        low, high = _NUMBER.format("low"), _NUMBER.format("high")
        lead = (
            rf"(?:(?P<no>{words.WITHOUT}) ?|(?:{words.ONLY}) ?)?"
            r"(?:(?:for|of|include|count(?:ing)?) )?(?:the |any |all )?"
            rf"(?:(?:{words.ROWS}|those|anything|everything) ?)?"
            r"(?:(?:where|whose|with) (?:the |an? )?)?"
            r"(?:(?<!§)(?P<column>§++) ?)?(?:(?:that )?(?:is|are) |of |worth |在)?"
        )
        forms = [(f"(?:{w}) ?{low}", [sign]) for sign, w in words.OPERATORS.items()]
        forms += [(f"{low} ?(?:{w})", [sign]) for sign, w in words.TRAILING_OPERATORS.items()]
        forms += [(f"(?:between )?{low}(?: and |[到至]){high}(?:之间)?", [">=", "<="])]
        for form, signs in forms:
            for match in whole_words(f"{lead}{form}(?:的(?:{words.ROWS}))?").finditer(self._left):
                column = self._text(match.span("column"))
                is_aggregated = _AGGREGATED.search(self._said[: match.start()])
                if len(signs) > 1 and (
                    match["no"] or not re.search("between|之间", match[0], re.I)
                ):
                    continue
                # "Totals over 500" is about the groups, which no input selects.
                is_of_rows = re.search(words.ROWS, match[0], re.IGNORECASE)
                is_grouped = re.search(r"\b(?:by|per) (?:\w+ )?$", self._said[: match.start()])
                if not is_of_rows and (is_grouped or (is_aggregated and not column)):
                    continue
                # In "the average price over 5", the column is also what is measured.
                kept = positions([match.span("column")]) if is_aggregated else set()
                self.leave_out(positions([match.span()]) - kept)
                for sign, part in zip(signs, ("low", "high"), strict=False):
                    sign = _OPPOSITE[sign] if match["no"] else sign
                    yield f"{column} {sign} {_number(match[part])}".strip(), match.span()

    def _equalities(self) -> Iterator[Said]:
        form = (
            rf"(?:(?:{words.ONLY}) )?(?:(?:where|whose|with|for) (?:the )?|(?=§++ ?=))"
            rf"(?P<column>{_NAME})(?: is | equals | ?= ?)(?P<no>not )?(?P<value>{_NAME})(?! or )"
        )
        for match in self._take(form):
            column, value = (self._text(match.span(part)) for part in ("column", "value"))
            yield f"{column} {'!=' if match['no'] else '='} {value}", match.span()

    def _excluded(self) -> Iterator[Said]:
        rows = f"(?: ?的?(?:{words.ROWS}))?"
        return self._listed(
            rf"(?:除了?|把) ?{_NAMES}{rows} ?的?(?:[以之]?外|去掉|排除|剔除)",
            rf"(?:{words.WITHOUT}) ?(?:the )?(?:(?:{words.ROWS}) (?:from|in|for|of) )?{_NAMES}",
            rf"leav(?:e|ing) {_NAMES} out",
            rf"{_NAMES}{rows} ?的?(?:除外|不算|不[用要]?建|不统计| excluded)",
            keep=self._is_whole,
        )

    def _is_whole(self, match: re.Match[str]) -> bool:
        """No input can narrow what is left out, as "except desks in the South" does."""
        end = match.end()
        is_narrowed = _NARROWED.match(self._left, end) or _DATED.match(self._said, end)
        return match[0].endswith("外") or not is_narrowed

    def _aggregates(self) -> Iterator[Said]:
        before = self._left
        found = [
            (name, m.span()) for name, cue in words.AGGREGATES.items() for m in self._take(cue)
        ]
        found.sort(key=lambda said: said[1])
        ranked = whole_words(rf"(?:which|what|哪一?[个位种些]) ?§+.*(?:{words.RANKING})").search(
            before
        )
        if ranked:  # "which region has the highest sales" is about totals, which the table ranks
            return iter([("" if n in ("max", "min", "sum") else n, at) for n, at in found])
        for (one, (_, end)), (other, (start, _)) in pairwise(found):
            # "The average of the totals" is neither of the two.
            if one != other and not re.search(r"\band\b|[,&，、和与及]", before[end:start]):
                self._left = before
                return iter([])
        is_default = {name for name, _ in found} == {"sum"}
        return iter([("" if is_default else name, span) for name, span in found])

    def _groups(self) -> Iterator[Said]:
        is_mean = whole_words(words.AGGREGATES["mean"]).search(self._said)
        for period, cue in words.PERIODS.items():
            for match in self._take(cue):
                # "The average per month" is a mean of the months' totals, which no input gives.
                if not is_mean or match[0].lower().startswith(("by", "for", "按")):
                    yield period, match.span()
        inside = (m.span() for m in words.MEASURES_IN_CHINESE.finditer(self._said))
        measures = positions(s for s in inside if self._left[s[0] - 1 : s[0] + 1] == "§§")
        each = whole_words(rf"(?:{words.EACH})[ -]?{_COLUMNS}(?: ?(?:columns?|列))?")
        # A second "by" may ask for a second table, so it is left over.
        if first := each.search(hidden(self._left, measures)):
            self.leave_out(positions([first.span()]))
            yield from self._items(first)
        if re.search(words.RANKING, self._said, re.IGNORECASE):
            for group in self._listed(r"(?:which |what |哪一?[个位种些])(?P<names>§+)"):
                yield group
                yield from (("", match.span()) for match in self._take(words.RANKING))

    def _kept(self) -> Iterator[Said]:
        forms = [
            rf"(?:{words.ONLY}) ?(?:(?:for|in|from|include|count|the|{words.ROWS}) )*{_NAMES}",
            rf"(?<!and )(?<!all )(?:for|in|from|on|of|about|did|has|owned by|assigned to) ?{_NAMES}"
            r"(?: only)?",
            rf"{_NAMES} (?:only|alone)",
            rf"[给为] ?{_NAMES}(?= ?[的建开提写做生出])",
            rf"{_NAMES}(?:(?<=['’]s)|(?= ?的.*§))" if "sum" in self._fields else _NAMES,
        ]
        cues: set[str] = set()

        def keep(match: re.Match[str]) -> bool:
            # "Lamps in the North and desks in the South" pairs its names, which `only` cannot.
            cue = match.string[match.start() : match.start("names")].lower()
            if cue in cues or not self._selects(match):
                return False
            cues.add(cue)
            return True

        return self._listed(*forms, keep=keep)

    def _selects(self, match: re.Match[str]) -> bool:
        """Neither what is measured, as in "the total of the sales", nor a stray word."""
        text = self._text(match.span("names"))
        if re.search(r"(?:给|\bto) ?$", self._said[: match.start()]):  # a recipient
            return False
        if re.search(" or |或", text):  # names in two columns would both have to hold
            return False
        if match.start() >= self._until:
            return bool(re.search(words.ONLY, match[0], re.IGNORECASE))
        if "sum" in self._fields:
            is_of = self._said[match.start() :].lower().startswith("of ")
            return not is_of or "§" in self._left[: match.start()]
        has_cue = match.span() != match.span("names") or bool(
            _OWNS_IN_CHINESE.match(self._said, match.end())
        )
        is_subject = _A_VERB.match(self._said, match.end())  # "Eli is away"
        is_proper = match.start() > 0 and re.search("[A-Z]", text) and not is_subject
        is_marked = re.search(rf"['’]s|{words.KIND}", text, re.I) or words.A_TEAM.search(text)
        return bool(has_cue or is_proper or is_marked)

    def _measures(self) -> Iterator[Said]:
        """The first names that are left, unless they open a clause as a verb would."""
        form = rf"(?<!and )(?<!then )(?<![,，并再§])(?<![,§] ){_NAMES}(?! (?:it|them|the|this)\b)"
        for match in self._take(form, lambda match: match.start() < self._until):
            return self._items(match)
        return iter([])

    def _listed(
        self, *forms: str, keep: Callable[[re.Match[str]], bool] | None = None
    ) -> Iterator[Said]:
        for form in forms:
            for match in self._take(form, keep):
                yield from self._items(match)

    def _items(self, match: re.Match[str]) -> Iterator[Said]:
        """Of "the Platform and Data teams", "Platform team" and "Data team"."""
        found = re.compile(_ITEM, re.IGNORECASE).finditer(match.string, *match.span("names"))
        texts = (self._text(item.span()) for item in found)
        items = [re.sub(r"(?i)^(?:(?:the|our|any|all) )+|['’]s?$", "", text) for text in texts]
        shared = re.search(r" (team|department|project|region)s$", items[-1], re.IGNORECASE)
        for item in items:
            yield f"{item.removesuffix(shared[0])} {shared[1]}" if shared else item, match.span()

    def _take(
        self, form: str, keep: Callable[[re.Match[str]], bool] | None = None
    ) -> Iterator[re.Match[str]]:
        for match in whole_words(f"(?!(?<=§)§)(?:{form})(?!(?<=§)§)").finditer(self._left):
            if not keep or keep(match):
                self.leave_out(positions([match.span()]))
                yield match

    def _text(self, span: Span) -> str:
        return self._said[slice(*span)].strip('"“”「」 ')


def _gathered(name: str, found: list[Said]) -> Iterator[Finding]:
    """Words with no value ask for what the skill does anyway."""
    if found:
        values = list(dict.fromkeys(value for value, _ in found if value))
        said, *cues = (span for _, span in found)
        yield Finding(name, values[0] if len(values) == 1 else values or None, said, cues)


def _number(text: str) -> str:
    scale = {"k": 1000, "千": 1000, "万": 10_000}.get(text[-1].lower(), 1)
    return f"{Decimal(re.sub(r'[^0-9.]', '', text)) * scale:f}"
