"""The frontmatter of a SKILL.md."""

import re
from collections.abc import Iterator
from datetime import UTC, date
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from skillrail.catalog.checks.schema_syntax import check_syntax
from skillrail.catalog.workflow.contract import (
    DEFAULT_BACKOFF_SECONDS,
    DEFAULT_RECONCILE_AFTER_SECONDS,
    EmptyPolicy,
    Idempotency,
    OnFailure,
)
from skillrail.catalog.workflow.problems import did_you_mean
from skillrail.catalog.workflow.references import is_reference
from skillrail.catalog.workflow.versions import version_range
from skillrail.sdk.durations import duration_or_time
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json
from skillrail.settings import QUEUE_NAME, Duration, FlowControl, RetryPolicy, canonical_name

DEFAULT_TIMEOUT_SECONDS = 300
#: With the default backoff, enough to ride out a restart of half a minute.
DEFAULT_MAX_RETRIES = 6
DEFAULT_MAX_PARALLEL = 8
MAX_NAME_CHARS = 100
#: A setting from an environment variable is text.
_TRUE = ("true", "yes", "on", "1")
#: A step's keys, by what other tools call them.
_KNOWN_AS = {
    **dict.fromkeys(("depends_on", "after", "requires", "parents"), "needs"),
    **dict.fromkeys(("compensate", "compensation", "rollback"), "undo"),
    **dict.fromkeys(("wait", "delay", "sleep_until", "until", "eta", "countdown"), "sleep"),
    **dict.fromkeys(("signal", "event"), "wait_for"),
    **dict.fromkeys(("retry", "retries"), "max_retries"),
    **dict.fromkeys(("inputs", "params", "args"), "with"),
    "skill": "use",
    "if": "when",
    "name": "step",
}


def valid_name(name: str) -> str:
    """The name in snake case. Raises ValueError for one that a path or a key cannot hold."""
    if not re.fullmatch(rf"[^\W_]\w{{0,{MAX_NAME_CHARS - 1}}}", canonical_name(name)):
        raise ValueError(
            f"{name!r:.60} is not a valid name: use at most {MAX_NAME_CHARS} letters, digits, "
            "`_` and `-`, starting with a letter or a digit"
        )
    return canonical_name(name)


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _step_ids(value: object) -> object:
    if value is None:  # it would pass for no `needs` at all, and follow the step above
        raise ValueError("is empty: list the steps, or write [] to start at once")
    return re.split(r"\s*,\s*", value) if isinstance(value, str) else _as_list(value)


def _signal_name(name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"\w[\w.:-]{0,99}", name):
        raise ValueError(f"{name!r:.60} is not a signal's name, such as packed or order.paid")
    return name


def _refuse_unknown_keys(model: type[BaseModel], written: object, what: str) -> None:
    keys = [field.alias or name for name, field in model.model_fields.items()]
    for key in written if isinstance(written, dict) else ():
        if key not in (*keys, *model.model_fields, "tool"):
            meant = _KNOWN_AS.get(str(key).replace("-", "_"), str(key))
            advice = did_you_mean(meant, [meant] if meant in keys else keys)
            if key in Manifest.model_fields and meant not in keys:
                advice = " It belongs at the top of a manifest."
            advice = advice or f" The keys are: {', '.join(keys)}."
            raise ValueError(f"{key} is not a key of {what}.{advice}")


def _condition(value: str | bool | None) -> str | bool | None:
    # Any other text would be true, whatever it says.
    if isinstance(value, str) and not is_reference(value):
        raise ValueError(f"{value!r:.60} must be true, false or one reference such as $input.send")
    return value


def _when_to_wake(value: object) -> object:
    if value is not None and not is_reference(value):
        duration_or_time(value, UTC)
    return value.isoformat() if isinstance(value, date) else value  # YAML reads times itself


SkillName = Annotated[str, AfterValidator(canonical_name)]
Schema = Annotated[Json, AfterValidator(check_syntax)]
Condition = Annotated[str | bool | None, AfterValidator(_condition)]
#: A duration, a time, or a reference to either.
WakeAfter = Annotated[float | str | None, BeforeValidator(_when_to_wake)]
Status = Literal["experimental", "active", "deprecated", "archived"]


class FallbackRule(BaseModel):
    when: str
    then: SkillName


class Dependency(BaseModel):
    skill: SkillName = Field(validation_alias=AliasChoices("skill", "tool"))
    version: str | None = None

    @field_validator("version")
    @classmethod
    def _is_a_range(cls, text: str | None) -> str | None:
        try:
            version_range(text or "*")
        except ValueError:
            raise ValueError(f'{text!r} is not a range such as 1.2, ^1.2 or ">=1.2,<2"') from None
        return text


class UndoStep(RetryPolicy):
    """The skill that takes a step back. A name alone stands for `{use: name}`."""

    model_config = ConfigDict(extra="forbid", populate_by_name=True)

    use: SkillName
    bindings: Json = Field({}, alias="with")

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, value: object) -> object:
        if not isinstance(value, str | dict | cls):
            raise ValueError("must be one skill's name, or {use: NAME, with: {...}}")
        _refuse_unknown_keys(cls, value, "an undo")
        return {"use": value} if isinstance(value, str) else value


