"""The mail account in the settings, and the token with which it logs in."""

import re
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator, model_validator

from skillrail import Context, SkillError, TransientError
from skillrail.sdk.http import json_object

from .addresses import read_mailbox

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
# smtplib can log in with nothing else.
_ASCII = r"^[ -~]*$"


_MICROSOFT_SCOPE = "https://outlook.office365.com/.default"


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


def access_token(oauth: OAuth, timeout: float, ctx: Context) -> str:
    form = oauth.model_dump(exclude={"token_url"}, exclude_none=True)
    form["grant_type"] = "refresh_token" if oauth.refresh_token else "client_credentials"
    if not oauth.refresh_token:
        form.setdefault("scope", _MICROSOFT_SCOPE)
    # A refusal says why in its body. 408, 425 and 429 ask for another try.
    refusals = set(range(300, 452)) - {408, 425, 429}
    http = ctx.http.with_options(service="the sign-in service", expect=refusals, read_only=True)
    try:
        reply = http.post(oauth.token_url, data=form, timeout=timeout)
    except TransientError as error:
        error.code = "SMTP_UNREACHABLE"
        error.suggestion = "Check `oauth.token_url` and the network, then retry the run."
        raise
    answer = json_object(reply)
    if token := answer.get("access_token"):
        return str(token)
    why = answer.get("error_description") or answer.get("error") or f"HTTP {reply.status_code}"
    raise SkillError(
        f"The sign-in service gave no token: {' '.join(str(why).split())[:300]}",
        code="LOGIN_FAILED",
        suggestion="Check `oauth` in the config of email_sender. A client secret can expire.",
    )
