"""Sends one mail over SMTP."""

from typing import Any

from pydantic import BaseModel

from skillrail import Context, File, SkillError
from skillrail.sdk.files import files_in

from .account import Account, access_token
from .addresses import read_addresses, read_mailbox
from .mail import Mail
from .smtp import send

MAX_MB = 50
MAX_RECIPIENTS = 500


class Params(BaseModel):
    to: str | list[str]
    cc: str | list[str] = []
    bcc: str | list[str] = []
    subject: str = ""
    body: str = ""
    attachments: File | list[File] = []
    attach_files: bool | None = None
    file: File | None = None
    markdown: str = ""
    text: str = ""
    title: str = ""


def run(params: Params, ctx: Context) -> dict[str, Any]:
    account = ctx.config_as(Account)
    mail = _compose(params, account.sender, ctx)
    token = access_token(account.oauth, account.smtp_timeout, ctx) if account.oauth else None
    refused = send(mail, account, token)
    accepted = [address for address in mail.recipients if address not in refused]
    attached = [name for name, _ in mail.attachments]
    lines = [f"Sent to {', '.join(accepted)}", *(f"Attached {name}" for name in attached)]
    if refusals := [f"Not sent to {address}: {reply}" for address, reply in refused.items()]:
        ctx.degrade("; ".join(refusals))
    return {
        "message_id": mail.message_id,
        "accepted": accepted,
        "refused": refused,
        "attached": attached,
        "text": "\n".join(lines + refusals),
    }


def _compose(params: Params, sender: str, ctx: Context) -> Mail:
    sender_name, sender = read_mailbox(sender)
    body = params.body or params.markdown or params.text
    files = _attachments(params, ctx)
    first_line = body.strip().partition("\n")[0].lstrip("# ")
    mail = Mail(
        # The same on a forced retry, so that a mailbox may drop the repeat.
        message_id=f"<{ctx.idempotency_key[:32]}@{sender.rpartition('@')[2]}>",
        sender_name=sender_name,
        sender=sender,
        to=read_addresses(params.to),
        cc=read_addresses(params.cc),
        bcc=read_addresses(params.bcc),
        subject=params.subject or params.title or first_line or ", ".join(f.name for f in files),
        body=body,
        is_markdown=bool(params.markdown and not params.body),
        attachments=[(file.name, ctx.path(file)) for file in files],
    )
    _check(mail)
    return mail


def _attachments(params: Params, ctx: Context) -> list[File]:
    given = params.attachments
    files = [given] if isinstance(given, File) else list(given)
    earlier = ctx.get("$last_output")
    if earlier is None:  # later in a chain, `file` is the recording or the raw data: not ours
        files += [params.file] if params.file else []
    elif params.attach_files:
        files += files_in(earlier)
    elif params.attach_files is None:  # the body can stand for a text, but not for a workbook
        files += [f for f in files_in(earlier) if f.name.endswith(".xlsx") and f != params.file]
    if params.attach_files and not files:
        raise SkillError(
            "attach_files is set, but the step before made no file.",
            code="NOTHING_TO_ATTACH",
            suggestion="Leave attach_files out, or ask that step for a file.",
        )
    return list(dict.fromkeys(files))


def _check(mail: Mail) -> None:
    if not mail.to or len(mail.recipients) > MAX_RECIPIENTS:
        raise SkillError(
            f"A mail needs an address in `to`, and takes at most {MAX_RECIPIENTS} recipients.",
            code="INVALID_ADDRESS",
            suggestion="Name a recipient, or use a mailing list for many.",
        )
    if not (mail.subject.strip() or mail.body.strip() or mail.attachments):
        raise SkillError(
            "The mail has no subject, body or attachment.",
            code="EMPTY_MAIL",
            suggestion="Give it the input `body`, `subject` or `file`.",
        )
    size = len(mail.body.encode()) + sum(path.stat().st_size for _, path in mail.attachments)
    if size > MAX_MB * 2**20:
        raise SkillError(
            f"The mail holds {size / 2**20:.1f} MB, and the limit is {MAX_MB} MB.",
            code="MAIL_TOO_LARGE",
            suggestion="Send a link to the large files instead.",
        )
