"""What one of the doctor's checks found."""

from dataclasses import dataclass
from typing import Literal

from skillrail.client.hints import shown
from skillrail.sdk.errors import SkillrailError

#: An error loses or fails runs as things stand; a warning might, or only costs time.
Status = Literal["ok", "warning", "error"]


@dataclass(frozen=True)
class Finding:
    status: Status
    message: str
    #: How to mend it.
    suggestion: str | None = None

    @classmethod
    def of(cls, error: SkillrailError, status: Status = "error", about: str = "") -> "Finding":
        return cls(status, about + error.message, shown(error, "terminal")["suggestion"])
