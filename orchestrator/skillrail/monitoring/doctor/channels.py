"""Whether each channel could be posted to. No message is sent, and no address is shown."""

from collections.abc import Iterator

import httpx

from skillrail.local.ports import is_loopback
from skillrail.monitoring.doctor.finding import Finding
from skillrail.settings import Channel, Settings, canonical_name

CONNECT_SECONDS = 5

_KIND_OF_HOST = {
    "oapi.dingtalk.com": "dingtalk",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "qyapi.weixin.qq.com": "wecom",
    "hooks.slack.com": "slack",
}
_TOKEN_PARAMETER = {"dingtalk": "access_token", "wecom": "key"}
_COPY_AGAIN = "Copy the robot's whole webhook address into the channel's `url`."


def check(settings: Settings) -> Iterator[Finding]:
    for name, channel in settings.channels.items():
        faults = list(faults_as_written(name, channel))
        yield from faults
        if not any(fault.status == "error" for fault in faults):
            yield _reach(name, channel)
    named = {"alerts_channel": settings.alerts_channel} | {
        f"The schedule {name}": schedule.inputs.get("channel")
        for name, schedule in settings.schedules.items()
    }
    for user, wanted in named.items():
        if wanted and canonical_name(str(wanted)) not in settings.channels:
            yield Finding(
                "error",
                f"{user} names the channel {wanted!r}, which does not exist.",
                "Add it under `channels` in the settings, or correct the name.",
            )
    if not settings.channels:
        yield Finding("ok", "No channel is set.")


def faults_as_written(name: str, channel: Channel) -> Iterator[Finding]:
    url, kind = _address(channel), channel.kind
    if url.scheme not in ("http", "https") or not url.host:
        yield Finding("error", f"The url of {name} is not an http or https address.", _COPY_AGAIN)
        return
    if service := _KIND_OF_HOST.get(url.host):
        parameter = _TOKEN_PARAMETER.get(service)
        token = url.params.get(parameter, "") if parameter else url.path.rpartition("/")[2]
        if service != kind:
            yield Finding(
                "error",
                f"{name} has the kind {kind}, but the url of a {service} robot.",
                f"Set its `kind` to {service}.",
            )
        elif not token.strip("."):
            yield Finding("error", f"The url of {name} lacks the robot's token.", _COPY_AGAIN)
    if url.scheme == "http" and not is_loopback(url.host):
        yield Finding("warning", f"{name} is posted to unencrypted.", "Use its https address.")
    secret = channel.secret.get_secret_value().strip() if channel.secret else ""
    if secret and kind in ("wecom", "slack"):
        yield Finding("warning", f"{name} has a secret, which {kind} never uses.", "Remove it.")
    elif secret and service == "dingtalk" and not secret.startswith("SEC"):
        yield Finding(
            "warning",
            f"The secret of {name} does not start with SEC, as DingTalk's do.",
            "Copy the signing secret from the robot's security settings.",
        )


def _reach(name: str, channel: Channel) -> Finding:
    """Asks the host for its front page, without the path and query that hold the token."""
    url = _address(channel)
    try:
        httpx.head(
            httpx.URL(scheme=url.scheme, host=url.host, port=url.port), timeout=CONNECT_SECONDS
        )
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        cause = str(error).replace(url.host, "***") or type(error).__name__
        return Finding(
            "error",
            f"The host of {name} cannot be reached: {cause}",
            "Check the channel's `url`, and this machine's network and proxy.",
        )
    except httpx.HTTPError:
        pass  # it took the connection, and need not have a front page
    return Finding("ok", f"The host of {name} can be reached. Only a message would try its token.")


def _address(channel: Channel) -> httpx.URL:
    try:
        return httpx.URL(channel.url.get_secret_value().strip())
    except httpx.InvalidURL:
        return httpx.URL()
