"""The protocol against llama.cpp. The model is far too small to say anything of quality."""

from pathlib import Path

import pytest

from skillrail import DataError, SkillError
from skillrail.sdk.llm.client import Llm
from skillrail.settings import LlmSettings
from skillrail.testing import Sandbox
from tests.llama_server import KEY, llama_server

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def llm_settings(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama"), context_tokens=1280) as url:
        yield {"base_url": url, "api_key": KEY, "context_tokens": 1024, "timeout": 600}


def test_a_question_gets_an_answer(llm_settings):
    llm = Llm(LlmSettings(**llm_settings), print)
    assert "Paris" in llm.text("Answer in one short sentence.", "What is the capital of France?")


def test_a_reply_that_runs_out_of_room_is_reported(llm_settings):
    llm = Llm(LlmSettings(**llm_settings), print)
    with pytest.raises(DataError) as raised:
        llm.text(" " * 2500, "Write a very long essay on the history of Rome.")
    assert raised.value.code == "LLM_TOO_LONG"


def test_minutes_come_out_whatever_the_model_says(llm_settings):
    text = "Ana, can you send the load test numbers by Friday?"
    box = Sandbox(Path(__file__).parents[1], llm={**llm_settings, "context_tokens": 1280})
    result = box.run({"segments": [{"speaker": "Bo", "text": text}]})
    print(result, box.logs)
    assert all(item["quote"] in text for item in result["action_items"] + result["decisions"])
    assert box.degraded == (result["method"] == "extractive")
    if box.degraded:  # by what the model wrote, and not by a fault in the protocol
        assert any(cause in box.logs[-1]["message"] for cause in ("still unusable", "cut off"))


def test_the_server_holds_a_reply_to_its_schema(llm_settings):
    shape = {
        "type": "object",
        "properties": {"answer": {"enum": ["yes", "no"]}},
        "required": ["answer"],
        "additionalProperties": False,
    }
    assert Llm(LlmSettings(**llm_settings), print).json("Judge.", "Is ice cold?", shape).keys() == {
        "answer"
    }


def test_extra_parameters_reach_the_server(llm_settings):
    llm = Llm(LlmSettings(**llm_settings, extra_body={"grammar": 'root ::= "zebra"'}), print)
    assert llm.text("Answer.", "What is the capital of France?") == "zebra"


@pytest.mark.parametrize(
    ("changes", "prompt", "code"),
    [
        ({"api_key": "wrong"}, "Hi", "LLM_REFUSED"),
        ({"max_tokens": 3}, "Tell a long story.", "LLM_TOO_LONG"),
        ({"context_tokens": 32_000}, "one two " * 1500, "LLM_TOO_LONG"),
    ],
)
def test_the_servers_refusals_are_understood(llm_settings, changes, prompt, code):
    with pytest.raises((DataError, SkillError)) as raised:
        Llm(LlmSettings(**llm_settings | changes), print).text("Answer.", prompt)
    assert raised.value.code == code
