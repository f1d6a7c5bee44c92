import gzip
import json
import logging
import traceback

import pytest

from skillrail import DataError, SkillError, TransientError
from skillrail.sdk.http.client import MAX_REDIRECTS

MB = 2**20
TOKEN = "s3cret-token"


@pytest.fixture
def get(step):
    def get(url, **options):
        replies = []
        step(
            lambda ctx: replies.append(ctx.http.with_options(max_mb=1).get(url, **options)),
            config={"url": url},
            allowed_hosts=["cdn.test"],
        ).run()
        return replies[0]

    return get


@pytest.fixture
def failure(get):
    def failure(url, **options):
        with pytest.raises((SkillError, DataError, TransientError)) as raised:
            get(url, **options)
        return raised.value

    return failure


def test_a_configured_url_may_be_private(get, site):
    site.serve("/", gzip.compress(b"a,b"), Content_Encoding="gzip", Content_Type="text/csv")
    reply = get(site.url())
    assert (reply.content, reply.headers["content-type"]) == (b"a,b", "text/csv")


def test_a_download_may_fill_the_limit(get, site):
    site.serve("/", bytes(MB))
    assert len(get(site.url()).content) == MB


@pytest.mark.parametrize(
    "page",
    [
        {"Content_Length": 50 * MB},
        {"body": bytes(MB + 1), "Content_Length": None},
        {"body": gzip.compress(bytes(5 * MB)), "Content_Encoding": "gzip"},
    ],
    ids=["stated", "unstated", "packed"],
)
def test_size_is_capped(failure, site, page):
    site.serve("/", **page)
    assert failure(site.url()).code == "FILE_TOO_LARGE"


def test_a_body_packed_twice_is_not_unpacked(failure, site):
    site.serve("/", gzip.compress(gzip.compress(b"a")), Content_Encoding="gzip, gzip")
    assert failure(site.url()).code == "HTTP_BROKEN_REPLY"


def test_a_short_body_is_not_taken_for_whole(failure, site):
    site.serve("/", b"half", Content_Length=8)
    assert failure(site.url()).code == "HTTP_BROKEN_REPLY"


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_trickle_runs_out_of_time(failure, site, start):
    def trickle(page):
        page.wfile.write(start)
        while not site.closing.wait(0.05):
            page.wfile.write(b"x")

    site.pages["/"] = trickle
    error = failure(site.url(), timeout=0.5)
    assert (error.code, error.applied) == ("HTTP_TIMEOUT", None)


def test_redirects_are_capped(failure, site):
    site.serve("/", status=302, Location="/")
    assert failure(site.url()).code == "TOO_MANY_REDIRECTS"
    assert len(site.requests) == MAX_REDIRECTS + 1


def test_headers_do_not_follow_a_redirect_to_another_host(get, site):
    site.names["cdn.test"] = [["127.0.0.1"]]
    site.serve("/a", status=302, Location="/b")
    site.serve("/b", status=307, Location=site.url("/c", "cdn.test"))
    site.serve("/c", b"rows")
    assert get(site.url("/a"), headers={"X-Api-Key": TOKEN}).content == b"rows"
    assert [request.headers["X-Api-Key"] for request in site.requests] == [TOKEN, TOKEN, None]


@pytest.mark.parametrize(
    ("status", "kind", "code", "applied"),
    [
        (400, SkillError, "HTTP_REFUSED", False),
        (401, SkillError, "HTTP_DENIED", False),
        (404, DataError, "HTTP_NOT_FOUND", False),
        (429, TransientError, "HTTP_BUSY", False),
        (500, TransientError, "HTTP_SERVER_ERROR", None),
        (503, TransientError, "HTTP_SERVER_ERROR", None),
    ],
)
def test_statuses(failure, site, status, kind, code, applied):
    site.serve("/", status=status)
    error = failure(site.url())
    assert (type(error), error.code, error.applied) == (kind, code, applied)


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None)]
)
def test_retry_after(failure, site, header, seconds):
    site.serve("/", status=429, Retry_After=header)
    assert failure(site.url()).retry_after == seconds


def test_secrets_stay_out_of_errors_and_logs(failure, site, caplog):
    caplog.set_level(logging.INFO)
    site.serve(f"/{TOKEN}", json.dumps({"error": f"No {TOKEN}"}).encode(), status=500)
    errors = [
        failure(site.url(f"/{TOKEN}?sig={TOKEN}")),
        failure(site.url(f"/{TOKEN}", "nowhere.test")),
        failure(f"http://user:{TOKEN}/x"),
        failure(site.url(), headers={"Authorization": f"{TOKEN}\nX: y"}),
    ]
    assert "No ***" in errors[0].message
    assert TOKEN not in caplog.text + "".join(map(str, map(traceback.format_exception, errors)))


def test_a_quoted_login_is_masked(failure, site):
    site.serve("/", json.dumps({"error": "Bad Basic bWU6cGlu"}).encode(), status=401)
    assert "Bad Basic ***" in failure(site.url(), auth=("me", "pin")).message


def test_a_request_ends_with_the_steps_time(step, site):
    site.pages["/"] = lambda _: site.closing.wait()
    sandbox = step(lambda ctx: ctx.http.get(site.url(), timeout=60), 0.5, config={"u": site.url()})
    with pytest.raises(TransientError, match="Timed out"):
        sandbox.run()


def test_a_wait_for_a_rate_limit_takes_none_of_that_time(step, site):
    def skill(ctx):
        for _ in range(2):
            ctx.throttle("site", 1, 1.1)
        return ctx.http.get(site.url()).text

    site.serve("/", b"hello")
    assert step(skill, 1, config={"url": site.url()}).run() == {"got": "hello"}


def test_an_expected_status_is_returned(step, site):
    def skill(ctx):
        with ctx.http.with_options(expect=[404]).stream("GET", site.url()) as reply:
            return [reply.status_code, *reply.iter_lines()]

    site.serve("/", b"none", status=404)
    assert step(skill, config={"url": site.url()}).run() == {"got": [404, "none"]}
