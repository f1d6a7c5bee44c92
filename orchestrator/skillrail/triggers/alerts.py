"""Tells `alerts_channel` of each dead letter and each waiting approval."""

from skillrail.client.client import Client
from skillrail.runs.dead_letters import EXPLANATIONS
from skillrail.runs.submit import Key
from skillrail.sdk.errors import Refusal
from skillrail.store.messages import Alert

#: Posting is a step like any other, so an alert is neither lost nor repeated.
ALERT_SKILL = "send_chat_message"


def _in_words(alert: Alert) -> str:
    """Nothing of the run's content: the channel's readers may not be the run's."""
    if alert.reason:
        return (
            f"Skillrail: run {alert.run} is a dead letter at step {alert.step} ({alert.reason}). "
            f"{EXPLANATIONS[alert.reason]}\nSee: skillrail dlq list {alert.run}"
        )
    return (
        f"Skillrail: run {alert.run} is waiting for approval of step {alert.step}.\n"
        f"See: skillrail status {alert.run}"
    )


def send_alerts(client: Client) -> None:
    if not (channel := client._settings.alerts_channel):
        return
    for alert in client._store.alerts():
        inputs = {"channel": channel, "text": _in_words(alert)}
        key = Key(f"alert {alert.run} {alert.step} {alert.revision}")
        try:
            client._submit(None, [ALERT_SKILL], inputs, key, is_alert=True)
        except Refusal as refusal:
            if refusal.code != "KEY_REUSED":  # else another worker has told another channel
                raise
        client._store.alerts(sent=alert)
