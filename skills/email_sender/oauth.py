"""Gets the access token with which an account logs in to its mail server."""

from skillrail import Context, SkillError, TransientError
from skillrail.sdk.http import json_object

from .account import OAuth

_MICROSOFT_SCOPE = "https://outlook.office365.com/.default"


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
