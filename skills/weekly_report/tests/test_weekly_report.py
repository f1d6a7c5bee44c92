import json
import re
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import pytest

from skillrail import DataError, SkillError
from skillrail.testing import Sandbox, run_skill
from tests.chat_server import ChatServer

SKILL = Path(__file__).parents[1]
LOG = SKILL.parents[1] / "examples" / "weekly_report" / "work_log.csv"
WEEK = {"start": "2026-03-09", "end": "2026-03-15"}


@contextmanager
def source():
    """Serves its `body`, and never answers while that is None."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if server.body is None:
                closing.wait()
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(server.body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.url = LOG.read_bytes(), f"http://127.0.0.1:{server.server_port}/log"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            closing.set()
            server.shutdown()


@pytest.fixture
def reading(tmp_path):
    def sandbox(url, under="weekly_report"):
        skills = {under: {"config": {"source": url, "http_timeout": 2}}}
        return Sandbox(SKILL, skills=skills, home=tmp_path)

    return sandbox


def test_totals_a_week_by_person_and_project():
    output = run_skill(SKILL, {"file": LOG, **WEEK})
    assert output["total_hours"] == 46.75
    assert output["by_project"][0]["people"] == {"Chen Wei": 11.75, "Dana Levi": 7}
    assert "| Ana Silva | 15.5 | Billing (13.5), Search (2) |" in output["markdown"]


def test_makes_a_workbook_for_one_team():
    sandbox = Sandbox(SKILL)
    output = sandbox.run({"file": LOG, **WEEK, "team": "mobile", "format": "excel"})
    sheet = openpyxl.load_workbook(sandbox.path(output["report"]).open("rb")).active
    assert list(sheet.values) == [("Person", "Hours"), ("Chen Wei", 11.75), ("Dana Levi", 7)]


def test_posts_the_report():
    with ChatServer("slack") as chat:
        run_skill(SKILL, {"file": LOG, **WEEK, "channel": "team"}, channels={"team": chat.channel})
    assert "Total hours: 46.75" in chat.messages[0]


def test_no_rows_fails_and_says_what_the_log_covers():
    with pytest.raises(DataError, match="2026-03-05 to 2026-03-16") as raised:
        run_skill(SKILL, {"file": LOG, "start": "2026-04-06"})
    assert raised.value.code == "EMPTY_OUTPUT"
    assert "period" in raised.value.suggestion


def test_refuses_a_period_that_ends_before_it_starts():
    with pytest.raises(SkillError, match="after its end"):
        run_skill(SKILL, {"file": LOG, "start": WEEK["end"], "end": WEEK["start"]})


@pytest.mark.parametrize("under", ["weekly_report", "project_log_reader"])
def test_falls_back_to_the_last_good_copy_and_gives_its_age(under, tmp_path, reading):
    with source() as server:
        sandbox = reading(server.url, under)
        assert sandbox.run(WEEK)["total_hours"] == 46.75
        assert not sandbox.degraded
        server.body = json.dumps({"error": "down for repairs"}).encode()
        with pytest.raises(DataError):
            sandbox.run(WEEK)
        [copy] = tmp_path.glob("files/kept/*")
        earlier = (datetime.now(UTC) - timedelta(hours=3)).isoformat()
        copy.write_bytes(re.sub(rb'(?<="fetched":")[^"]+', earlier.encode(), copy.read_bytes()))
        server.body = None
        output = sandbox.run({"end": "2026-03-08"})
    assert output["total_hours"] == 13.5
    assert "cached copy that is 3 hours old" in output["markdown"]
    assert sandbox.degraded


@pytest.mark.parametrize("under", ["weekly_report", "project_log_reader"])
def test_never_takes_another_sources_copy(under, reading):
    with source() as server:
        reading(server.url, under).run(WEEK)
        server.body = None
        with pytest.raises(DataError) as raised:
            reading(f"{server.url}?other", under).run(WEEK)
    assert raised.value.code == "NO_CACHED_COPY"


@pytest.mark.parametrize(
    ("inputs", "people", "heading"),
    [
        ({"team": ["the Mobile team", "platform"]}, "Ana Ben Chen Dana", "team: Mobile, Platform"),
        ({"exclude": "Mobile team"}, "Ana Ben", "without team Mobile"),
        ({"exclude": "Mobile团队"}, "Ana Ben", "without team Mobile"),
        ({"only": ["Ana", "chen wei"]}, "Ana Chen", "person: Ana Silva, Chen Wei"),
        ({"only": "the Search project", "exclude": "Ben's hours"}, "Ana", "project: Search"),
    ],
)
def test_keeps_or_leaves_out_people_teams_and_projects(inputs, people, heading):
    output = run_skill(SKILL, {"file": LOG, **WEEK, **inputs})
    assert sorted(each["person"].split()[0] for each in output["by_person"]) == people.split()
    assert heading in output["markdown"].splitlines()[0]
    assert re.search("Teams: .*Platform", output["markdown"])


@pytest.mark.parametrize(
    ("inputs", "named"),
    [
        ({"team": ["Mobile", "Legal"]}, "Legal"),
        ({"exclude": "the interns"}, "the interns"),
        ({"team": "Mobile", "only": "Ana"}, "no entries for team: Mobile · person: Ana Silva"),
    ],
)
def test_an_unknown_name_or_an_empty_selection_posts_nothing(inputs, named):
    with ChatServer("slack") as chat, pytest.raises(DataError, match=named):
        run_skill(SKILL, {"file": LOG, "channel": "ops", **inputs}, channels={"ops": chat.channel})
    assert not chat.messages


def test_one_page_of_a_source_makes_no_report(reading):
    entry = {"date": "2026-03-09", "person": "Ana", "project": "A", "hours": 1}
    with source() as server, pytest.raises(DataError) as raised:
        server.body = json.dumps({"items": [entry], "has_more": True}).encode()
        reading(server.url).run(WEEK)
    assert raised.value.code == "PAGED_SOURCE"
