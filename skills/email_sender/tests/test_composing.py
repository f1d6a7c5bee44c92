from pathlib import Path

import pytest
import yaml

from email_sender.account import Account
from email_sender.addresses import read_addresses
from email_sender.main import MAX_MB
from skillrail import SkillError
from skillrail.testing import Sandbox, run_skill

SKILL = Path(__file__).parents[1]
ANA, BEN = "ana@example.com", "ben@example.com"
HEADERS = {"Content-Type", "MIME-Version", "Content-Transfer-Encoding", "Message-ID", "Date"}

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


def send(mailbox, **inputs):
    run_skill(SKILL, {"to": ANA, **inputs}, config=mailbox.config)
    return mailbox.only_mail()


def attachments(mail):
    return {part.get_filename(): part.get_payload(decode=True) for part in mail.iter_attachments()}


def test_a_mail_in_chinese_with_attachments_arrives_whole(mailbox, tmp_path):
    files = {
        "第三季度 销售报表（终稿）" * 3 + ".xlsx": bytes(range(256)),
        'a "b".eml': b"A: b\n\n.\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    mailbox.config["sender"] = "周报机器人 <bot@example.com>"
    subject, body = "第三季度销售周报 Q3 " * 8 + "完", "你好\n.\n" + "长" * 2000
    paths = [tmp_path / name for name in files]
    mail = send(mailbox, cc=[BEN, ANA], subject=subject, body=body, attachments=paths)
    assert (mail["Subject"], mail["From"]) == (subject, mailbox.config["sender"])
    assert (mail["To"], mail["Cc"]) == (ANA, f"{BEN}, {ANA}")
    assert mailbox.envelopes[0].rcpt_tos == [ANA, BEN]
    assert mail.get_body().get_content() == body
    assert attachments(mail) == files


@pytest.mark.parametrize(
    "subject",
    ["Hi\r\nBcc: ben@example.com", "Hi\u2028Bcc: b", "=?utf-8?q?Hi=0ABcc:_ben@example.com?="],
)
def test_a_subject_adds_no_header(mailbox, subject):
    mail = send(mailbox, subject=subject, body="Hello")
    assert set(mail.keys()) == HEADERS | {"From", "To", "Subject"}
    assert mail["Subject"] == " ".join(subject.split())


def test_a_blind_copy_is_delivered_and_not_shown(mailbox):
    assert BEN not in send(mailbox, bcc=BEN, body="Hello").as_string()
    assert mailbox.envelopes[0].rcpt_tos == [ANA, BEN]


def test_a_file_name_adds_no_header(mailbox, tmp_path):
    (file := tmp_path / "a\r\nBcc: b.txt").write_text("x")
    [part] = send(mailbox, attachments=file).iter_attachments()
    assert (part["Bcc"], part.get_filename()) == (None, "a  Bcc: b.txt")


@pytest.mark.parametrize(
    "typed",
    [
        [ANA, BEN],
        f"{ANA}, {BEN},",
        f"{ANA} {BEN} {ANA}",
        f"{ANA}；{BEN}。",
        f"{ANA}、ben＠EXAMPLE.com",
        f"mailto:{ANA}\r\n<{BEN}>",
        f'"Lee, Ana" <{ANA}>, 本 <{BEN}>',
        f"Lee, Ana <{ANA}>; Ben J. Doe <{BEN}>",
        f"{ANA} <{ANA}>, {BEN}",
    ],
)
def test_addresses_as_people_type_them(typed):
    assert read_addresses(typed) == [ANA, BEN]


@pytest.mark.parametrize(
    "typed",
    [
        f"{ANA}\r\nBcc: {BEN}",
        f"{ANA}>\r\nRCPT TO:<{BEN}",
        f"carl, Ana <{ANA}>",
        f"{ANA}{BEN}",
        "ana@",
        "ana@example..com",
        "王@example.com",
    ],
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(SkillError, match="not an email address"):
        read_addresses(typed)


def test_a_report_is_formatted_and_its_html_stays_text(mailbox):
    markdown = "# Week 11\n\n|a|b|\n|-|-|\n|<script>|![x](http://a.test/x)|"
    mail = send(mailbox, markdown=markdown, text="unused")
    html = mail.get_body(["html"]).get_content()
    assert (mail["Subject"], mail.get_body(["plain"]).get_content()) == ("Week 11", markdown)
    assert "<td>&lt;script&gt;</td>" in html
    assert "<img" not in html


def test_the_file_of_a_lone_step_is_attached(mailbox, tmp_path):
    (file := tmp_path / "a.txt").write_text("x")
    mail = send(mailbox, file=file)
    assert (mail["Subject"], attachments(mail)) == ("a.txt", {"a.txt": b"x"})


@pytest.mark.parametrize(
    ("asked", "attached"),
    [
        ({"attach_files": False}, []),
        ({}, ["a.xlsx"]),
        ({"attach_files": True}, ["a.md", "a.xlsx"]),
    ],
)
def test_after_a_report_its_workbook_is_attached_or_what_was_asked(
    mailbox, tmp_path, asked, attached
):
    for name, steps in [("report", []), ("chain", [{"use": "report"}, {"use": "email_sender"}])]:
        (tmp_path / name).mkdir()
        manifest = yaml.dump({"name": name, "description": name, "main_workflow": steps})
        (tmp_path / name / "SKILL.md").write_text(f"---\n{manifest}---\n")
    (tmp_path / "report/main.py").write_text(
        "def run(params, ctx):\n"
        "    return {'text': 'Done', 'files': [ctx.save(n, n) for n in ('a.md', 'a.xlsx')]}"
    )
    (raw := tmp_path / "salaries.xlsx").write_text("private")
    step = Sandbox(tmp_path / "chain", skills={"email_sender": {"config": mailbox.config}})
    step.run({"to": ANA, "file": raw, **asked})
    assert mailbox.only_mail().get_body().get_content() == "Done"
    assert list(attachments(mailbox.only_mail())) == attached


@pytest.mark.parametrize(
    ("inputs", "code"),
    [
        ({}, "EMPTY_MAIL"),
        ({"body": "Hi", "to": []}, "INVALID_ADDRESS"),
        ({"body": "Hi", "cc": [f"{n}@example.com" for n in range(500)]}, "INVALID_ADDRESS"),
        ({"body": "Hi", "attach_files": True}, "NOTHING_TO_ATTACH"),
    ],
)
def test_bad_input_sends_nothing(mailbox, inputs, code):
    with pytest.raises(SkillError) as raised:
        send(mailbox, **inputs)
    assert (raised.value.code, mailbox.envelopes) == (code, [])


def test_size_is_capped(mailbox, tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(MAX_MB * 2**20 + 1)
    with pytest.raises(SkillError, match=f"the limit is {MAX_MB} MB"):
        send(mailbox, attachments=tmp_path / "big")


def test_with_no_config_it_says_what_to_write():
    with pytest.raises(SkillError) as raised:
        run_skill(SKILL, {"to": ANA, "body": "Hi"})
    written = yaml.safe_load(raised.value.suggestion.partition("\n")[2])
    assert raised.value.code == "NOT_CONFIGURED"
    assert Account.model_validate(written["skills"]["email_sender"]["config"]).port == 587


@pytest.mark.parametrize(
    ("given", "port", "security"),
    [({}, 587, "starttls"), ({"port": "465"}, 465, "tls"), ({"security": "TLS"}, 465, "tls")],
)
def test_port_and_security_follow_each_other(given, port, security):
    account = Account.model_validate(
        {"host": "mail.test", "username": ANA, "password": 123456, **given}
    )
    assert (account.port, account.security, account.sender) == (port, security, ANA)


@pytest.mark.parametrize("wrong", [{"host": "mail.test:25"}, {"sender": "me"}, {"password": "密"}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(SkillError, match=f"not valid: {next(iter(wrong))}"):
        run_skill(SKILL, {"to": ANA}, config={"host": "mail.test", "sender": ANA, **wrong})
