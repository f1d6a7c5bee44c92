"""The SMTP conversation, step by step, so that a failure says whether the mail may have gone."""

import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from ipaddress import ip_address

from skillrail import SkillError, TransientError

from .account import Account
from .addresses import read_mailbox
from .mail import Mail

Reply = tuple[int, bytes | str]

_QUIT_SECONDS = 5
_CHUNK_BYTES = 2**16
_ADVICE = {
    "TLS_FAILED": "Check host, port and security. For a private authority, set SSL_CERT_FILE.",
    "LOGIN_FAILED": "Check username and password. Many providers need an app password, and "
    "Microsoft 365 needs `oauth`.",
    "SENDER_REFUSED": "Check that the account is logged in and may send as `sender`.",
    "RECIPIENTS_REFUSED": "Check the addresses, and that the account may send to them.",
    "MAIL_REFUSED": "Mend what the server's reply names, then retry the run.",
}


def send(mail: Mail, account: Account, token: str | None) -> dict[str, str]:
    """Returns the server's reply for each recipient that it refused."""
    content = re.sub(rb"(?m)^\.", b"..", mail.as_bytes()).removesuffix(b"\r\n") + b"\r\n"
    with _nothing_sent(account):
        server = _connect(account)
    with closing(server):
        with _nothing_sent(account):
            _secure(server, account)
            _log_in(server, account, token)
            refused = _address(server, mail, len(content))
            _expect(server.docmd("DATA"), "the mail", "MAIL_REFUSED", wanted=3)
            for start in range(0, len(content), _CHUNK_BYTES):  # each has the time limit anew
                server.send(content[start : start + _CHUNK_BYTES])
        _commit(server)
        _quit(server)
    return refused


def _connect(account: Account) -> smtplib.SMTP:
    if account.security != "tls":
        return smtplib.SMTP(account.host, account.port, timeout=account.smtp_timeout)
    tls = ssl.create_default_context()
    return smtplib.SMTP_SSL(account.host, account.port, timeout=account.smtp_timeout, context=tls)


def _secure(server: smtplib.SMTP, account: Account) -> None:
    server.ehlo_or_helo_if_needed()
    if account.security == "starttls":
        if not server.has_extn("starttls"):
            raise _permanent("The mail server does not offer STARTTLS.", "TLS_FAILED")
        server.starttls(context=ssl.create_default_context())
        server.ehlo_or_helo_if_needed()


def _log_in(server: smtplib.SMTP, account: Account, token: str | None) -> None:
    if not (account.username or account.password or account.oauth):
        return
    if account.security == "none" and not _is_on_this_machine(server):
        raise SkillError(
            f"With `security: none`, the password would go to {account.host} in the clear.",
            code="INSECURE_LOGIN",
            suggestion="Set `security` to starttls or tls, or leave out `username` and `password`.",
        )
    try:
        user = account.username or read_mailbox(account.sender)[1]
        if token:
            # A challenge carries the server's error, and takes an empty answer.
            proof = f"user={user}\1auth=Bearer {token}\1\1"
            server.auth("XOAUTH2", lambda challenge=None: proof if challenge is None else "")
        else:
            server.login(user, account.password)
    except smtplib.SMTPResponseException as error:
        raise _refusal((error.smtp_code, error.smtp_error), "the login", "LOGIN_FAILED") from None
    except smtplib.SMTPServerDisconnected as error:
        if isinstance(error.__context__, TimeoutError):
            raise
        # QQ Mail's answer to a wrong password. More tries would get the account locked.
        raise _permanent("The mail server hung up on the login.", "LOGIN_FAILED") from None
    except smtplib.SMTPException as error:  # it offers no way to log in that we know
        raise _permanent(f"Could not log in: {error}", "LOGIN_FAILED") from None


def _is_on_this_machine(server: smtplib.SMTP) -> bool:
    return bool(server.sock and ip_address(server.sock.getpeername()[0]).is_loopback)


def _address(server: smtplib.SMTP, mail: Mail, size: int) -> dict[str, str]:
    options = [f"SIZE={size}"] if server.has_extn("size") else []
    reply = server.mail(mail.sender, options)
    if reply[0] == 552:
        raise _refusal(reply, f"a mail of {size / 2**20:.1f} MB", "MAIL_TOO_LARGE")
    _expect(reply, f"the sender {mail.sender}", "SENDER_REFUSED")
    replies = {address: server.rcpt(address) for address in mail.recipients}
    refused = {address: reply for address, reply in replies.items() if reply[0] // 100 != 2}
    if refused == replies:
        mildest = min(refused.values())  # one 4xx makes another try worth while
        raise _refusal(mildest, ", ".join(refused), "RECIPIENTS_REFUSED")
    return {address: _quoted(reply) for address, reply in refused.items()}


def _commit(server: smtplib.SMTP) -> None:
    """The final dot hands the mail over. Only a clear refusal after it rules out delivery."""
    try:
        reply = server.docmd(".")
    except OSError:
        reply = (0, b"")
    if reply[0] // 100 not in (2, 4, 5):
        raise TransientError(
            "The whole mail was sent, but the server did not confirm it.",
            code="DELIVERY_UNKNOWN",
            suggestion="If it arrived, resolve the step; if not, force a retry.",
        )
    _expect(reply, "the mail", "MAIL_REFUSED")


def _quit(server: smtplib.SMTP) -> None:
    with suppress(OSError):  # the mail has gone, whatever happens now
        if server.sock:
            server.sock.settimeout(min(_QUIT_SECONDS, server.timeout))
        server.quit()


@contextmanager
def _nothing_sent(account: Account) -> Iterator[None]:
    place = f"{account.host}:{account.port}"
    try:
        yield
    except smtplib.SMTPResponseException as error:
        reply = (error.smtp_code, error.smtp_error)
        raise _refusal(reply, "the connection", "MAIL_REFUSED") from None
    except OSError as error:  # smtplib's own errors are among these
        if isinstance(error, ssl.SSLError) and error.errno == ssl.SSL_ERROR_SSL:
            raise _permanent(f"TLS with {place} failed: {error}", "TLS_FAILED") from None
        raise TransientError(
            f"The connection to {place} failed, and nothing was sent: {error}",
            code="SMTP_UNREACHABLE",
            suggestion="Check host, port and security, then retry the run.",
            applied=False,
        ) from None


def _expect(reply: Reply, what: str, code: str, wanted: int = 2) -> None:
    if reply[0] // 100 != wanted:
        raise _refusal(reply, what, code)


def _refusal(reply: Reply, what: str, code: str) -> SkillError | TransientError:
    message = f"The mail server refused {what}: {_quoted(reply)}"
    if reply[0] >= 500:
        return _permanent(message, code)
    return TransientError(message, code="SMTP_BUSY", applied=False)


def _permanent(message: str, code: str) -> SkillError:
    return SkillError(message, code=code, suggestion=_ADVICE.get(code, _ADVICE["MAIL_REFUSED"]))


def _quoted(reply: Reply) -> str:
    status, text = reply
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"{status} {' '.join(words.split())[:300]}"
