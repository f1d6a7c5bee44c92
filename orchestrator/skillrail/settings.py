"""Settings: `skillrail.yaml`, overridden by `SKILLRAIL_*` variables, and those by arguments."""

import glob
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from skillrail.sdk.durations import seconds_in
from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import FileStore
from skillrail.sdk.private import close_to_others
from skillrail.sdk.projects import project_of
from skillrail.sdk.schemas import describe

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries `skills/` and `config/` inside the package; a checkout has them at its root.
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]


#: Sections whose values have no declared type, where a variable's text stays text.
_UNTYPED = {"config", "inputs", "extra_body", "storage_options"}


def canonical_name(name: str) -> str:
    """A skill's name in snake case: `a_b`, `a-b` and `A B` are one name."""
    return re.sub(r"[-\s]+", "_", name.strip()).lower()


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class LlmSettings(_Section):
    base_url: str | None = None
    model: str | None = None
    api_key: SecretStr | None = None
    context_tokens: int = Field(4096, ge=1024)
    timeout: float = Field(120, gt=0)
    temperature: float | None = Field(None, ge=0)
    max_tokens: int | None = Field(None, gt=0)
    extra_body: dict[str, Any] = {}
    headers: dict[str, SecretStr] = {}


class Channel(_Section):
    kind: Literal["dingtalk", "feishu", "wecom", "slack", "webhook"] = "webhook"
    url: SecretStr
    secret: SecretStr | None = None
    keyword: str | None = Field(None, max_length=50)


class ApiToken(_Section):
    token: SecretStr
    permissions: list[str] = []


class Rollout(_Section):
    to: str
    percent: float = Field(ge=0, le=100)


_CRON_NAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


#: Seconds, which may be written as `90s`, `5m`, `2h` or `3d`.
Duration = Annotated[float, BeforeValidator(seconds_in)]
#: When a schedule with `each` and no `cron` looks in its folder.
WATCH_CRON = "*/5 * * * * *"


class Schedule(_Section):
    cron: str = WATCH_CRON
    #: A glob. Each new file that matches is the `file` of a run, once unchanged for `settle`.
    each: str | None = Field(None, min_length=1)
    settle: Duration = Field(10, gt=0)
    timezone: ZoneInfo | None = None
    request: str | None = None
    skills: list[str] = []
    inputs: dict[str, Any] = {}
    priority: Literal["high", "normal", "low"] = "normal"
    labels: dict[str, str] = {}
    notify: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = []

    @field_validator("each")
    @classmethod
    def _anchor(cls, each: str | None) -> str | None:
        """At the settings' folder, so that it does not matter where a worker was started."""
        folder = file.parent if (file := config_file()) else Path.cwd()
        return each and str(Path(glob.escape(str(folder)), os.path.expanduser(each)))  # noqa: PTH111

    @field_validator("cron")
    @classmethod
    def _spell_out(cls, cron: str) -> str:
        if (name := cron.strip().lower()).startswith("@") and name not in _CRON_NAMES:
            raise ValueError(f"{cron!r} is not one of {', '.join(_CRON_NAMES)}")
        return _CRON_NAMES.get(name, cron)

    @model_validator(mode="after")
    def _can_fire(self) -> "Schedule":
        from cronsim import CronSim, CronSimError

        try:
            CronSim(self.cron, datetime.now())
        except CronSimError as error:
            raise ValueError(f"{self.cron!r} is no cron expression: {error}") from error
        if not (self.request or self.skills):
            raise ValueError("it needs a `request` or `skills`")
        if not (self.each or "cron" in self.model_fields_set):
            raise ValueError("it needs `cron`, or `each` to watch a folder")
        if self.each and "file" in self.inputs:
            raise ValueError("`each` gives each run its file, so leave `file` out of `inputs`")
        if not self.each and self.settle != type(self).model_fields["settle"].default:
            raise ValueError("`settle` is for the files of `each`")
        return self


QUEUE_NAME = r"^[\w.:-]+$"


