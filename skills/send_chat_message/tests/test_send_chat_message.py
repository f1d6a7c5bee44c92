import logging
import re
import traceback
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillrail import Context, SkillError, TransientError
from skillrail.sdk.chat.plain_text import split
from skillrail.testing import Sandbox
from tests.chat_server import SECRET, TOKEN, ChatServer, HangUp, Reply, Stall

SKILL = Path(__file__).parents[1]
KINDS = ["dingtalk", "feishu", "wecom", "slack", "webhook"]


@pytest.fixture(autouse=True)
def turns(monkeypatch):
    """Records each turn asked of the rate limiter, and grants it at once."""
    asked = []
    monkeypatch.setattr(Context, "throttle", lambda _, *turn, **how: asked.append(turn))
    return asked


@pytest.fixture
def connect():
    """Starts a server, and gives it with a function that makes one attempt at sending to it."""
    with ExitStack() as stack:

        def start(kind, *faults, **changes):
            chat = stack.enter_context(ChatServer(kind))
            chat.script(*faults)
            config = {"http_timeout": 1} if any(isinstance(f, Stall) for f in faults) else {}
            sandbox = Sandbox(SKILL, config=config, channels={"team": chat.channel | changes})
            return chat, lambda **inputs: sandbox.run({"channel": "team", **inputs})

        yield start


def failure(expected, send, *args, **inputs):
    with pytest.raises(expected) as raised:
        send(*args, **inputs)
    return raised.value


def lines(count):
    return "\n".join(f'{n}. 周五之前 "确认" 订单' for n in range(count))


def joined(parts):
    return "\n".join(re.sub(r"^\(\d+/\d+\)\n", "", part) for part in parts)


@pytest.mark.parametrize("kind", KINDS)
def test_a_signed_message_arrives(connect, kind):
    chat, send = connect(kind)
    assert send(text="Ask ana@example.com 好吗", title="Move")["parts"] == 1
    assert chat.messages == ["Move\nAsk ana@example.com 好吗"]


@pytest.mark.parametrize("kind", KINDS[:4])
def test_a_long_message_is_split_between_lines_within_the_rate(connect, kind, turns):
    chat, send = connect(kind)
    assert send(text=lines(1500))["parts"] == len(chat.messages) > 1
    assert joined(chat.messages) == lines(1500)
    rates = {"feishu": [100, 5], "slack": [1]}.get(kind, [20])
    assert [limit for _, limit, _ in turns] == rates * len(chat.messages)
    assert TOKEN not in str(turns)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab 好👋\n。"), st.integers(4, 30))
