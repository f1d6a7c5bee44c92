"""Tells a recording from a transcript."""

import re
from pathlib import Path
from typing import Any

from skillrail import Context, DataError
from skillrail.sdk.file_kinds import Kind, kind_of
from skillrail.sdk.packages import missing_extra

_RECORDING_NAME = re.compile(
    r"(?i)\.(3gp|aac|aiff?|amr|avi|caf|flac|flv|m4[av]|mk[av]|mov|mp[34g]|og[agv]|opus|wav|webm|wm[av])$"
)
_SPEAKER_OR_TIME = re.compile(rb": |\d:\d\d|\xef\xbc\x9a")
# So that a playlist cannot make FFmpeg open other files or addresses.
_NO_PROTOCOLS = {"protocol_whitelist": "none"}


def run(params: dict[str, Any], ctx: Context) -> dict[str, bool]:
    path, name = ctx.path(params["file"]), params["file"]["name"]
    kind = kind_of(path, name)
    if kind is Kind.DOCX:
        return {"is_recording": False}
    if kind is Kind.BINARY and _has_sound(path, name):
        return {"is_recording": True}
    if _RECORDING_NAME.search(name) and not (kind is Kind.TEXT and _has_turns(path)):
        raise DataError(
            f"{name} is damaged: it is named as a recording, but holds no audio that can be read.",
            code="DAMAGED_FILE",
            suggestion="Check that it plays, then export or copy it again.",
        )
    if kind is Kind.TEXT:
        return {"is_recording": False}
    raise DataError(
        f"{name} is {kind.value}, not a recording or a transcript that can be read.",
        code="UNSUPPORTED_FILE",
        suggestion="Give audio, video, or a transcript as text, VTT, SRT, docx, JSON or CSV.",
    )


def _has_sound(path: Path, name: str) -> bool:
    if missing_extra("speech"):
        return True  # the next step then says what to install, or finds a worker that has it
    import av

    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options=_NO_PROTOCOLS, metadata_errors="ignore") as media,
        ):
            if media.streams.video and media.duration and not media.streams.audio:
                raise DataError(
                    f"{name} is a video with no sound track.",
                    code="NO_SPEECH",
                    suggestion="Give the meeting's audio, or its transcript.",
                )
            return bool(media.streams.audio)
    except (av.FFmpegError, OSError):
        return False


def _has_turns(path: Path) -> bool:
    """Whether text under a recording's name is a transcript, not what a failed download left."""
    with path.open("rb") as file:
        return len(_SPEAKER_OR_TIME.findall(file.read(8192).replace(b"\0", b""))) > 1
