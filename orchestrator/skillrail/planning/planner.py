"""Chooses the skills for what was asked: by name, by rule, by recall, or by a language model."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import Manifest
from skillrail.engine.plan import Candidate, Plan, RunRequest
from skillrail.engine.scope import Outputs
from skillrail.planning.complete import Completer
from skillrail.planning.draft import Call, Declined, Draft, IncompletePlan, file_name_of
from skillrail.planning.retrieval.select import Scored, choose
from skillrail.planning.routes import RULES, VOCABULARY, RouteFiles
from skillrail.planning.rules import bare, match_rule, rule_values
from skillrail.sdk.errors import Refusal, SkillrailError
from skillrail.sdk.inputs import MAX_REQUEST_CHARS
from skillrail.sdk.models import Progress
from skillrail.sdk.packages import missing_extra
from skillrail.sdk.values import Json

if TYPE_CHECKING:
    from skillrail.planning.retrieval.scorer import Scorer
    from skillrail.sdk.llm.client import Llm

#: The most skills that a language model is shown.
SHORTLIST = 8
BY_SPELLING = (
    "The request was matched by spelling alone. "
    "To match by meaning too, run `pip install 'skillrail[planning]'`."
)


class Planner:
    """Loads nothing until a request needs it, and follows the catalogue as it is refreshed."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._settings = settings = catalog.settings
        self._routes = RouteFiles([*settings.planning.routes, RULES, VOCABULARY])
        self._offered: dict[str, Manifest] = {}
        self._scorers: dict[bool, Scorer] = {}
        self._follow()

    def plan_at_once(self, run_request: RunRequest) -> Plan | None:
        """The plan for named skills or a rule's match; None when a model is needed."""
        if self._skills is not self._catalog.skills:
            self._follow()
        request = run_request.request or ""
        if len(request) > MAX_REQUEST_CHARS:
            raise Refusal(
                f"The request is longer than {MAX_REQUEST_CHARS:,} characters.",
                code="INPUT_TOO_LARGE",
                suggestion="Say what you want in a sentence, and pass the text as a file.",
                hints={"add": {"files": ["file"]}},
            )
        if run_request.skills:
            calls = [Call(self._catalog.get(name).manifest) for name in run_request.skills]
            draft = Draft(calls, "named", "You named the skills.")
        elif not request.strip():
            raise Refusal("Nothing was asked.", suggestion="Give a request, or name a skill.")
        elif match := match_rule(request, self._routes.read().rules, self._offered):
            calls = [Call(self._offered[name]) for name in match.rule.use]
            for call, values in zip(
                calls, rule_values(match, calls, run_request.today), strict=True
            ):
                call.values = values
            reason = f"The request matches a rule for {', then '.join(match.rule.use)}."
            draft = Draft(calls, "rule", reason, match=match.match)
        else:
            return None
        return self._completer.complete(draft, run_request)

    def plan(self, run_request: RunRequest, progress: Progress | None = None) -> Plan:
        """Raises Declined, or IncompletePlan with the inputs to add. Both are Refusals."""
        if plan := self.plan_at_once(run_request):
            return plan
        whole, clauses = self._score(run_request, progress or _quietly)
        shortlist, warnings = _shortlist(whole, clauses), []
        if self._llm:
            try:
                return self._plan_by_model(self._llm, run_request, shortlist)
            except Refusal:
                raise
            except SkillrailError as error:
                warnings.append(f"Planned without the language model. {error.message}")
        if missing_extra("planning"):
            warnings.append(BY_SPELLING)
        try:
            tasks = choose(whole, clauses, self._skills)
        except Declined as declined:
            if plan := self._in_its_own_words(run_request, whole, warnings):
                return plan
            declined.message = " ".join([declined.message, *warnings])
            declined.candidates = shortlist
            raise
        if len(tasks) > 1:
            reason = " ".join(f"“{t.words.text[:80]}” fits {t.skill.name}." for t in tasks)
            calls = [Call(task.skill, words=task.words) for task in tasks]
        else:
            reason = f"{tasks[0].skill.name} is the closest to the request."
            calls = [Call(tasks[0].skill)]
        try:
            return self._completer.complete(
                Draft(calls, "recall", reason, shortlist, warnings), run_request
            )
        except IncompletePlan as refusal:
            if refusal.code == "UNUSED_WORDS" and (
                plan := self._in_its_own_words(run_request, whole, warnings)
            ):
                return plan
            raise

    def replan(
        self,
        run_request: RunRequest,
        plan: Plan,
        outputs: Outputs,
        failed_step_id: str,
        error: Json,
    ) -> Plan:
        """Keeps the finished top-level steps and replaces the rest, or raises Refusal."""
        from skillrail.planning.llm.choose import ask_model
        from skillrail.planning.llm.replan import FailedStep

        self._follow()
        setback = FailedStep(plan, outputs, failed_step_id, error)
        skills, why = self._manifests(plan.candidates), ""
        try:
            if self._llm and (
                new := ask_model(
                    self._llm,
                    run_request,
                    skills,
                    self._facts() | setback.facts(),
                    lambda calls: setback.continued(
                        calls, self._catalog, run_request.request or ""
                    ),
                )
            ):
                return new
        except SkillrailError as failure:
            why = f" {failure.message}"
        raise Declined(f"The language model found no other way.{why}", [])

    def prepare(self, requests: Sequence[str], progress: Progress) -> None:
        """Encodes many requests in one batch, which makes planning them next quick."""
        rules = self._routes.read().rules
        if unruled := [r for r in requests if not match_rule(r, rules, self._offered)]:
            self._scorer.prepare(unruled, progress)

    def _follow(self) -> None:
        self._skills = self._catalog.skills
        self._completer = Completer(self._catalog, self._routes)
        manifests = (skill.manifest for skill in self._skills.values())
        offered = {m.name: m for m in manifests if m.status == "active" and not m.internal}
        # The same object while only code has changed, which spares the index a rebuild.
        if offered != self._offered:
            self._offered = offered

    @property
    def _scorer(self) -> "Scorer":
        from skillrail.planning.retrieval.scorer import Scorer

        by_meaning = not missing_extra("planning")
        if by_meaning not in self._scorers:
            self._scorers = {by_meaning: Scorer(self._settings, by_meaning=by_meaning)}
        return self._scorers[by_meaning]

    @cached_property
    def _llm(self) -> "Llm | None":
        if not self._settings.llm.base_url:
            return None
        from skillrail.sdk.llm.client import Llm

        return Llm(self._settings.llm, lambda *_, **__: None)

    def _score(self, run_request: RunRequest, progress: Progress) -> tuple[Scored, list[Scored]]:
        if not self._offered:
            raise Declined("The catalogue has no skill that takes requests.", [])
        return self._scorer.score(
            run_request.request or "", file_name_of(run_request), self._offered, progress
        )

    def _in_its_own_words(
        self, run_request: RunRequest, whole: Scored, warnings: list[str]
    ) -> Plan | None:
        """A job that takes the file, is named, and needs no question fits, whatever its score."""
        routes, text = self._routes.read(), bare(whole.clause.text)
        for name in (candidate.skill for candidate in whole.candidates):
            is_named = any(r.search(text) for hint in routes.hints_for(name) for r in hint.result)
            takes_the_file = routes.suits(name, file_name_of(run_request))
            if is_named and takes_the_file and routes.calls_for(name, text) is not False:
                reason = f"The request is in the words of {name}, which takes such a file."
                draft = Draft(
                    [Call(self._offered[name])], "recall", reason, whole.candidates, warnings
                )
                with suppress(IncompletePlan):
                    if not (plan := self._completer.complete(draft, run_request)).confirm:
                        return plan
        return None

    def _plan_by_model(
        self, llm: "Llm", run_request: RunRequest, shortlist: list[Candidate]
    ) -> Plan:
        from skillrail.planning.llm.choose import ask_model

        def build(calls: list[Call]) -> Plan:
            draft = Draft(calls, "llm", "The language model chose among the candidates.", shortlist)
            return self._completer.complete(draft, run_request)

        if plan := ask_model(llm, run_request, self._manifests(shortlist), self._facts(), build):
            return plan
        raise Declined("The language model found no skill for this request.", shortlist)

    def _manifests(self, candidates: list[Candidate]) -> list[Manifest]:
        return [self._offered[c.skill] for c in candidates if c.skill in self._offered]

    def _facts(self) -> Json:
        return {"channels": {name: c.kind for name, c in self._settings.channels.items()}}


def _shortlist(whole: Scored, clauses: list[Scored]) -> list[Candidate]:
    """The best for the request and for each clause, taken in turn."""
    best: dict[str, Candidate] = {}
    for rank in zip_longest(*(scored.candidates for scored in (whole, *clauses))):
        for candidate in filter(None, rank):
            best.setdefault(candidate.skill, candidate)
    return list(best.values())[:SHORTLIST]


def _quietly(done: float, total: float | None, stage: str | None) -> None:
    pass
