"""Keeps other sites that are open in the user's browser from driving the server."""

from starlette.datastructures import Headers

from skillrail.local.ports import is_loopback
from skillrail.sdk.errors import Refusal


def check_host(headers: Headers) -> None:
    """A site can point its own name at 127.0.0.1, but cannot hide that name."""
    host = headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name):
        raise Refusal(
            "This server listens on loopback, and answers only to localhost or its address.",
            code="FOREIGN_HOST",
            suggestion="Use http://localhost or http://127.0.0.1; have a proxy send that as Host.",
        )


def check_direct(headers: Headers) -> None:
    """Behind a proxy, a server that is open to this machine is open to the network."""
    if any(name in headers for name in ("forwarded", "x-forwarded-for", "x-real-ip", "via")):
        raise Refusal(
            "The request came through a proxy, and this server has no token.",
            code="FOREIGN_HOST",
            suggestion="Set SKILLRAIL_API_TOKEN, and restart the server.",
        )


def check_origin(method: str, headers: Headers) -> None:
    """Another site may link to a page, and no more. Scripts send none of these headers."""
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site == "same-origin":  # the browser's word, which holds behind a proxy too
        return
    if origin is not None:
        is_allowed = origin.partition("://")[2].lower() == headers.get("host", "").lower()
    else:
        is_link = method == "GET" and headers.get("sec-fetch-mode") == "navigate"
        is_allowed = site in (None, "none") or is_link
    if not is_allowed:
        raise Refusal(
            "The request comes from a page of another site.",
            code="FOREIGN_ORIGIN",
            suggestion="Use the console, or call the API from a program.",
        )
