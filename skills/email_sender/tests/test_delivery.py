"""Each way that an SMTP conversation can end, and whether the mail may have gone."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from skillrail import SkillError, TransientError
from skillrail.testing import Sandbox, run_skill

SKILL = Path(__file__).parents[1]
ANA, BEN = "ana@example.com", "ben@example.com"
NOTE = {"to": ANA, "subject": "Hello", "body": "It works."}

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


def failure(kind, mailbox, inputs=NOTE, **config):
    with pytest.raises(kind) as raised:
        run_skill(SKILL, inputs, config=mailbox.config | config)
    return raised.value


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
def test_each_kind_of_security_delivers(start_mailbox, security):
    mailbox = start_mailbox(security)
    output = run_skill(SKILL, NOTE, config=mailbox.config)
    assert output["accepted"] == mailbox.envelopes[0].rcpt_tos == [ANA]
    assert output["message_id"] == mailbox.only_mail()["Message-ID"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("certificate", [{"trusted": False}, {"certified": "other.test"}])
def test_certificates_are_checked(start_mailbox, security, certificate):
    mailbox = start_mailbox(security, **certificate)
    assert failure(SkillError, mailbox).code == "TLS_FAILED"
    assert mailbox.envelopes == []


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_it_never_falls_back_to_plain_text(start_mailbox, security):
    assert failure(SkillError, start_mailbox("none"), security=security).code == "TLS_FAILED"


def test_a_closed_port_did_not_apply(mailbox):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        error = failure(TransientError, mailbox, port=closed.getsockname()[1])
    assert (error.code, error.applied) == ("SMTP_UNREACHABLE", False)


def test_a_wrong_password_is_named_and_not_shown(mailbox):
    error = failure(SkillError, mailbox, password="wrong-word")
    assert error.code == "LOGIN_FAILED"
    assert "wrong-word" not in error.message


def test_a_server_that_offers_no_login(start_mailbox):
    assert failure(SkillError, start_mailbox("none"), password="word").code == "LOGIN_FAILED"


@pytest.mark.parametrize(
    ("stage", "code"),
    [
        ("GREETING", "MAIL_REFUSED"),
        ("MAIL", "SENDER_REFUSED"),
        (ANA, "RECIPIENTS_REFUSED"),
        ("DATA", "MAIL_REFUSED"),
        ("END", "MAIL_REFUSED"),
    ],
)
def test_a_5xx_is_final(mailbox, stage, code):
    mailbox.cues[stage] = "550 Not here"
    error = failure(SkillError, mailbox)
    assert (error.code, mailbox.envelopes) == (code, [])
    assert "550 Not here" in error.message


@pytest.mark.parametrize("stage", ["GREETING", "AUTH", "MAIL", ANA, "DATA", "END"])
def test_a_4xx_did_not_apply(mailbox, stage):
    mailbox.cues[stage] = "451 Later"
    error = failure(TransientError, mailbox)
    assert (error.code, error.applied, mailbox.envelopes) == ("SMTP_BUSY", False, [])


@pytest.mark.parametrize("stage", ["GREETING", "MAIL", ANA, "DATA", "BODY"])
def test_a_drop_before_the_final_dot_did_not_apply(mailbox, stage):
    mailbox.cues[stage] = "drop"
    body = "x" * (2**24 if stage == "BODY" else 1)  # more than the sockets can buffer
    error = failure(TransientError, mailbox, {**NOTE, "body": body})
    assert (error.code, error.applied, mailbox.envelopes) == ("SMTP_UNREACHABLE", False, [])


def test_silence_before_the_body_did_not_apply(mailbox):
    mailbox.cues["DATA"] = "stall"
    assert failure(TransientError, mailbox, smtp_timeout=1).applied is False


@pytest.mark.parametrize("cue", ["drop", "stall", "nonsense"])
def test_no_clear_reply_to_the_final_dot_is_unknown(mailbox, cue):
    mailbox.cues["END"] = cue
    error = failure(TransientError, mailbox, smtp_timeout=3)
    assert (error.code, error.applied, len(mailbox.envelopes)) == ("DELIVERY_UNKNOWN", None, 1)


def test_the_others_get_a_mail_that_one_refuses(mailbox):
    mailbox.cues[BEN] = "550 No such user"
    step = Sandbox(SKILL, config=mailbox.config)
    output = step.run({**NOTE, "cc": BEN})
    assert output["accepted"] == mailbox.envelopes[0].rcpt_tos == [ANA]
    assert output["refused"] == {BEN: "550 No such user"}
    assert step.degraded


@pytest.mark.parametrize("cue", ["drop", "stall", "500 What?"])
def test_a_failed_quit_is_still_a_success(mailbox, cue):
    mailbox.cues["QUIT"] = cue
    assert run_skill(SKILL, NOTE, config=mailbox.config | {"smtp_timeout": 3})["accepted"] == [ANA]
    assert len(mailbox.envelopes) == 1


def test_the_size_limit_of_the_server_is_named(start_mailbox):
    assert failure(SkillError, start_mailbox(data_size_limit=100)).code == "MAIL_TOO_LARGE"


def test_a_password_goes_in_the_clear_to_this_machine_only(start_mailbox, monkeypatch):
    mailbox = start_mailbox("none", auth_require_tls=False)
    login = {"username": "bot@example.com", "password": "s3cret-word"}
    assert run_skill(SKILL, NOTE, config=mailbox.config | login)["accepted"] == [ANA]
    monkeypatch.setattr(socket.socket, "getpeername", lambda _: ("192.0.2.1", 25))
    assert failure(SkillError, mailbox, **login).code == "INSECURE_LOGIN"
    assert len(mailbox.envelopes) == 1


def test_a_workflow_s_config_may_hold_keys_for_its_other_steps(mailbox, tmp_path):
    steps = "main_workflow: [{use: email_sender}]"
    (tmp_path / "SKILL.md").write_text(f"---\nname: mailing\ndescription: Mails.\n{steps}\n---\n")
    config = mailbox.config | {"source": "/data/sales.csv"}
    assert run_skill(tmp_path, NOTE, config=config)["accepted"] == [ANA]
    assert failure(SkillError, mailbox, source="its own typo").code == "INVALID_CONFIG"


def test_a_hang_up_on_the_login_is_a_wrong_password_and_silence_is_not(mailbox):
    mailbox.cues["LOGIN"] = "drop"
    assert failure(SkillError, mailbox).code == "LOGIN_FAILED"
    mailbox.cues["LOGIN"] = "stall"
    assert failure(TransientError, mailbox, smtp_timeout=1).applied is False


class SignIn(BaseHTTPRequestHandler):
    """A token endpoint, as RFC 6749 describes it."""

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        is_whole = ("refresh_token" if form["grant_type"] == "refresh_token" else "scope") in form
        token = {"right": "access-t0ken", "another's": "other"}.get(form["client_secret"])
        self.send_response(200 if token and is_whole else 401)
        self.end_headers()
        answer = {"access_token": token} if token and is_whole else {"error": "invalid_client"}
        self.wfile.write(json.dumps(answer).encode())


@pytest.fixture
def oauth():
    with HTTPServer(("127.0.0.1", 0), SignIn) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/token"
        yield lambda **more: {
            "password": None,
            "oauth": {"token_url": url, "client_id": "a", **more},
        }
        server.shutdown()


@pytest.mark.parametrize("grant", [{}, {"refresh_token": "kept"}])
def test_a_login_by_oauth_delivers(mailbox, oauth, grant):
    config = mailbox.config | oauth(client_secret="right", **grant)
    assert run_skill(SKILL, NOTE, config=config)["accepted"] == [ANA]


@pytest.mark.parametrize(("secret", "cause"), [("wrong", "invalid_client"), ("another's", "535")])
def test_a_refused_oauth_login_says_who_refused(mailbox, oauth, secret, cause):
    error = failure(SkillError, mailbox, **oauth(client_secret=secret))
    assert (error.code, mailbox.envelopes) == ("LOGIN_FAILED", [])
    assert cause in error.message
