"""The mail account in the settings."""

import re
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator, model_validator

from skillrail import SkillError

from .addresses import read_mailbox

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
# smtplib can log in with nothing else.
_ASCII = r"^[ -~]*$"


class OAuth(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    token_url: str
    client_id: str
    client_secret: str | None = Field(None, repr=False)
    #: Without one, the application signs in as itself.
    refresh_token: str | None = Field(None, repr=False)
    scope: str | None = None

    @field_validator("token_url")
    @classmethod
    def _keeps_secrets(cls, url: str) -> str:
        if not re.match(r"https://|http://(?:localhost|127\.0\.0\.1)(?::\d+)?/", url):
            raise ValueError("it must be an https address")
        return url


class Account(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    host: str = Field(examples=["smtp.example.com"])
    port: int = Field(587, gt=0, lt=2**16)
    security: Literal["starttls", "tls", "none"] = Field(
        examples=["starttls"], description="port 587; or tls, port 465"
    )
    username: str = Field("", pattern=_ASCII, examples=["you@example.com"])
    password: str = Field("", pattern=_ASCII, repr=False, examples=["YOUR_PASSWORD"])
    oauth: OAuth | None = None
    sender: str = Field(examples=["Your Name <you@example.com>"])
    smtp_timeout: float = Field(60, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The port and the security follow each other, and the sender the username."""
        default = "tls" if str(given.get("port")) == "465" else "starttls"
        security = str(given.get("security", default)).lower()
        sender = {"sender": given["username"]} if "@" in str(given.get("username")) else {}
        return {"port": _PORTS.get(security, 587), **sender, **given, "security": security}

    @field_validator("host")
    @classmethod
    def _is_bare(cls, host: str) -> str:
        if not host or "/" in host or host.count(":") == 1:
            raise ValueError("give the name alone, with the port in `port`")
        return host.encode("idna").decode()

    @field_validator("sender")
    @classmethod
    def _is_mailbox(cls, sender: str) -> str:
        try:
            read_mailbox(sender)
        except SkillError as error:
            raise ValueError(error.message) from None
        return sender