def test_splitting_loses_nothing(text, limit):
    parts = split(text, limit, lambda piece: len(piece.encode()))
    assert all(len(part.encode()) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


@pytest.mark.parametrize("kind", KINDS)
def test_text_cannot_mention_or_mark_up(connect, kind):
    chat, send = connect(kind)
    send(
        text='<!channel> <@U1> <at user_id="all"></at> <font>x</font> @all 请@所有人 [a](http://b)'
    )
    if kind == "slack":
        assert chat.messages[0].startswith("&lt;!channel&gt; &lt;@U1&gt;")
        assert chat.requests[0].json["mrkdwn"] is False
    else:
        assert not re.search(r"[<@]|\]\(", chat.messages[0])


def test_markdown_goes_as_plain_text(connect):
    chat, send = connect("webhook")
    send(
        title="Week 11",
        markdown="# Week 11\n\n- **Done**: a\\_b\n- [Plan](http://p.example)\n\n|A|B|\n|-|-|\n|1|2|",
    )
    assert chat.messages == ["Week 11\n• Done: a_b\n• Plan (http://p.example)\n\nA | B\n1 | 2"]


@pytest.mark.parametrize(
    ("kind", "refusal"),
    [
        ("dingtalk", Reply({"errcode": 410100, "errmsg": "send too fast"})),
        ("feishu", Reply({"code": 11232, "msg": "limited"})),
        ("feishu", Reply({"code": 9499, "msg": "too many request"})),
        ("wecom", Reply({"errcode": -1, "errmsg": "system busy"})),
        ("slack", Reply("rate_limited", 429, {"Retry-After": 7})),
    ],
)
def test_a_retry_sends_only_the_parts_left(connect, kind, refusal):
    chat, send = connect(kind, None, refusal)
    with pytest.raises(TransientError) as raised:
        send(text=lines(1500))
    assert raised.value.applied is False
    assert raised.value.retry_after == refusal.headers.get("Retry-After")
    assert send(text=lines(1500))["parts"] == len(chat.requests) - 1
    assert joined(chat.messages) == lines(1500)


def test_a_second_throttling_waits_out_the_block(connect):
    _, send = connect("dingtalk", *[Reply({"errcode": 130101, "errmsg": "fast"})] * 2)
    waits = [failure(TransientError, send, text="Hi").retry_after for _ in range(2)]
    assert waits == [None, 600]


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize(
    "fault", [Stall(), HangUp(), *(Reply("error", s) for s in (408, 500, 503))]
)
def test_an_unknown_outcome_is_not_sent_again(connect, kind, fault):
    chat, send = connect(kind, fault)
    with pytest.raises(TransientError) as raised:
        send(text="Hi")
    assert (raised.value.applied, len(chat.requests)) == (None, 1)


def test_several_channels_each_get_the_message_once():
    with ChatServer("slack") as team, ChatServer("wecom") as ops:
        ops.script(Reply(status=429))
        sandbox = Sandbox(SKILL, channels={"team": team.channel, "ops": ops.channel})
        misspelt = failure(SkillError, sandbox.run, {"channel": ["team", "opps"], "text": "Hi"})
        assert (misspelt.code, team.messages) == ("UNKNOWN_CHANNEL", [])
        failure(TransientError, sandbox.run, both := {"channel": ["team", "ops"], "text": "Hi"})
        assert sandbox.run(both)["parts"] == 2
    assert team.messages == ops.messages == ["Hi"]


@pytest.mark.parametrize("kind", KINDS[:3])
def test_a_robots_refusal_is_seen_on_a_channel_with_no_kind(kind):
    with ChatServer(kind, secret=None) as chat:
        sandbox = Sandbox(SKILL, channels={"team": {"url": chat.url}})
        error = failure(SkillError, sandbox.run, {"channel": "team", "text": "Hi"})
    assert (error.code, chat.messages) == ("CHANNEL_REFUSED", [])
    assert "`kind`" in error.suggestion


@pytest.mark.parametrize(
    ("kind", "body"), [("slack", {"ok": True}), ("webhook", {"code": 200, "msg": "queued"})]
)
def test_other_ways_to_say_yes(connect, kind, body):
    _, send = connect(kind, Reply(body))
    assert send(text="Hi")["parts"] == 1
    _, send = connect(kind, Reply({"ok": False, "error": "workflow_not_published"}))
    assert failure(SkillError, send, text="Hi").code == "CHANNEL_REFUSED"


@pytest.mark.parametrize("kind", KINDS[:2])
def test_every_part_gets_past_a_robot_that_demands_a_keyword(connect, kind):
    chat, send = connect(kind)
    chat.keyword = "纪要"
    assert send(text=lines(1500), title="会议纪要" * 20)["parts"] == len(chat.messages) > 1
    assert all(f"\n{line}" in "".join(chat.messages) for line in lines(1500).splitlines())


def test_a_channels_keyword_is_added_where_it_is_missing(connect):
    chat, send = connect("feishu")
    chat.keyword = "Bot"
    assert "`keyword`" in failure(SkillError, send, text="Hi").suggestion
    chat, send = connect("feishu", keyword="Bot")
    chat.keyword = "Bot"
    send(text="Hi")
    assert chat.messages == ["Bot\nHi"]


def test_a_link_keeps_its_at_sign(connect):
    chat, send = connect("wecom")
    send(text="See https://blog.example/@ana/post，@all")
    assert chat.messages == ["See https://blog.example/@ana/post，＠all"]


def test_a_page_in_place_of_a_reply_is_no_success(connect):
    _, send = connect("wecom", Reply("<html>Sign in</html>"))
    assert failure(TransientError, send, text="Hi").applied is None


def test_dingtalk_is_sent_again_under_the_same_key(connect):
    chat, send = connect("dingtalk", HangUp())
    send(text=lines(1000))
    first, again, second = (request.json["msgUuid"] for request in chat.requests)
    assert first == again != second
    assert joined(chat.messages) == lines(1000)


def test_a_refused_resend_leaves_the_outcome_unknown(connect):
    _, send = connect("dingtalk", HangUp(), *[Reply({"errcode": 410100, "errmsg": "fast"})] * 2)
    assert failure(TransientError, send, text="Hi").applied is None


def test_a_webhook_gets_the_same_key_on_each_attempt(connect):
    chat, send = connect("webhook", Reply(status=429))
    assert failure(TransientError, send, text="Hi").applied is False
    send(text="Hi")
    first, second = (request.headers["Idempotency-Key"] for request in chat.requests)
    assert first and first == second


@pytest.mark.parametrize("kind", ["dingtalk", "feishu", "webhook"])
def test_a_wrong_secret_is_refused(connect, kind):
    chat, send = connect(kind, secret="another")
    assert failure(SkillError, send, text="Hi").code == "CHANNEL_REFUSED"
    assert chat.messages == []


@pytest.mark.parametrize(
    "fault", [Reply(f"No /robot/send?access_token={TOKEN} for {SECRET}", 404), HangUp()]
)
def test_the_address_and_secret_stay_out_of_errors_and_logs(connect, caplog, fault):
    caplog.set_level(logging.DEBUG)
    _, send = connect("dingtalk", fault, fault, fault)
    error = failure((SkillError, TransientError), send, text="Hi")
    shown = "".join(traceback.format_exception(error)) + caplog.text
    assert "DingTalk" in shown and TOKEN not in shown and SECRET not in shown


def test_a_server_that_is_down_got_nothing():
    with ChatServer() as chat:
        sandbox = Sandbox(SKILL, channels={"team": chat.channel})
    error = failure(TransientError, sandbox.run, {"channel": "team", "text": "Hi"})
    assert (error.code, error.applied) == ("CHANNEL_UNREACHABLE", False)


def test_only_wecom_carries_a_file(connect, tmp_path):
    file = tmp_path / "纪要.docx"
    file.write_bytes(b"the minutes")
    chat, send = connect("wecom", None, HangUp())
    assert failure(TransientError, send, text="Hi", attachment=file).applied is False
    assert send(text="Hi", attachment=file)["attached"] is True
    assert (chat.messages, chat.files) == (["Hi"], [("纪要.docx", b"the minutes")])

    chat, send = connect("slack")
    output = send(text="Hi", attachment=file)
    assert (output["attached"], chat.messages) == (False, ["Hi"])
    assert "纪要.docx" in output["note"]


@pytest.mark.parametrize(
    ("changes", "inputs", "code"),
    [
        ({}, {"text": " \n"}, "INVALID_INPUT"),
        ({}, {"text": "Hi", "channel": "other"}, "UNKNOWN_CHANNEL"),
        ({}, {"text": "x" * 300_000}, "MESSAGE_TOO_LONG"),
        ({"url": TOKEN}, {"text": "Hi"}, "INVALID_CHANNEL"),
    ],
)
def test_refused_before_anything_is_sent(connect, changes, inputs, code):
    chat, send = connect("wecom", **changes)
    assert failure(SkillError, send, **inputs).code == code
    assert chat.requests == []
