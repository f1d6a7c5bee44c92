import socket

import pytest

from tests.cluster import Cluster
from tests.flows import Flows


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with Cluster(
        tmp_path_factory.mktemp("flows"), lease_seconds=10, allowed_hosts=["127.0.0.1"]
    ) as started:
        started.start_worker()
        yield started


@pytest.fixture
def flows(shared_cluster, receiver):
    return Flows(shared_cluster, receiver)


@pytest.fixture
def down():
    """The address of a service that refuses connections."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}/"
