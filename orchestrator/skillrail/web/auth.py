"""Who is calling: the holder of a token, or of a cookie that was given for one."""

import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from skillrail.client.client import Client
from skillrail.sdk.errors import Refusal
from skillrail.settings import Settings

COOKIE = "skillrail_sign_in"
SIGN_IN_SECONDS = 7 * 86_400


@dataclass(frozen=True)
class Caller:
    token: bytes = field(repr=False)
    #: Has the token's permissions.
    client: Client

    def cookie(self, now: float) -> str:
        """Signed with the token, which it does not reveal, so a new token ends every sign-in."""
        return self._signed(f"{int(now) + SIGN_IN_SECONDS}-{secrets.token_hex(8)}")

    def was_given(self, cookie: str, now: float) -> bool:
        claim = cookie.partition(".")[0]
        is_genuine = hmac.compare_digest(cookie.encode(), self._signed(claim).encode())
        return is_genuine and int(claim.partition("-")[0]) > now

    def _signed(self, claim: str) -> str:
        return f"{claim}.{hmac.new(self.token, claim.encode(), hashlib.sha256).hexdigest()}"


class Callers:
    def __init__(self, settings: Settings) -> None:
        #: Has the settings' own permissions, which anyone gets while no token is set.
        self.own = Client(settings, surface="http")
        grants = [(settings.api_token, self.own)] if settings.api_token else []
        grants += [
            (entry.token, Client(settings, surface="http", token=name))
            for name, entry in settings.api_tokens.items()
        ]
        self._callers = [Caller(t.get_secret_value().strip().encode(), c) for t, c in grants]
        tokens = {caller.token for caller in self._callers}
        if b"" in tokens or len(tokens) < len(self._callers):
            raise Refusal(
                "An API token is empty, or is the same as another.",
                code="INVALID_SETTINGS",
                suggestion="Give each its own, such as the output of `openssl rand -hex 24`.",
            )
        self.need_a_token = bool(tokens)

    def with_token(self, token: bytes) -> Caller | None:
        return next((c for c in self._callers if hmac.compare_digest(c.token, token.strip())), None)

    def with_cookie(self, cookie: str) -> Caller | None:
        """Asks Redis, so it may block, or raise `Unavailable`."""
        caller = next((c for c in self._callers if c.was_given(cookie, time.time())), None)
        return None if not caller or self.own.admin.is_signed_out(cookie) else caller

    def sign_out(self, cookie: str) -> None:
        if self.with_cookie(cookie):
            self.own.admin.sign_out(cookie, SIGN_IN_SECONDS)


def unauthorized() -> Refusal:
    return Refusal(
        "The token is missing or wrong.",
        code="UNAUTHORIZED",
        suggestion="Send it as `Authorization: Bearer TOKEN`, or sign in to the console.",
    )


async def _client_of(request: Request) -> Client:
    client: Client = request.state.client
    return client


#: The client with the caller's permissions, as the gate found it.
CallersClient = Annotated[Client, Depends(_client_of)]
