"""The frontmatter of a SKILL.md."""

import re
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
from skillrail.catalog.workflow.contract import EmptyPolicy, Idempotency
from skillrail.catalog.workflow.references import is_reference
from skillrail.catalog.workflow.versions import version_range
from skillrail.sdk.values import Json
from skillrail.settings import canonical_name

DEFAULT_TIMEOUT_SECONDS = 300
#: With the default backoff, enough to ride out a restart of half a minute.
DEFAULT_MAX_RETRIES = 6
DEFAULT_MAX_PARALLEL = 8
MAX_NAME_CHARS = 100
#: A setting from an environment variable is text.
_TRUE = ("true", "yes", "on", "1")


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


def _condition(value: str | bool | None) -> str | bool | None:
    # Any other text would be true, whatever it says.
    if isinstance(value, str) and not is_reference(value):
        raise ValueError(f"{value!r:.60} must be true, false or one reference such as $input.send")
    return value


SkillName = Annotated[str, AfterValidator(canonical_name)]
Schema = Annotated[Json, AfterValidator(check_syntax)]
Condition = Annotated[str | bool | None, AfterValidator(_condition)]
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


class WorkflowStep(BaseModel):
    model_config = ConfigDict(extra="forbid", populate_by_name=True)

    title: str | None = Field(None, alias="step", coerce_numbers_to_str=True)
    id: str | None = Field(None, pattern=r"^[\w-]+$")
    use: Annotated[list[SkillName], BeforeValidator(_as_list)] = Field(
        min_length=1, validation_alias=AliasChoices("use", "tool")
    )
    bindings: Json = Field({}, alias="with")
    when: Condition = None
    unless: Condition = None
    approval: Condition = None
    for_each: str | list[Any] | None = None
    max_parallel: int = Field(DEFAULT_MAX_PARALLEL, ge=1)


class Manifest(BaseModel):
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
    timeout: float = Field(DEFAULT_TIMEOUT_SECONDS, gt=0, allow_inf_nan=False)
    max_retries: int = Field(DEFAULT_MAX_RETRIES, ge=0)
    queue: str = Field("default", pattern=r"^[\w.:-]+$")
    cache: float | None = Field(None, gt=0, allow_inf_nan=False)
    required_permissions: Annotated[list[str], BeforeValidator(_as_list)] = []
    input_schema: Schema = Field(
        {}, validation_alias=AliasChoices("input_schema", "parameters_schema")
    )
    output_schema: Schema = {}
    #: Old name -> new name.
    output_aliases: dict[str, str] = {}
    empty_output_policy: dict[str, EmptyPolicy] = {}
    fallback: list[FallbackRule] = []

    handler: str | None = None
    dependencies: list[Dependency] = []
    main_workflow: list[WorkflowStep] = []
    output: Json | str | None = None

    def idempotency_under(self, config: Json) -> Idempotency:
        if not self.keyed_if:
            return self.idempotent
        return "keyed" if str(config.get(self.keyed_if)).lower() in _TRUE else False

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
        if self.cache and self.idempotent is not True:
            raise ValueError("cache needs `idempotent: true`: a cached step is not run")
        if self.keyed_if and self.idempotent is not False:
            raise ValueError("keyed_if needs `idempotent: false`, which holds until it is set")
        if self.handler and self.main_workflow:
            raise ValueError("handler and main_workflow exclude each other")
        fields = self.output_schema.get("properties", {})
        self.output_aliases = dict(
            (new, old) if old in fields and new not in fields else (old, new)
            for old, new in self.output_aliases.items()
        )
        return self
