"""Posts a message to a chat channel, each part of it once."""

import hashlib
from functools import partial
from typing import Any

from pydantic import BaseModel, PositiveFloat

from skillrail import Context, File, SkillError
from skillrail.sdk.chat.plain_text import defuse, from_markdown, split
from skillrail.sdk.chat.services import Service

from .sender import Sender

_MOST_PARTS = 100
_MOST_CHARACTERS = 1_000_000
#: These fit in the room that a part leaves below its service's limit.
_HEADING_CHARACTERS = 50
_FILE_BYTES = range(6, 20 * 2**20)


class Config(BaseModel):
    http_timeout: PositiveFloat = 10


class Params(BaseModel):
    channel: str | list[str]
    text: str | None = None
    message: str | None = None
    markdown: str | None = None
    title: str | None = None
    attachment: File | None = None


def run(params: Params, ctx: Context) -> dict[str, Any]:
    names = [params.channel] if isinstance(params.channel, str) else params.channel
    file = params.attachment
    timeout = ctx.config_as(Config).http_timeout
    # Every channel is checked before any is posted to.
    senders = {name: Sender(name, timeout, ctx) for name in names}
    text = _text(params)
    parts = {name: _parts(text, sender.service) for name, sender in senders.items()}
    notes = {name: _why_not_attached(file, s.service) for name, s in senders.items() if file}
    for place, (name, sender) in enumerate(senders.items()):
        prefix = f"{name}:" if place else ""
        _post(sender, parts[name], None if notes.get(name) else file, prefix, ctx)
    return {
        "channel": ", ".join(senders),
        "parts": sum(map(len, parts.values())),
        "attached": bool(file) and not any(notes.values()),
        "note": " ".join(dict.fromkeys(filter(None, notes.values()))) or None,
    }


def _post(sender: Sender, parts: list[str], file: File | None, prefix: str, ctx: Context) -> None:
    """`prefix` keeps one channel's checkpoints and keys apart from another's."""
    heading = parts[0].partition("\n")[2].partition("\n")[0][:_HEADING_CHARACTERS]
    for number, part in enumerate(parts, 1):
        if ctx.cancelled:
            raise SkillError("The run was cancelled.", code="CANCELLED")
        key = hashlib.sha256(f"{ctx.idempotency_key}:{prefix}{number}".encode()).hexdigest()[:32]
        send = partial(sender.send_text, part, key, heading if number > 1 else None)
        ctx.checkpoint(f"{prefix}part-{number}", send)
        ctx.progress(number, len(parts))
    if file:
        # One checkpoint for both, since an upload expires before a run does.
        ctx.checkpoint(
            f"{prefix}file", lambda: sender.send_file(sender.upload(file.name, ctx.path(file)))
        )


def _text(params: Params) -> str:
    given = params.text or params.message or params.markdown or ""
    if len(given) > _MOST_CHARACTERS:
        raise _too_long(f"is over {_MOST_CHARACTERS:,} characters")
    text = (params.text or params.message or from_markdown(given)).strip()
    if not text:
        raise SkillError(
            "There is nothing to send.",
            code="INVALID_INPUT",
            suggestion="Give the message as `text`.",
        )
    title = (params.title or "").strip()
    return text if text.startswith(title) else f"{title}\n{text}"


def _parts(text: str, service: Service) -> list[str]:
    if not service.escape:
        text = defuse(text)
    if service.size(text) <= service.most_bytes:
        return [text]
    room = service.most_bytes - service.size(f"({_MOST_PARTS}/{_MOST_PARTS})\n")
    parts = split(text, room, service.size)
    if len(parts) > _MOST_PARTS:
        raise _too_long(
            f"needs {len(parts)} parts on {service.name}, and {_MOST_PARTS} is the most"
        )
    return [f"({n}/{len(parts)})\n{part}" for n, part in enumerate(parts, 1)]


def _why_not_attached(file: File, service: Service) -> str | None:
    if not service.carries_files:
        return f"{service.name} takes no files, so the text went without {file.name}."
    if file.size not in _FILE_BYTES:
        return f"{service.name} takes 5 bytes to 20 MB, so the text went without {file.name}."
    return None


def _too_long(why: str) -> SkillError:
    return SkillError(
        f"The message {why}.",
        code="MESSAGE_TOO_LONG",
        suggestion="Send a summary, and the rest as a file or by mail.",
    )
