"""Gets the access token with which an account logs in to its mail server."""

import httpx

from skillrail import SkillError, TransientError

from .account import OAuth

_MICROSOFT_SCOPE = "https://outlook.office365.com/.default"


def access_token(oauth: OAuth, timeout: float) -> str:
    form = oauth.model_dump(exclude={"token_url"}, exclude_none=True)
    form["grant_type"] = "refresh_token" if oauth.refresh_token else "client_credentials"
    if not oauth.refresh_token:
        form.setdefault("scope", _MICROSOFT_SCOPE)
    try:
        reply = httpx.post(oauth.token_url, data=form, timeout=timeout)
    except httpx.HTTPError as error:
        raise _unavailable(type(error).__name__) from None
    if reply.is_server_error or reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise _unavailable(f"HTTP {reply.status_code}")
    try:
        answer = dict(reply.json())
    except (TypeError, ValueError):
        answer = {}
    if token := answer.get("access_token"):
        return str(token)
    why = answer.get("error_description") or answer.get("error") or f"HTTP {reply.status_code}"
    raise SkillError(
        f"The sign-in service gave no token: {' '.join(str(why).split())[:300]}",
        code="LOGIN_FAILED",
        suggestion="Check `oauth` in the config of email_sender. A client secret can expire.",
    )


def _unavailable(cause: str) -> TransientError:
    return TransientError(
        f"The sign-in service did not answer ({cause}), and nothing was sent.",
        code="SMTP_UNREACHABLE",
        suggestion="Check `oauth.token_url` and the network, then retry the run.",
        applied=False,
    )
