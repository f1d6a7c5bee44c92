"""What a skill sees of the run that it is part of."""

import copy
import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from pydantic import BaseModel, SecretStr

from skillrail.sdk.checkpoints import Checkpoints
from skillrail.sdk.errors import SkillError, Throttled, is_from_sdk
from skillrail.sdk.files import File, FileStore, kept_id
from skillrail.sdk.lazy import lazy
from skillrail.sdk.projects import tag_of
from skillrail.sdk.schemas import describe
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import MISSING, dig, leaves, to_json
from skillrail.settings import Channel, Settings, canonical_name

if TYPE_CHECKING:
    import httpx

    from skillrail.sdk.http import HttpClient
    from skillrail.sdk.llm.client import Llm
    from skillrail.sdk.tables import Table, Wanted

#: A longer wait for a rate limit gives up the slot, where that is safe.
MAX_THROTTLE_IN_PLACE_SECONDS = 2.0

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


class Journal(Protocol):
    """Where an attempt's writes go: to Redis in a run, to memory in `skills call` and tests."""

    #: When the step's time is up, by `time.monotonic`. Time `off_the_clock` moves it.
    deadline: float
    #: Answers `ctx.http` in place of the network, in a crash test.
    http_transport: "httpx.BaseTransport | None"

    @property
    def redact(self) -> Redactor: ...
    def mask(self, secrets: list[str]) -> None:
        """Keeps these out of the attempt's logs, error and prints."""

    def cancelled(self) -> bool: ...
    def progress(self, done: float, total: float | None, label: str | None) -> None: ...
    def log(self, level: str, message: str, fields: dict[str, Any]) -> None: ...
    def hold_file(self, sha256: str) -> None: ...
    def hold_kept(self, id: str, *, is_writer: bool) -> None: ...
    def store(self, write: Callable[[], T]) -> T:
        """Writes to the file store. A step that is not safe to repeat waits out an outage."""

    def begin_checkpoint(self, name: str) -> str | None:
        """Returns the remembered JSON, or marks the checkpoint as started and returns None."""

    def end_checkpoint(self, name: str, result: str | None) -> None:
        """Remembers the JSON; None takes the mark back."""

    def rate_limit(self, key: str, limit: int, seconds: float) -> float:
        """Counts one of `limit` calls per `seconds` and returns 0, or the seconds to wait."""

    def off_the_clock(self) -> AbstractContextManager[None]:
        """The time in this block does not count towards the step's limit."""


