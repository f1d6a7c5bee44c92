import shutil
import signal

import pytest

from tests.cluster import PATIENCE_SECONDS, Cluster
from tests.receiver import Receiver

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_reaches_commands():
    """A shell's background job ignores SIGINT, and so would each command that a test starts."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: None)  # unlike SIG_IGN, this is not inherited


@pytest.fixture
def cluster(tmp_path):
    """A fresh Redis with no workers yet, and only the skills that the test adds."""
    with Cluster(tmp_path) as started:
        yield started
        for process in started.processes:  # pytest shows this only for a test that failed
            print(f"--- {process.log.name}\n{process.log.read_text()[-3000:]}")


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    """One Redis and one worker for a module's tests, each of which adds skills of its own."""
    with Cluster(tmp_path_factory.mktemp("cluster"), lease_seconds=10) as started:
        started.start_worker()
        yield started


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
