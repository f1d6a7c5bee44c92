"""One Redis, one worker and the real `skillrail serve`, shared by the tests of a module."""

import httpx
import pytest

from tests.cluster import PATIENCE_SECONDS, Cluster
from tests.receiver import Receiver
from tests.web.site import TOKENS, Site, add_skills


@pytest.fixture(scope="module")
def world():
    with Receiver() as started:
        yield started


@pytest.fixture(scope="module")
def web_cluster(tmp_path_factory, world):
    with Cluster(tmp_path_factory.mktemp("web"), lease_seconds=30, max_file_mb=1) as cluster:
        add_skills(cluster, world)
        cluster.start_worker("-c", "2", "-Q", "default")
        yield cluster


@pytest.fixture(scope="module")
def open_site(web_cluster):
    return Site(web_cluster)


@pytest.fixture
def site(open_site, world):
    """With no token."""
    yield open_site
    world.open_gates()
    assert "Traceback" not in open_site.process.log.read_text()


@pytest.fixture(scope="module")
def locked_site(web_cluster):
    """`admin` may do anything, `poster` post, `till` signal, and `reader` only read."""
    return Site(
        web_cluster,
        SKILLRAIL_API_TOKEN=TOKENS["admin"],
        SKILLRAIL_API_TOKENS__POSTER__TOKEN=TOKENS["poster"],
        SKILLRAIL_API_TOKENS__POSTER__PERMISSIONS='["chat.*", "runs.read"]',
        SKILLRAIL_API_TOKENS__READER__TOKEN=TOKENS["reader"],
        SKILLRAIL_API_TOKENS__READER__PERMISSIONS='["runs.read"]',
        SKILLRAIL_API_TOKENS__TILL__TOKEN=TOKENS["till"],
        SKILLRAIL_API_TOKENS__TILL__PERMISSIONS='["signal.paid"]',
    )


@pytest.fixture
def http(site):
    with httpx.Client(base_url=site.url, timeout=PATIENCE_SECONDS, trust_env=False) as client:
        yield client


@pytest.fixture
def page(browser, site):
    """Fails the test on a script error, or on anything that the page's policy had to block."""
    faults = []
    with browser.new_context(base_url=site.url) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("dialog", lambda box: box.accept() if box.type == "confirm" else faults.append(box))
        yield page
    assert not faults
