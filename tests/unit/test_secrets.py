import json
from urllib.parse import quote, quote_plus

import pytest

from skillrail.runs import logs
from skillrail.sdk.secrets import Redactor, masked
from skillrail.settings import Settings


def redactor(**config):
    return Redactor(Settings(skills={"s": {"config": config}}))


@pytest.mark.parametrize(
    "config",
    [
        {"password": "open sesame now"},
        {"apiKey": "open sesame now"},
        {"headers": {"X-API-KEY": "open sesame now"}},
        {"tokens": ["another-one", "open sesame now"]},
        {"accounts": [{"user": "ana", "clientSecret": "open sesame now"}]},
        {"credentials": {"ana": "open sesame now"}},
        {"mirrors": ["https://ana:open%20sesame%20now@files.test"]},
    ],
)
def test_a_setting_is_masked_whatever_its_shape(config):
    assert redactor(**config)("got open sesame now, twice") == "got ***, twice"


@pytest.mark.parametrize("write", [str, repr, json.dumps, quote, quote_plus])
def test_a_secret_is_masked_however_it_is_written(write):
    secret = 'sesame "ü" \\ /2'
    assert "sesame" not in redactor(password=secret)(write(secret))


def test_ordinary_words_and_counts_stay():
    redact = redactor(password="blue horse staple", pwd="pass", max_tokens=100000)
    assert redact("staple passes 100000 pass") == "staple passes 100000 ***"


def test_inputs_are_masked_by_name_and_where_they_are_repeated():
    harmless = {"key": "PROJ-12", "max_tokens": 5, "reset_password": True, "secretary": "Ana Bell"}
    given = {"password": "x", "to": [{"apiKey": "sesame-1"}], "note": "use sesame-1"}
    assert masked(given | harmless) == {
        "password": "***",
        "to": [{"apiKey": "***"}],
        "note": "use ***",
        **harmless,
    }


def test_a_log_line_masks_its_own_secret_fields():
    line = logs.entry("log", "r1", message="sent sesame-1", token="sesame-1")
    assert "sesame" not in logs.written(line, Redactor())
    assert logs.summary({"password": "abc", "n": 1}, Redactor()) == 'password="***" n=1'
