"""The skills of docs/sdk.md, in a sandbox, on a worker and under `skills call`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from skillrail import DataError, SkillError
from skillrail.testing import Sandbox, run_skill
from tests.cluster import PATIENCE_SECONDS
from tests.skill_folders import SkillFolders
from tests.ticket_server import DROP_AFTER_CREATING, Cue, TicketServer

PAGE = (Path(__file__).parents[2] / "docs/sdk.md").read_text(encoding="utf-8")
POST, POST_EACH, LOOK_UP, SIGN_IN, COUNT_WORDS, ADD_UP = re.findall(
    r"(?s)```python\n(.*?)```", PAGE
)
PIN = "under-no-telling-name"
LEAK = SIGN_IN.replace(
    "    return {", "    print(line)\n    raise RuntimeError(line)\n    return {"
)


@pytest.fixture
def shop():
    with TicketServer() as server:
        yield server


@pytest.fixture
def skill(tmp_path):
    return lambda code: SkillFolders(tmp_path).add("a", code)


def test_a_post_takes_under_ten_lines(skill, shop):
    output = run_skill(skill(POST), {"title": "Lamp"}, config={"url": shop.url, "token": "t0ken"})
    assert (output["id"], shop.requests[0].authorization) == ("T-1", "Bearer t0ken")
    assert len(list(filter(None, POST.splitlines()))) < 10


def test_a_readers_error_after_a_post_does_not_pass_for_nothing_done(tmp_path, shop):
    code = "def run(p, ctx):\n    ctx.http.post(ctx.config['url'], json={'title': 'Lamp'})\n"
    folders = SkillFolders(tmp_path)
    folders.add("spare", "def run(): return {}")
    fallback = [{"when": "data", "then": "spare"}]
    first = folders.add("a", code + "    ctx.read_table(p['file'], ['cost'])", fallback=fallback)
    (tmp_path / "a.csv").write_text("name,colour\nLamp,red\n")
    with pytest.raises(DataError, match="cost"):
        run_skill(first, {"file": tmp_path / "a.csv"}, config={"url": shop.url})


def test_an_expected_status(skill, receiver):
    config = {"url": f"{receiver.url}/effect"}
    code = LOOK_UP.replace('"item"', '"of"')
    assert run_skill(skill(code), {"title": "Lamp"}, config=config) == {"is_listed": True}


def test_a_secret_is_masked_and_a_stray_key_is_named(skill):
    sandbox = Sandbox(skill(SIGN_IN), config={"url": "u", "pin": PIN, "most_itmes": 1})
    assert sandbox.run() == {"text": "Signing in with ***"}
    stray, signing_in = (line["message"] for line in sandbox.logs)
    assert "most_itmes" in stray and signing_in == "Signing in with ***"


@pytest.mark.parametrize(
    ("config", "code"), [({}, "NOT_CONFIGURED"), ({"url": [PIN], "pin": PIN}, "INVALID_CONFIG")]
)
def test_a_bad_config_says_what_to_write(skill, config, code):
    with pytest.raises(SkillError) as raised:
        run_skill(skill(SIGN_IN), config=config)
    assert raised.value.code == code and PIN not in raised.value.message
    assert (
        "url: https://shop.example.com/api/orders\n      pin: YOUR_PIN" in raised.value.suggestion
    )


def test_text_is_read_in_its_own_encoding(skill, tmp_path):
    file, folder = tmp_path / "notes.txt", skill(COUNT_WORDS)
    file.write_bytes("周五之前确认订单\u3000下周一发布新版本".encode("gb18030"))
    assert run_skill(folder, {"file": file}) == {"words": 2}
    file.write_bytes(b"%PDF-1.7")
    with pytest.raises(DataError, match="it is a PDF"):
        run_skill(folder, {"file": file})


def test_a_table_is_read_without_its_title_and_total(skill, tmp_path):
    file = tmp_path / "costs.csv"
    file.write_text('Costs in May\nItem,Cost\nLamp,"1,200.50"\nDesk,30\nTotal,"1,230.50"\n')
    output = run_skill(skill(ADD_UP), {"file": file})
    assert output == {"total": "1230.50", "notes": ["Left out as a total: row 5."]}


def test_on_a_worker_nothing_is_sent_twice_unasked_and_no_secret_shows(cluster, shop):
    cluster.add_skill("plain", POST)
    cluster.add_skill("keyed", POST, idempotent="keyed")
    cluster.add_skill("each", POST_EACH)
    cluster.add_skill("unchecked", POST_EACH.replace("ctx.checkpoint(title, lambda: ", "("))
    cluster.add_skill("leak", LEAK)
    config = {"config": {"url": shop.url, "token": "t0ken", "pin": PIN}}
    cluster.configure(skills=dict.fromkeys(["plain", "keyed", "each", "unchecked", "leak"], config))
    worker = cluster.start_worker("-Q", "default", "-c", "1")

    def ended(name, **inputs):
        return cluster.client.submit(skills=[name], inputs=inputs).wait(PATIENCE_SECONDS)

    shop.cue(DROP_AFTER_CREATING, DROP_AFTER_CREATING, title="lost")
    assert ended("plain", title="lost 1").state == "dead_lettered"
    assert ended("keyed", title="lost 2").state == "succeeded"
    shop.cue(Cue(429, headers={"Retry-After": 0}), title="busy")
    assert ended("each", titles=["a", "busy 1"]).state == "succeeded"
    shop.cue(Cue(429), title="busy")
    assert ended("unchecked", titles=["b", "busy 2"]).state == "dead_lettered"
    assert [ticket["title"] for ticket in shop.tickets] == ["lost 1", "lost 2", "a", "busy 1", "b"]

    run, called = ended("leak"), cluster.cli("skills", "call", "leak")
    logs = cluster.cli("logs", run.id).stdout
    for shown in (str(run.error), logs, worker.log.read_text(), called.stdout, called.stderr):
        assert "Signing in with ***" in shown and PIN not in shown


def test_the_context_is_light_to_import():
    code = "import sys; from skillrail import DataError, Context, bearer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"httpx", "openpyxl", "chardet", "jsonschema", "numpy"} & set(loaded)
