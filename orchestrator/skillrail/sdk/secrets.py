"""Keeps secrets out of errors, logs and views: those in the settings, and inputs named as one."""

import copy
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from pydantic import SecretStr

from skillrail.sdk.files import is_file

if TYPE_CHECKING:
    from skillrail.settings import Settings

T = TypeVar("T")

MASK = "***"
#: A shorter secret is masked only as a whole word, since it may be part of an ordinary one.
MIN_SECRET_CHARS = 6
#: A shorter one is masked only where it stands under its name.
MIN_WORD_CHARS = 4

# Both are matched against a name's words, in lower case with spaces between them.
_SECRET_INPUT = re.compile(
    r"(pass ?(word|wd|phrase|code)|\bpwd|secret|credential|authori[sz]ation|密码|密钥|口令"
    r"|(api|access|secret|private|signing|auth|license|encryption) ?key)s?( ?\d+| value)?$"
    r"|(?<!page )(?<!next )token$|(api|access|auth|bearer) tokens$|^pass$|(db|smtp|user) pass$"
)
# The settings hold few harmless keys and tokens, so there a hint is enough.
_SECRET_SETTING = re.compile(r"secret|passw|token|credential|\b(keys?|pass|auth|cookies?)$")


class Redactor:
    def __init__(self, settings: "Settings | None" = None) -> None:
        self._secrets = _in_order(_in_settings(settings) if settings else ())
        #: Those that are not from the settings.
        self.added: list[str] = []

    def including(self, *inputs: object) -> "Redactor":
        """One that also masks, wherever they turn up, the secrets among these inputs."""
        return self.plus(_by_name(list(inputs), _names_a_secret))

    def including_url(self, url: str) -> "Redactor":
        """One that also masks the parts of `url` that may be tokens. Error pages repeat them."""
        address = urlsplit(url)
        segments = (s for s in address.path.split("/") if not re.fullmatch("[a-z-]{0,15}", s))
        values = (value for _, value in parse_qsl(address.query))
        parts = [url, address.password or "", address.path, *segments, *values]
        return self.plus(unquote(part) for part in parts if len(part) >= MIN_SECRET_CHARS)

    def plus(self, secrets: Iterable[str]) -> "Redactor":
        if not (found := _in_order(secrets)):
            return self
        wider = copy.copy(self)
        wider._secrets = sorted({*self._secrets, *found}, key=len, reverse=True)  # noqa: SLF001
        wider.added = [*self.added, *found]
        return wider

    def __call__(self, value: T) -> T:
        """A copy of a JSON value with every secret masked."""
        masked: Any = value
        if isinstance(value, str):
            masked = mask_text(value, self._secrets)
        elif isinstance(value, dict):
            masked = {name: self.field(name, part) for name, part in value.items()}
        elif isinstance(value, list | tuple):
            masked = [self(part) for part in value]
        return masked  # type: ignore[no-any-return]

    def field(self, name: object, value: object) -> object:
        return MASK if _names_a_secret(name) and any(_texts(value)) else self(value)


def bearer(token: SecretStr | str | None) -> dict[str, str]:
    """The header that sends a token, for `headers=`. No token gives no header."""
    text = (token.get_secret_value() if isinstance(token, SecretStr) else token or "").strip()
    return {"Authorization": f"Bearer {text.removeprefix('Bearer ')}"} if text else {}


def masked(inputs: T) -> T:
    """Inputs as they may be shown."""
    return Redactor().including(inputs)(inputs)


def without_echoes(output: T, secrets: list[str]) -> T:
    """An output as it may be shown. A short secret counts only as a whole value, not as a word."""
    shown: Any = output
    if isinstance(output, str):
        long = (secret for secret in secrets if len(secret) >= MIN_SECRET_CHARS)
        shown = MASK if output in secrets else mask_text(output, long)
    elif secrets and isinstance(output, dict) and not is_file(output):
        shown = {name: without_echoes(part, secrets) for name, part in output.items()}
    elif secrets and isinstance(output, list):
        shown = [without_echoes(part, secrets) for part in output]
    return shown  # type: ignore[no-any-return]


def secrets_in(inputs: object) -> list[str]:
    """Each way in which the secrets among these inputs may be written, longest first."""
    return _in_order(_by_name(inputs, _names_a_secret))


def mask_text(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= MIN_SECRET_CHARS:
            text = text.replace(secret, MASK)
        elif secret in text:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", MASK, text)
    return text


@lru_cache(maxsize=4096)
def _names_a_secret(name: object) -> bool:
    return bool(_SECRET_INPUT.search(_words(name)))


def _hints_at_a_secret(name: object) -> bool:
    return _names_a_secret(name) or bool(_SECRET_SETTING.search(_words(name)))


def _words(name: object) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])", " ", str(name)[-100:]).lower().strip()


def _in_order(secrets: Iterable[str]) -> list[str]:
    found = {form for secret in secrets for form in _forms(secret) if len(form) >= MIN_WORD_CHARS}
    return sorted(found, key=len, reverse=True)


def _forms(secret: str) -> Iterator[str]:
    """As it is, and as JSON, a `repr` or a URL would write it. Prints are masked by the line."""
    yield from (secret, repr(secret)[1:-1], quote_plus(secret, errors="replace"))
    yield from (quote(secret, safe, errors="replace") for safe in ("", "/"))
    yield from (json.dumps(secret, ensure_ascii=escaped)[1:-1] for escaped in (True, False))
    yield from (line.strip() for line in secret.splitlines())
    yield from re.findall(r"^(?:bearer|basic|token|bot|api-?key) +(\S+)$", secret, re.I)


def _in_settings(settings: "Settings") -> Iterator[str]:
    plain = [settings.api_token, settings.llm.api_key, *settings.llm.headers.values()]
    plain += [named.token for named in settings.api_tokens.values()]
    for channel in settings.channels.values():
        plain += [channel.url, channel.secret]
        address = urlsplit(channel.url.get_secret_value())
        yield address.path if len(address.path) > 20 else ""  # Slack and Feishu keep it there
        yield from (v for _, v in parse_qsl(address.query) if len(v) >= MIN_SECRET_CHARS)
    yield from (secret.get_secret_value() for secret in plain if secret)
    sections = [
        settings.redis_url and settings.redis_url.get_secret_value(),
        settings.storage_url,
        settings.storage_options,
        settings.llm.model_dump(),
        *(skill.config for skill in settings.skills.values()),
    ]
    yield from _by_name(sections, _hints_at_a_secret)


def _by_name(value: object, is_secret: Callable[[object], bool]) -> Iterator[str]:
    if isinstance(value, dict):
        for name, part in value.items():
            is_count = isinstance(part, int) and not _names_a_secret(name)  # as `max_tokens` is
            if is_secret(name) and not is_count:
                yield from _texts(part)
            elif isinstance(part, dict | list | tuple | str):
                yield from _by_name(part, is_secret)
    elif isinstance(value, list | tuple):
        for part in value:
            if type(part) not in (int, float):
                yield from _by_name(part, is_secret)
    elif isinstance(value, str) and "://" in value[:30]:
        yield from _in_url(value, is_secret)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple) and not is_file(value):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield str(value)


def _in_url(url: str, is_secret: Callable[[object], bool]) -> Iterator[str]:
    for password in re.findall(r"://[^/@:]*:([^/]+)@", url):
        yield from (password, unquote(password))
    yield from (value for name, value in parse_qsl(url.partition("?")[2]) if is_secret(name))
