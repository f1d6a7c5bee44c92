"""A real SMTP server on loopback, with TLS and a login, that misbehaves on cue."""

import asyncio
import base64
import email
import email.policy
import socket
import ssl
from contextlib import ExitStack

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import MISSING, SMTP, AuthResult

USERNAME, PASSWORD, TOKEN = "bot@example.com", "s3cret-word", "access-t0ken"


class Mailbox:
    def __init__(self):
        self.config = {}
        self.envelopes = []
        #: By stage or recipient: a reply line, "drop" or "stall". "END" follows the final dot.
        self.cues = {}

    def only_mail(self):
        [envelope] = self.envelopes
        return email.message_from_bytes(envelope.content, policy=email.policy.default)

    async def cue(self, server, stage):
        cue = self.cues.get(stage)
        if cue == "drop":
            server.transport.abort()
        if cue in ("drop", "stall"):
            await asyncio.Event().wait()  # cancelled when the connection ends
        return cue

    def authenticate(self, server, session, envelope, mechanism, given):
        is_right = (given.login, given.password) == (USERNAME.encode(), PASSWORD.encode())
        cue = self.cues.get("AUTH")
        return AuthResult(success=is_right and not cue, handled=False, message=cue)

    async def auth_XOAUTH2(self, server, arguments):
        proof = base64.b64decode(arguments[1]).decode()
        if proof == f"user={USERNAME}\1auth=Bearer {TOKEN}\1\1":
            return AuthResult(success=True)
        await server.challenge_auth('{"status": "401"}')
        return AuthResult(success=False, handled=False)

    async def handle_AUTH(self, server, session, envelope, arguments):
        if self.cues.get("LOGIN"):
            await self.cue(server, "LOGIN")
        return MISSING

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.config["security"] != "none" and not session.authenticated:
            return "530 Log in first"
        envelope.mail_from = address
        return await self.cue(server, "MAIL") or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not (cue := await self.cue(server, address)):
            envelope.rcpt_tos.append(address)
        return cue or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if not self.cues.get("END", "").startswith(("4", "5")):
            self.envelopes.append(envelope)
        return await self.cue(server, "END") or "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        return await self.cue(server, "QUIT") or "221 Bye"


class Conversation(SMTP):
    async def smtp_DATA(self, arg):
        if cue := await self.event_handler.cue(self, "DATA"):
            await self.push(cue)
        else:
            await super().smtp_DATA(arg)

    async def push(self, status):
        if str(status).startswith(f"220 {self.hostname}"):
            status = await self.event_handler.cue(self, "GREETING") or status
        await super().push(status)
        if str(status).startswith("354"):
            await self.event_handler.cue(self, "BODY")


class Server(Controller):
    def factory(self):
        return Conversation(self.handler, **self.SMTP_kwargs)


@pytest.fixture
def start_mailbox(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def start(security="starttls", certified="127.0.0.1", trusted=True, **options):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        (authority if trusted else trustme.CA()).issue_cert(certified).configure_cert(tls)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        mailbox = Mailbox()
        mailbox.config = {"host": "127.0.0.1", "port": port, "security": security}
        if security == "none":
            mailbox.config["sender"] = USERNAME
        else:
            mailbox.config |= {"username": USERNAME, "password": PASSWORD}
        options |= {
            "starttls": {"tls_context": tls, "require_starttls": True},
            "tls": {"ssl_context": tls, "auth_require_tls": False},
            "none": {},
        }[security]
        server = Server(
            mailbox,
            "127.0.0.1",
            port,
            ready_timeout=60,
            authenticator=mailbox.authenticate,
            server_hostname="mail.test",
            **options,
        )
        server.start()
        servers.callback(server.stop)
        return mailbox

    with ExitStack() as servers:
        yield start


@pytest.fixture
def mailbox(start_mailbox):
    return start_mailbox()
