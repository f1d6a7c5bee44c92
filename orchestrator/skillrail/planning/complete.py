"""Takes chosen skills to a checked plan: fills their inputs, and adds the producers they lack."""

from datetime import datetime

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import Manifest
from skillrail.engine.plan import Plan, RunRequest
from skillrail.planning.assemble import Assembler
from skillrail.planning.coverage.account import MAX_CHARS, Account
from skillrail.planning.coverage.accountant import Accountant
from skillrail.planning.coverage.timing import read_send_time
from skillrail.planning.coverage.verdict import judge
from skillrail.planning.draft import Call, Draft, IncompletePlan, Value, file_name_of
from skillrail.planning.producers import sole_producer
from skillrail.planning.retrieval.select import is_harmless, job_of
from skillrail.planning.routes import RouteFiles
from skillrail.planning.rules import trimmed
from skillrail.planning.slots.fill import Reading
from skillrail.planning.text.excerpt import Excerpt
from skillrail.sdk.errors import Refusal
from skillrail.sdk.schemas import properties

MAX_PRODUCERS = 3


class Completer:
    """Serves one state of the catalogue."""

    def __init__(self, catalog: Catalog, routes: RouteFiles) -> None:
        self._skills = catalog.skills
        self._settings, self._channels = catalog.settings, catalog.settings.channels
        self._routes = routes
        self._assembler = Assembler(catalog)

    def complete(self, draft: Draft, run_request: RunRequest) -> Plan:
        """Raises IncompletePlan for an input that is lacking, or words that it cannot honour."""
        if not (run_request.request or "").strip():
            return self._assembler.assemble(draft, run_request)
        account = Account(Excerpt.whole(run_request.request or "").text)
        accountant = Accountant(account, run_request)
        if draft.match:
            accountant.enter_rule(draft.match)
        unreadable = [self._read(call, draft, run_request, accountant) for call in draft.calls]
        _leave_posting_to_the_last(draft.calls)
        if draft.layer == "recall":
            _start_afresh(draft.calls[1:])
        most = 0 if draft.layer == "named" else MAX_PRODUCERS
        try:
            plan = self._with_producers(draft, run_request, accountant, most)
        except IncompletePlan as incomplete:
            incomplete.plan.unused = account.phrases(account.unused())
            raise
        if refusal := next(filter(None, unreadable), None):
            raise IncompletePlan(plan, **refusal.as_dict())
        schemas = [properties(call.skill.input_schema) for call in draft.calls]
        if file_name_of(run_request) and all(schema and "file" not in schema for schema in schemas):
            account.is_in_doubt = True  # the request may be about a file that nothing reads
        if plan.has_effect():
            read_send_time(plan, account, run_request, self._now(run_request))
        judge(plan, account, run_request)
        return plan

    def _now(self, run_request: RunRequest) -> datetime:
        zone = self._settings.zone()
        if run_request.asked_at:
            return run_request.asked_at.astimezone(zone).replace(microsecond=0)
        return datetime.combine(run_request.today, datetime.now(zone).timetz()).replace(
            microsecond=0
        )

    def _read(
        self, call: Call, draft: Draft, run_request: RunRequest, accountant: Accountant
    ) -> Refusal | None:
        """Fills the call's inputs. Returns why a date in its words cannot be read."""
        account = accountant.account
        is_first, by_model = call is draft.calls[0], draft.layer == "llm"
        words = trimmed(call.words or Excerpt.whole(account.text[:MAX_CHARS]))
        routes, name = self._routes.read(), call.skill.name
        hints = routes.hints_for(name) or routes.hints_for(job_of(name, self._skills))
        reading = Reading(
            words.text, call.skill, hints, run_request, self._channels, is_first=is_first
        )
        accountant.enter_inputs(call, words, reading, fills=not by_model)
        is_traced = not by_model or accountant.enter_chosen_values(call, words, reading)
        harmless = is_harmless(call.skill, self._skills)
        is_named = accountant.enter_words(words, reading, is_harmless=harmless)
        if is_first and self._takes_the_request(call.skill):
            call.values["request"] = Value(run_request.request, "the request")
            accountant.enter_request_as_input(words)
        if not is_traced or not (is_named or harmless or draft.layer in ("named", "rule")):
            account.is_in_doubt = True
        if reading.vocabulary.is_listed and draft.layer in ("rule", "recall"):
            account.strict |= set(words.places)
        return None if by_model else reading.unreadable

    def _with_producers(
        self, draft: Draft, run_request: RunRequest, accountant: Accountant, most: int
    ) -> Plan:
        try:
            return self._assembler.assemble(draft, run_request)
        except IncompletePlan as incomplete:
            if not most:
                raise
            routes, file_name = self._routes.read(), file_name_of(run_request)
            skills = [
                skill.manifest
                for name, skill in self._skills.items()
                if routes.suits(name, file_name) is not False
            ]
            found = sole_producer(
                draft.calls, incomplete.missing, {*run_request.inputs, *run_request.typed}, skills
            )
            if not found:
                raise
            place, producer = found
            consumer = draft.calls[place].skill.name
            draft.reason += f" {producer.name} alone supplies what {consumer} lacks."
            draft.calls.insert(place, Call(producer))
            if refusal := self._read(draft.calls[place], draft, run_request, accountant):
                raise IncompletePlan(incomplete.plan, **refusal.as_dict()) from None
        return self._with_producers(draft, run_request, accountant, most - 1)

    def _takes_the_request(self, manifest: Manifest) -> bool:
        """A skill that is only a body, and declares no inputs, works on the request itself."""
        return not manifest.input_schema and self._skills[manifest.name].kind == "prompt"


def _start_afresh(calls: list[Call]) -> None:
    """A whole job on the attached file takes nothing from the steps before it."""
    for call in calls:
        if call.skill.main_workflow and call.skill.input_schema.get("required") == ["file"]:
            call.bindings |= {
                name: f"$input.{name}"
                for name in properties(call.skill.input_schema)
                if name != "file"
            }


def _leave_posting_to_the_last(calls: list[Call]) -> None:
    """Steps that read the same words would each post, where one post was asked for."""
    posting = [call for call in calls if "channel" in call.needs]
    for call in posting[:-1]:
        is_optional = "channel" not in call.skill.input_schema.get("required", [])
        if is_optional and call.values.get("channel") == posting[-1].values.get("channel"):
            call.values.pop("channel", None)
            call.needs.remove("channel")