class RetryPolicy(_Section):
    """What the settings may say over a skill's manifest, and a workflow's step over both."""

    timeout: Duration | None = Field(None, gt=0)
    max_retries: int | None = Field(None, ge=0)
    backoff: Duration | None = None
    max_backoff: Duration | None = None
    reconcile_after: Duration | None = None
    queue: str | None = Field(None, pattern=QUEUE_NAME)

    @property
    def overrides(self) -> dict[str, Any]:
        said = {name: getattr(self, name) for name in RetryPolicy.model_fields}
        return {name: value for name, value in said.items() if value is not None}


class Concurrency(_Section):
    """At most `limit` steps at once; with a `key`, for each value of that input."""

    limit: int = Field(ge=1, le=1_000_000)
    key: str | None = Field(None, min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _limit_alone(cls, value: object) -> object:
        written = value if isinstance(value, dict | cls) else {"limit": value}
        if isinstance(written, dict) and isinstance(written.get("limit"), bool):
            raise ValueError("limit must be a number")
        return written


class RateLimit(Concurrency):
    """At most `limit` steps start in any `per` seconds."""

    per: Duration = Field(gt=0)


class FlowControl(BaseModel):
    concurrency: Concurrency | None = None
    rate_limit: RateLimit | None = None

    @property
    def limits(self) -> dict[str, Concurrency]:
        rules = {"concurrency": self.concurrency, "rate_limit": self.rate_limit}
        return {name: rule for name, rule in rules.items() if rule}


class SkillSettings(RetryPolicy, FlowControl):
    enabled: bool = True
    config: dict[str, Any] = {}
    rollout: Rollout | None = None
    #: Lets a prompt skill run the scripts in its folder, which makes it an effect.
    allow_scripts: bool = False


_NO_OVERRIDES = SkillSettings()


class PlanningSettings(_Section):
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    routes: list[Path] = []


class Settings(BaseModel):
    """`config/skillrail.yaml` explains each field. Raises `Refusal` for one that is not valid."""

    model_config = ConfigDict(extra="forbid", validate_default=True)

    redis_url: SecretStr | None = None
    key_prefix: str = Field("skillrail", pattern=r"^[\w:.-]+$")
    home: Path = Path("~/.skillrail")
    storage_url: str | None = None
    storage_options: dict[str, Any] = {}
    max_file_mb: float = Field(8192, gt=0)
    retention_days: float = Field(30, gt=0)
    lease_seconds: float = Field(15, ge=0.5)
    idle_seconds: float = Field(600, gt=0)
    dedicated_queues: dict[str, Annotated[int, Field(ge=1)]] = {
        "planning": 1,
        "speech": max(1, (os.cpu_count() or 1) // 4),
    }
    skills_path: list[Path] = [Path("skills")]
    builtin_skills: bool = True
    permissions: list[str] = ["*"]
    timezone: ZoneInfo | None = None
    allowed_hosts: list[str] = []
    api_token: SecretStr | None = None
    api_tokens: dict[str, ApiToken] = {}
    flower_url: str = "http://127.0.0.1:5555"
    alerts_channel: str | None = None
    schedules: dict[str, Schedule] = {}
    llm: LlmSettings = LlmSettings()
    planning: PlanningSettings = PlanningSettings()
    channels: dict[str, Channel] = {}
    skills: dict[str, SkillSettings] = {}

    _project: str = ""
    _arguments: frozenset[str] = frozenset()

    def __init__(self, /, **given: Any) -> None:
        try:
            super().__init__(**reduce(_merged, map(_named_one_way, [*self._sources(), given])))
        except ValidationError as error:
            is_given = any(
                found["loc"][:1] in [(name,) for name in given] for found in error.errors()
            )
            raise _invalid(describe(error), is_argument=is_given) from None
        self._arguments = frozenset(given)
        if self.redis_url is None:
            self._project = project_of(self.skills_path, config_file())

    @staticmethod
    def _sources() -> list[dict[str, Any]]:
        return [_from_file(), _from_environment()]

    @property
    def project(self) -> str:
        """Whose runs these are in the private Redis, which projects share. Empty in any other."""
        return self._project

    @property
    def arguments(self) -> frozenset[str]:
        """The fields that a program set, which other programs in its folder do not share."""
        return self._arguments

    @field_validator("permissions", "allowed_hosts", mode="before")
    @classmethod
    def _split_on_commas(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("skills_path", mode="before")
    @classmethod
    def _split_as_path(cls, value: object) -> object:
        return list(filter(None, value.split(os.pathsep))) if isinstance(value, str) else value

    @field_validator("skills_path")
    @classmethod
    def _resolve_folders(cls, folders: list[Path]) -> list[Path]:
        return [folder.expanduser().resolve() for folder in folders]

    @field_validator("home")
    @classmethod
    def _resolve_home(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    def for_skill(self, name: str) -> SkillSettings:
        return self.skills.get(name, _NO_OVERRIDES)

    def layered_config(self, names: Iterable[str | None]) -> dict[str, Any]:
        """Each one's over those before it: the workflows from the outermost, then the skill."""
        return {k: v for name in names if name for k, v in self.for_skill(name).config.items()}

    def file_store(self) -> FileStore:
        url = self.storage_url or str(self.home / "files")
        return FileStore(
            url, self.storage_options, self.home / "downloads", is_private=not self.storage_url
        )

    def zone(self) -> ZoneInfo:
        from tzlocal import get_localzone

        return self.timezone or get_localzone()

    def zone_of(self, schedule: Schedule) -> ZoneInfo:
        return schedule.timezone or self.zone()

    def today(self) -> date:
        return datetime.now(self.timezone).date()


def config_file() -> Path | None:
    if named := os.environ.get("SKILLRAIL_CONFIG"):
        return Path(named).expanduser().resolve()
    default = Path("skillrail.yaml").resolve()
    return default if default.exists() else None


def load_settings() -> Settings:
    settings = Settings()
    close_to_others(settings.home)
    return settings


def _from_file() -> dict[str, Any]:
    if not (file := config_file()):
        return {}
    import yaml

    try:
        if isinstance(written := yaml.safe_load(file.read_bytes()) or {}, dict):
            return {str(name): value for name, value in written.items() if value is not None}
        cause = f"{file} must hold `name: value` lines"
    except OSError as error:
        cause = f"{file}: {error.strerror}"
    except yaml.MarkedYAMLError as error:
        # Not `str(error)`, which quotes the line, secrets and all.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"{file}, line {line}: {error.problem}"
    except yaml.YAMLError as error:
        cause = str(error)
    raise _invalid(cause)


def _from_environment() -> dict[str, Any]:
    """`SKILLRAIL_LLM__MODEL` is `llm.model`. pydantic-settings would add a tenth to a start."""
    found: dict[str, Any] = {}
    for variable, text in sorted((name.lower(), text) for name, text in os.environ.items()):
        path = variable.removeprefix("skillrail_").split("__")
        if not (variable.startswith("skillrail_") and path[0] in Settings.model_fields):
            continue
        # An empty variable counts as unset, but for permissions, where that would grant them all.
        if text or path == ["permissions"]:
            value = _value_of(text, path)
            found = _merged(found, reduce(lambda part, name: {name: part}, reversed(path), value))
    return found


def _value_of(text: str, path: list[str]) -> Any:
    """A list or a mapping is written as JSON, and so is anything deep in an untyped section."""
    is_nested = text.lstrip().startswith(("[", "{")) and not _UNTYPED.intersection(path[:-1])
    if is_nested or _UNTYPED.intersection(path[:-2]):
        with suppress(ValueError):
            return json.loads(text)
    return text


def _named_one_way(source: dict[str, Any]) -> dict[str, Any]:
    return source | {
        section: {canonical_name(str(name)): part for name, part in named.items()}
        for section in ("channels", "skills")
        if isinstance(named := source.get(section), dict)
    }


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: _merged(under.get(name), part) for name, part in over.items()}


def _invalid(cause: str, *, is_argument: bool = False) -> Refusal:
    where = f"{config_file() or 'skillrail.yaml'} or the SKILLRAIL_* variable"
    return Refusal(
        f"The settings are not valid: {cause}",
        code="INVALID_SETTINGS",
        suggestion=f"Correct {'the argument of Settings' if is_argument else where}.",
    )