class WorkflowStep(RetryPolicy):
    """It has exactly one of `use`, `sleep` and `wait_for`."""

    model_config = ConfigDict(extra="forbid", populate_by_name=True, coerce_numbers_to_str=False)

    title: str | None = Field(None, alias="step", coerce_numbers_to_str=True)
    id: str | None = Field(None, pattern=r"^[\w-]+$")
    use: Annotated[list[SkillName], BeforeValidator(_as_list)] = Field(
        [], min_length=1, validation_alias=AliasChoices("use", "tool")
    )
    bindings: Json = Field({}, alias="with")
    needs: Annotated[list[str] | None, BeforeValidator(_step_ids)] = None
    when: Condition = None
    unless: Condition = None
    approval: Condition = None
    approval_timeout: Duration | None = Field(None, gt=0)
    for_each: str | list[Any] | None = None
    max_parallel: int = Field(DEFAULT_MAX_PARALLEL, ge=1)
    undo: UndoStep | None = None
    sleep: WakeAfter = None
    #: The name of a signal. `timeout` then limits the wait.
    wait_for: Annotated[str | None, AfterValidator(_signal_name)] = None
    signal_schema: Schema = Field({}, alias="schema")

    @property
    def skills(self) -> list[str]:
        """Those that it names, its undo's too."""
        return [*self.use, self.undo.use] if self.undo else self.use

    @property
    def default_id(self) -> str:
        return self.use[0] if self.use else re.sub("[.:]", "_", self.wait_for or "sleep")

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, value: object) -> object:
        _refuse_unknown_keys(cls, value, "a step")
        return value

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if [bool(self.use), self.sleep is not None, bool(self.wait_for)].count(True) != 1:
            raise ValueError("a step needs exactly one of `use`, `sleep` and `wait_for`")
        if self.approval_timeout and self.approval is None:
            raise ValueError("approval_timeout does nothing alone: add `approval: true`")
        if self.signal_schema and not self.wait_for:
            raise ValueError("schema needs `wait_for`: it describes the signal's data")
        if not self.use:
            given = {"with": self.bindings or None, "for_each": self.for_each, "undo": self.undo}
            allowed = ("queue", "timeout") if self.wait_for else ("queue",)
            for key, value in (given | self.overrides).items():
                if value is not None and key not in allowed:
                    raise ValueError(f"{key} does nothing on a step that only waits: remove it")
        return self


class Manifest(FlowControl, BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: Annotated[str, AfterValidator(valid_name)]
    description: str = Field(min_length=1)
    version: str = "0.0.0"
    when_to_use: str = ""
    not_for: list[str] = []
    examples: list[str] = []
    category: str | None = None
    #: A step of some workflow, never chosen for a request.
    internal: bool = False
    status: Status = "active"
    replacement: SkillName | None = None
    owner: str | None = None

    idempotent: Idempotency = False
    #: The key of its config that, when true, makes it `keyed`: only the user knows the receiver.
    keyed_if: str | None = None
    timeout: Duration = Field(DEFAULT_TIMEOUT_SECONDS, gt=0)
    max_retries: int = Field(DEFAULT_MAX_RETRIES, ge=0)
    backoff: Duration = DEFAULT_BACKOFF_SECONDS
    max_backoff: Duration | None = None
    reconcile_after: Duration = DEFAULT_RECONCILE_AFTER_SECONDS
    queue: str = Field("default", pattern=QUEUE_NAME)
    cache: Duration | None = Field(None, gt=0)
    required_permissions: Annotated[list[str], BeforeValidator(_as_list)] = []
    input_schema: Schema = Field(
        {}, validation_alias=AliasChoices("input_schema", "parameters_schema")
    )
    output_schema: Schema = {}
    #: Old name -> new name.
    output_aliases: dict[str, str] = {}
    empty_output_policy: dict[str, EmptyPolicy] = {}
    fallback: list[FallbackRule] = []

    environment: Literal["shared", "isolated"] = "shared"
    handler: str | None = None
    dependencies: list[Dependency] = []
    main_workflow: list[WorkflowStep] = []
    on_failure: OnFailure = "stop"
    output: Json | str | None = None

    def idempotency_under(self, config: Json) -> Idempotency:
        if not self.keyed_if:
            return self.idempotent
        return "keyed" if str(config.get(self.keyed_if)).lower() in _TRUE else False

    def faults_in(self, given: FlowControl) -> Iterator[str]:
        """Why those limits cannot hold for this skill. Each fault opens with its key."""
        inputs = list(properties(self.input_schema))
        for name, rule in given.limits.items():
            if self.main_workflow:
                yield f"{name} limits steps, not a workflow: give it to a skill that this one uses"
            elif rule.key and inputs and rule.key not in inputs:
                advice = did_you_mean(rule.key, inputs) or f" Its inputs are: {', '.join(inputs)}."
                yield f"{name} has the key {rule.key:.60}, which is no input of the skill.{advice}"

    @field_validator("handler")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url is not None and not (re.match("https?://", url) and urlsplit(url).hostname):
            raise ValueError("must be an http(s) address; for Python code, leave it out")
        return url

    @field_validator("input_schema", "output_schema")
    @classmethod
    def _describes_an_object(cls, schema: Json) -> Json:
        if "object" not in schema.get("type", "object"):
            raise ValueError("must have `type: object`, with the fields under `properties`")
        return schema

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        for fault in self.faults_in(self):
            raise ValueError(fault)
        if self.cache and self.idempotent is not True:
            raise ValueError("cache needs `idempotent: true`: a cached step is not run")
        if self.keyed_if and self.idempotent is not False:
            raise ValueError("keyed_if needs `idempotent: false`, which holds until it is set")
        if self.handler and self.main_workflow:
            raise ValueError("handler and main_workflow exclude each other")
        if self.environment == "isolated" and (self.handler or self.main_workflow):
            raise ValueError("environment is for a skill with code or scripts of its own")
        if self.on_failure != "stop" and not self.main_workflow:
            raise ValueError("on_failure is for a workflow, and there is no main_workflow")
        fields = self.output_schema.get("properties", {})
        self.output_aliases = dict(
            (new, old) if old in fields and new not in fields else (old, new)
            for old, new in self.output_aliases.items()
        )
        return self
