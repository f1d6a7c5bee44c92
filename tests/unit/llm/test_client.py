import traceback

import pytest
from pydantic import BaseModel

from skillrail import DataError, SkillError, TransientError
from skillrail.sdk.llm import server
from skillrail.sdk.llm.client import Llm
from tests.scripted_llm import SILENCE, Reply, ScriptedLlm, completion, refusal

KEY = "sk-very-secret"
GOOD = {"total": 3}


class Sum(BaseModel):
    total: int


@pytest.fixture
def logged():
    return []


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(server, "time", type("Clock", (), {"sleep": slept.append}))
    return slept


@pytest.fixture
def connect(logged, waits):
    def make(scripted, **settings):
        settings = scripted.settings(**{"api_key": KEY, **settings})
        return Llm(settings, lambda message, **fields: logged.append((message, fields)))

    return make


def test_a_request_carries_the_schema_twice_and_a_low_temperature(connect):
    with ScriptedLlm(GOOD) as scripted:
        assert connect(scripted).json("Add.", "1 + 2", Sum) == Sum(total=3)
    [request] = scripted.requests
    assert request["temperature"] == 0.1
    assert request["response_format"]["json_schema"]["schema"] == Sum.model_json_schema()
    assert '"total"' in request["messages"][0]["content"]
    assert "JSON" in request["messages"][0]["content"]
    assert request["max_tokens"] < 4096
    assert scripted.headers[0]["Authorization"] == f"Bearer {KEY}"


def test_a_key_meant_for_openai_goes_to_no_other_server(connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ScriptedLlm("Hello") as scripted:
        assert connect(scripted, api_key=None).text("Greet.", "Hi") == "Hello"
    assert KEY not in str(scripted.headers[0])


@pytest.mark.parametrize(
    "reply",
    [
        'Sure!\n```json\n{"total": 3}\n```\nAnything else?',
        "{'total': 3,}",
        'As in [1], the answer is {"total": 3}',
        '<think>maybe {"total": 9}</think>{"total": 3}',
        'maybe {"total": 9}</think>\n{"total": 3}',
        completion('{"total": 3}', reasoning_content='{"total": 9}'),
        completion([{"type": "text", "text": '{"total": 3}'}]),
    ],
)
def test_an_untidy_reply_needs_no_second_request(connect, reply):
    with ScriptedLlm(reply) as scripted:
        assert connect(scripted).json("Add.", "1 + 2", Sum).total == 3
    assert len(scripted.requests) == 1


def test_an_array_is_asked_for_without_a_format_that_forces_an_object(connect):
    with ScriptedLlm(["a"], [1, 2]) as scripted:
        shape = {"type": "array", "items": {"type": "integer"}}
        assert connect(scripted).json("List.", "Go", shape) == [1, 2]
    assert "response_format" not in scripted.requests[0]
    assert "$[0]" in scripted.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "bad", ["No idea.", "", completion(None), {"total": "many"}, "<think>hm", "[" * 3000]
)
def test_a_bad_reply_is_asked_for_again_once(connect, logged, bad):
    with ScriptedLlm(bad, GOOD, bad) as scripted:
        llm = connect(scripted)
        assert llm.json("Add.", "1 + 2", Sum).total == 3
        assert logged[0][1]["problem"] in scripted.requests[1]["messages"][-1]["content"]
        with pytest.raises(DataError) as raised:
            llm.json("Add.", "1 + 2", Sum)
    assert raised.value.code == "LLM_BAD_REPLY"
    assert len(scripted.requests) == 4


def test_a_check_turns_a_value_down_and_the_reply_is_logged(connect, logged):
    def odd(value):
        if value.total % 2 == 0:
            raise ValueError("It must be odd.")

    with ScriptedLlm({"total": 2}, GOOD) as scripted:
        assert connect(scripted).json("Add.", "1 + 2", Sum, odd).total == 3
    assert logged[0][1] == {"problem": "It must be odd.", "reply": '{"total": 2}'}


@pytest.mark.parametrize("status", [400, 422])
def test_formats_step_down_and_the_lesson_is_kept(connect, status):
    def plain_only(request):
        return refusal(status, "Unsupported") if "response_format" in request else GOOD

    with ScriptedLlm(plain_only) as scripted:
        llm = connect(scripted)
        llm.json("Add.", "1 + 2", Sum)
        llm.json("Add.", "1 + 2", Sum)
    formats = [request.get("response_format", {}).get("type") for request in scripted.requests]
    assert formats == ["json_schema", "json_object", None, None]


def test_a_reasoning_model_gets_the_parameters_that_it_takes(connect):
    def strict(request):
        if "max_tokens" in request:
            return refusal(400, "Use 'max_completion_tokens' instead.", param="max_tokens")
        return refusal(400, "Only 1.", param="temperature") if "temperature" in request else GOOD

    with ScriptedLlm(strict) as scripted:
        connect(scripted).json("Add.", "1 + 2", Sum)
    assert scripted.requests[-1].keys() >= {"max_completion_tokens", "response_format"}