class Log:
    """Lines for `skillrail logs`: `ctx.log.info("Sent", part=2)`, or just `ctx.log("Sent")`."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def debug(self, message: object, /, *args: object, **fields: Any) -> None:
        self._write("debug", message, args, fields)

    def info(self, message: object, /, *args: object, **fields: Any) -> None:
        self._write("info", message, args, fields)

    def warning(self, message: object, /, *args: object, **fields: Any) -> None:
        self._write("warning", message, args, fields)

    def error(self, message: object, /, *args: object, **fields: Any) -> None:
        self._write("error", message, args, fields)

    __call__ = info

    def _write(
        self, level: str, message: object, args: tuple[object, ...], fields: dict[str, Any]
    ) -> None:
        self._journal.log(level, str(message) % args if args else str(message), fields)


class Context:
    """Handed to a skill's `run`. Skillrail makes it; tests get one from `skillrail.testing`."""

    def __init__(
        self,
        *,
        run_id: str,
        attempt: int,
        idempotency_key: str,
        today: date,
        config: Mapping[str, Any],
        visible: Mapping[str, Any],
        settings: Settings,
        files: FileStore,
        journal: Journal,
        skill: str,
        inherited: Set[str] = frozenset(),
        is_repeatable: bool = False,
    ) -> None:
        self.run_id = run_id
        self.attempt = attempt
        #: The same for every attempt at this step with this input.
        self.idempotency_key = idempotency_key
        #: The day on which the run was submitted, whenever the step runs.
        self.today = today
        #: `skills.<name>.config` from the settings.
        self.config = copy.deepcopy(config)
        #: The keys of `config` that come from its workflows, and may be meant for other steps.
        self.inherited = inherited
        #: Hosts that the settings let a URL reach although they are private.
        self.allowed_hosts: Sequence[str] = settings.allowed_hosts
        self.log = Log(journal)
        self._skill = skill
        self._named_hosts = [value for value in leaves(config) if isinstance(value, str)]
        self._visible = visible
        self._settings = settings
        self._files = files
        self._journal = journal
        self._values: dict[str, Any] = {}
        self._checkpoints = Checkpoints(journal)
        self._degraded: str | None = None
        self._paths_read: set[str] = set()
        self._is_repeatable = is_repeatable
        self._thread = threading.get_ident()
        #: By rate limit, the checkpoints in which this attempt took a turn; None for outside any.
        self._turns: dict[str, list[str | None]] = {}

    def get(self, path: str, default: Any = None) -> Any:
        """A value by dotted path, from `$input`, `$steps`, `$last_output` or a name `set`."""
        self._paths_read.add(path)
        known = {**self._visible, **self._values}
        for found in (known.get(path, MISSING), dig(known, path), dig(known, f"${path}")):
            if found is not MISSING:
                return copy.deepcopy(found)  # later steps are built from the original
        return default

    def set(self, key: str, value: Any) -> None:
        """Names a value for later steps. They see it only if this attempt succeeds."""
        self._values[key] = json.loads(to_json(value))

    def config_as(self, model: type[M]) -> M:
        """`config`, checked. From now on the values of its `SecretStr` fields are masked."""
        from skillrail.sdk.config import read_config

        warn = self.log.warning
        config = read_config(model, self.config, self.inherited, self._skill, warn, describe)
        secrets = [v.get_secret_value() for v in leaves(config) if isinstance(v, SecretStr)]
        self._journal.mask(secrets)
        return config

    def redact(self, value: T, *, url: object = "") -> T:
        """A text or JSON value with secrets masked, and with them any tokens that `url` holds."""
        return self._journal.redact.including_url(str(url))(value)

    @lazy
    def http(self) -> "HttpClient":
        """An `httpx.Client` that sends the idempotency key and raises Skillrail's errors."""
        from skillrail.sdk.http import HttpClient
        from skillrail.sdk.http.writes import Writes

        return HttpClient(
            named_hosts=self._named_hosts,
            allowed_hosts=self.allowed_hosts,
            seconds_left=lambda: self._journal.deadline - time.monotonic(),
            writes=Writes(self.idempotency_key, self._checkpoints),
            redact=self.redact,
            transport=self._journal.http_transport,
        )

    def _is_in_doubt(self, error: BaseException) -> bool:
        """Whether the step may have applied, whatever `error` says.

        After a request, only the skill can know that it did not. An error of the SDK's cannot.
        """
        has_written = "http" in vars(self) and self.http.has_written
        return bool(self._checkpoints.open) or (is_from_sdk(error) and has_written)

    def progress(self, done: float, total: float | None = None, label: str | None = None) -> None:
        self._journal.progress(done, total, label)

    def checkpoint(self, name: str, fn: Callable[[], T]) -> T:
        """Calls `fn` once and remembers its result, as JSON, across attempts.

        Raise Skillrail's errors inside `fn`: after any other, what it did counts as unknown.
        In an `async` skill, await the checkpoint of an `async` function.
        """
        result: T = self._checkpoints.call(name, fn)
        return result

    @property
    def cancelled(self) -> bool:
        """True once the run is cancelled. The step then has two seconds to stop by itself."""
        return self._journal.cancelled()

    def degrade(self, reason: str) -> None:
        """Marks the result as second best, in `meta.degraded`."""
        self._degraded = reason
        self.log.warning(reason)

    @lazy
    def llm(self) -> "Llm | None":
        """The configured language model, if there is one."""
        if not self._settings.llm.base_url:
            return None
        from skillrail.sdk.llm.client import Llm

        return Llm(self._settings.llm, self.log.warning)

    def path(self, file: File | Mapping[str, Any]) -> Path:
        """A local path to read an input file from. It does not end in the file's name."""
        return self._files.local_path(File.model_validate(file))

    def read_text(self, file: File | Mapping[str, Any], encoding: str | None = None) -> str:
        """The text of an input file. An encoding that had to be guessed is logged."""
        from skillrail.sdk.text import read_text

        return read_text(self.path(file), File.model_validate(file).name, encoding, self.log)

    def read_table(
        self,
        file: File | Mapping[str, Any],
        columns: "Sequence[str] | Mapping[str, Wanted]" = (),
        *,
        keep_totals: bool = False,
        **options: Any,
    ) -> "Table":
        """The table in an input file that has these columns. `options` are `ReadOptions`."""
        from skillrail.sdk.tables import ReadOptions, Wanted, read_table

        if not isinstance(columns, Mapping):
            columns = {
                name: Wanted([name])
                for name in ([columns] if isinstance(columns, str) else columns)
            }
        how = ReadOptions.model_validate(options, extra="forbid")
        name = File.model_validate(file).name
        return read_table(self.path(file), name, columns, how, keep_totals=keep_totals)

    def save(self, name: str, content: str | bytes | Path) -> dict[str, Any]:
        """Stores a file, and returns the reference to put in the output."""
        stored = content.encode() if isinstance(content, str) else content
        file = self._journal.store(lambda: self._files.put(name, stored, self._journal.hold_file))
        return file.model_dump()

    def keep(self, name: str, content: bytes) -> None:
        """Keeps bytes beyond this run, for any of the project's skills, while they are in use."""
        self._journal.hold_kept(kept_id(self._own(name)), is_writer=True)
        self._journal.store(lambda: self._files.keep(self._own(name), content))

    def kept(self, name: str) -> bytes | None:
        for stored in dict.fromkeys([self._own(name), name]):
            if (content := self._files.kept(stored)) is not None:
                self._journal.hold_kept(kept_id(stored), is_writer=False)
                return content
        return None

    def model(self, name: str, files: Sequence[str] | None = None) -> Path:
        """The folder of a model: `name` itself, or a Hugging Face download shown as progress."""
        from skillrail.sdk.models import fetch_model

        return fetch_model(name, files, self.progress)

    def channel(self, name: str) -> Channel:
        """A chat channel from the settings."""
        channels = self._settings.channels
        if channel := channels.get(canonical_name(name)):
            self._named_hosts.append(channel.url.get_secret_value())
            return channel
        raise SkillError(
            f"No channel is named {name!r}. Known channels: {', '.join(channels) or 'none'}.",
            code="UNKNOWN_CHANNEL",
            suggestion="Name a known channel, or add this one under `channels` in the settings.",
        )

    def throttle(
        self, key: str, limit: int, seconds: float, *, nothing_applied: bool = False
    ) -> None:
        """Waits until fewer than `limit` calls with `key`, by any worker, fall in `seconds`.

        A long wait frees the slot and starts the skill over, if it is idempotent or keyed, or if
        `nothing_applied` says that nothing has beyond its finished checkpoints. Any other wait
        is in place, and does not count towards the step's time limit.
        """
        if limit < 1 or seconds <= 0:
            raise ValueError("throttle needs a limit of at least 1, and a time above 0")
        with self._journal.off_the_clock():
            while wait := self._journal.rate_limit(key, limit, seconds):
                if wait > MAX_THROTTLE_IN_PLACE_SECONDS and self._may_start_over(
                    key, nothing_applied
                ):
                    raise Throttled(wait, may_have_applied=not nothing_applied)
                time.sleep(wait)
        self._turns.setdefault(key, []).append(self._checkpoints.current)

    def _may_start_over(self, key: str, nothing_applied: bool) -> bool:
        checkpoints = self._checkpoints
        # An attempt that had to take the same turns again would never get any further.
        would_progress = checkpoints.finished.issuperset(self._turns.get(key, []))
        is_safe = self._is_repeatable or (
            nothing_applied and checkpoints.open <= {checkpoints.current}
        )
        return is_safe and would_progress and threading.get_ident() == self._thread

    def _own(self, name: str) -> str:
        """Projects share the store in the home folder. One that is named is shared on purpose."""
        return name if self._settings.storage_url else name + tag_of(self._settings.project)
