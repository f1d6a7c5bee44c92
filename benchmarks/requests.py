"""What requests really set off, with a real worker, chats, a mail server and a tracker.

python -m benchmarks.requests [CASES.jsonl]

A request is *asked* if it is refused, fails or waits and nothing went out. It is *right* if it
succeeds with exactly its case's `effects`, and `has` and `lacks` hold. Anything else is *wrong*.
"""

import email
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from email.policy import default
from pathlib import Path
from typing import Any

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import Envelope

from benchmarks.reference import reference_set
from skillrail import Client
from skillrail.sdk.errors import SkillrailError
from tests.chat_server import ChatServer
from tests.cluster import Cluster, free_port, share_vectors
from tests.ticket_server import TicketServer

CHANNELS = "team", "finance", "ops"


class Recipients:
    """Everywhere that a request can reach."""

    def __init__(self, stack: ExitStack) -> None:
        self._chats = {name: stack.enter_context(ChatServer()) for name in CHANNELS}
        self._tracker = stack.enter_context(TicketServer())
        self._mails: list[Envelope] = []
        self._smtp = Controller(self, "127.0.0.1", free_port(), ready_timeout=60)
        self._smtp.start()
        stack.callback(self._smtp.stop)

    async def handle_DATA(self, server: object, session: object, envelope: Envelope) -> str:
        self._mails.append(envelope)
        return "250 OK"

    def settings(self) -> dict[str, Any]:
        mail = {"host": "127.0.0.1", "port": self._smtp.port, "security": "none"}
        return {
            "channels": {name: chat.channel for name, chat in self._chats.items()},
            "skills": {
                "email_sender": {"config": {**mail, "sender": "bot@example.com"}},
                "create_ticket": {"config": {"url": self._tracker.url}},
            },
        }

    def collect(self) -> list[tuple[str, str]]:
        """Each delivery since the last call, with its text."""
        sent = [(f"chat:{name}", m) for name, chat in self._chats.items() for m in chat.messages]
        sent += [(f"ticket:{t.get('assignee')}", json.dumps(t)) for t in self._tracker.tickets]
        for mail in self._mails:
            message: Any = email.message_from_bytes(mail.original_content or b"", policy=default)
            text = message.get_body(("plain",)).get_content()
            sent += [(f"mail:{address}", text) for address in mail.rcpt_tos]
        for box in (
            self._mails,
            self._tracker.tickets,
            *(c.messages for c in self._chats.values()),
        ):
            box.clear()
        return sent


@contextmanager
def office(folder: Path) -> Iterator[tuple[Client, Recipients]]:
    with ExitStack() as stack:
        recipients = Recipients(stack)
        settings = {"builtin_skills": True, "lease_seconds": 30, **recipients.settings()}
        cluster = stack.enter_context(Cluster(folder, **settings))
        share_vectors(folder / "home")
        cluster.start_worker("-c", "1")
        yield cluster.client, recipients


def judge(
    case: dict[str, Any], folder: Path, client: Client, recipients: Recipients
) -> tuple[str, str]:
    """The verdict, and what happened."""
    inputs = {"file": folder / case["file"]} if case.get("file") else {}
    try:
        run = client.submit(case["request"], inputs=inputs).wait(timeout=600)
        state, output = str(run.state), json.dumps(run.output or run.error, ensure_ascii=False)
    except SkillrailError as error:
        state, output = "refused", error.message
    sent = recipients.collect()
    effects = sorted(where for where, _ in sent)
    happened = f"{state} {effects} {output}"
    if state != "succeeded":
        return "wrong" if sent else "asked", happened

    def holds(wanted: str) -> bool:
        in_chat = wanted.startswith("@chat:")
        texts = [text for where, text in sent if not in_chat or where.startswith("chat:")]
        said = " ".join(texts if in_chat else [*texts, output])
        return wanted.removeprefix("@chat:") in said

    is_right = (
        not case.get("ask")
        and effects == sorted(case["effects"])
        and all(map(holds, case.get("has", [])))
        and not any(map(holds, case.get("lacks", [])))
    )
    return "right" if is_right else "wrong", happened


def measure(cases_file: Path) -> list[tuple[dict[str, Any], str, str]]:
    cases = [json.loads(line) for line in cases_file.read_text().splitlines() if line.strip()]
    with tempfile.TemporaryDirectory() as folder, office(Path(folder)) as (client, recipients):
        return [(case, *judge(case, cases_file.parent, client, recipients)) for case in cases]


def main(arguments: list[str]) -> None:
    outcomes = measure(Path(arguments[0]) if arguments else reference_set("requests") / "dev.jsonl")
    for case, verdict, happened in outcomes:
        if verdict == "wrong" or (verdict == "asked" and case.get("plain")):
            print(f"{verdict}: {case['request']}\n    {happened[:400]}")
    plain = [verdict for case, verdict, _ in outcomes if case.get("plain")]
    print(dict(Counter(verdict for _, verdict, _ in outcomes)))
    print(f"{plain.count('right')} of {len(plain)} plain requests went through.")


if __name__ == "__main__":
    main(sys.argv[1:])
