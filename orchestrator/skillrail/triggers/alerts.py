"""Tells `alerts_channel` of each dead letter and each waiting approval."""

from typing import TYPE_CHECKING

from skillrail.client.client import Client
from skillrail.client.dead_letters import EXPLANATIONS
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail.store.messages import Alert

#: Posting is a step like any other, so an alert is neither lost nor repeated.
ALERT_SKILL = "send_chat_message"


def _in_words(alert: "Alert") -> str:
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
    if not (channel := client.settings.alerts_channel):
        return
    for alert in client.admin.alerts():
        inputs = {"channel": channel, "text": _in_words(alert)}
        key = f"alert {alert.run} {alert.step} {alert.revision}"
        try:
            client.admin.submit_alert(ALERT_SKILL, inputs, key, alert.run)
        except Refusal as refusal:
            if refusal.code not in ("KEY_REUSED", "ALREADY_SUBMITTED"):  # by another worker
                raise
        client.admin.alerts(sent=alert)
