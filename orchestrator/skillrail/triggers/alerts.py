"""Tells `alerts_channel` of each dead letter and each waiting approval."""

from pydantic import BaseModel

from skillrail.client.client import Client
from skillrail.runs.dead_letters import EXPLANATIONS
from skillrail.runs.submit import Key
from skillrail.sdk.errors import Refusal

#: Posting is a step like any other, so an alert is neither lost nor repeated.
ALERT_SKILL = "send_chat_message"


class Notice(BaseModel):
    run: str
    step: str
    revision: int
    #: Why it is a dead letter; None for an approval.
    reason: str | None = None

    def in_words(self) -> str:
        """Nothing of the run's content: the channel's readers may not be the run's."""
        if self.reason:
            return (
                f"Skillrail: run {self.run} is a dead letter at step {self.step} ({self.reason}). "
                f"{EXPLANATIONS[self.reason]}\nSee: skillrail dlq list {self.run}"
            )
        return (
            f"Skillrail: run {self.run} is waiting for approval of step {self.step}.\n"
            f"See: skillrail status {self.run}"
        )


def send_alerts(client: Client) -> None:
    if not (channel := client._settings.alerts_channel):
        return
    for written in client._store.call("notices", told=[]):
        notice = Notice.model_validate_json(written)
        inputs = {"channel": channel, "text": notice.in_words()}
        key = Key(f"alert {notice.run} {notice.step} {notice.revision}")
        try:
            client._submit(None, [ALERT_SKILL], inputs, key, is_alert=True)
        except Refusal as refusal:
            if refusal.code != "KEY_REUSED":  # else another worker has told another channel
                raise
        client._store.call("notices", told=[written])