def test_a_server_that_counts_the_requested_output_is_asked_without_a_limit(connect):
    with ScriptedLlm(refusal(400, "This model's maximum context length is 2048"), "Hi") as scripted:
        assert connect(scripted).text("Greet.", "Hi") == "Hi"
    assert "max_tokens" not in scripted.requests[1]


@pytest.mark.parametrize(
    "reply",
    [
        completion('{"total": 3', "length"),
        lambda request: completion(
            '{"total": 3', usage={"completion_tokens": request["max_tokens"]}
        ),
        completion('{"total": 3}', usage={"prompt_tokens": 512}),
        refusal(400, "Too big", type="exceed_context_size_error"),
        refusal(500, "Context size has been exceeded."),
        refusal(413),
    ],
)
def test_a_cut_at_either_end_is_never_repaired(connect, reply):
    with ScriptedLlm(reply) as scripted, pytest.raises(DataError) as raised:
        connect(scripted).json("Add.", "one and " * 500, Sum)
    assert raised.value.code == "LLM_TOO_LONG"


def test_a_prompt_over_the_window_is_not_sent(connect):
    with ScriptedLlm(GOOD) as scripted, pytest.raises(DataError) as raised:
        connect(scripted).text("Add.", "字" * 5000)
    assert (raised.value.code, scripted.requests) == ("LLM_TOO_LONG", [])


def test_throttling_is_waited_out(connect, waits):
    script = refusal(429, retry_after=7), refusal(503, retry_after=None), "Hi"
    with ScriptedLlm(*script) as scripted:
        assert connect(scripted).text("Greet.", "Hi") == "Hi"
    assert waits == [7, 1]


@pytest.mark.parametrize(
    ("reply", "requests"),
    [(refusal(503), 4), (refusal(429, retry_after=600), 1), (SILENCE, 1), (Reply(200, "<p>"), 1)],
)
def test_a_server_that_stays_down_is_transient(connect, reply, requests):
    timeout = 1 if reply is SILENCE else 60
    with ScriptedLlm(reply) as scripted, pytest.raises(TransientError) as raised:
        connect(scripted, timeout=timeout).text("Greet.", "Hi")
    assert (raised.value.code, raised.value.applied) == ("LLM_UNAVAILABLE", False)
    assert len(scripted.requests) == requests


def test_a_server_that_has_stopped_is_transient(connect):
    with ScriptedLlm("Hi") as scripted:
        llm = connect(scripted)
    with pytest.raises(TransientError, match="cannot be reached"):
        llm.text("Greet.", "Hi")


@pytest.mark.parametrize("reply", [refusal(401, f"Bad key {KEY}"), refusal(503, KEY), KEY])
def test_the_key_reaches_no_error_or_log(connect, logged, reply):
    with ScriptedLlm(reply) as scripted, pytest.raises(Exception, match="language model") as raised:
        connect(scripted).json("Add.", "1 + 2", Sum)
    assert KEY not in "".join(traceback.format_exception(raised.value)) + str(logged)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda url: {"base_url": url.removesuffix("/v1")},
        lambda url: {"base_url": url.removeprefix("http://")},
        lambda url: {"base_url": url.replace("/v1", "x/v1")},
        lambda url: {"api_key": "密钥"},
    ],
)
def test_wrong_settings_are_named(connect, wrong):
    with ScriptedLlm("Hi") as scripted, pytest.raises(SkillError) as raised:
        connect(scripted, **wrong(scripted.url)).text("Greet.", "Hi")
    assert raised.value.code == "LLM_REFUSED"


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (completion("Half", "content_filter"), "LLM_BAD_REPLY"),
        (completion("Half", "sensitive"), "LLM_BAD_REPLY"),
        (completion(None, refusal="I cannot."), "LLM_BAD_REPLY"),
        (refusal(400, code="content_filter"), "LLM_BAD_REPLY"),
        (completion("Half", "MAX_TOKENS"), "LLM_TOO_LONG"),
        (completion("Half", "insufficient_system_resource"), "LLM_UNAVAILABLE"),
    ],
)
def test_a_reply_that_did_not_end_by_itself_is_no_reply(connect, reply, code):
    with ScriptedLlm(reply) as scripted, pytest.raises((DataError, TransientError)) as raised:
        connect(scripted).text("Write.", "Go")
    assert raised.value.code == code


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
def test_a_query_in_the_address_stays_a_query(connect, path):
    with ScriptedLlm("Hi") as scripted:
        connect(scripted, base_url=f"{scripted.url}{path}?api-version=2024-10-21").text("A", "B")
    assert scripted.targets == ["/v1/chat/completions?api-version=2024-10-21"]


def test_the_settings_shape_the_request(connect):
    body, headers = {"enable_thinking": False}, {"api-key": "in-a-header"}
    with ScriptedLlm("Hi", refusal(400, "in-a-header: bad temperature")) as scripted:
        llm = connect(scripted, temperature=0.6, max_tokens=50, extra_body=body, headers=headers)
        llm.text("A", "B")
        with pytest.raises(SkillError, match=r"\*\*\*: bad temperature"):
            llm.text("A", "B")
    assert scripted.requests[0].items() >= {"temperature": 0.6, "max_tokens": 50, **body}.items()
    assert scripted.headers[0]["api-key"] == "in-a-header"
