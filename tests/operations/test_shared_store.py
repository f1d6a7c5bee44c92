"""A worker here is only its store and its advert: enough to decide who may join."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from skillrail.sdk.errors import Unavailable
from skillrail.store.storage_check import Verdict, check_shared_store, inspect_storage
from skillrail.store.workers import WorkerInfo
from tests.operations.sample_skills import add_shout


@pytest.fixture
def machine(cluster, tmp_path):
    def make(home, storage=None):
        chosen = {"SKILLRAIL_STORAGE_URL": str(tmp_path / storage)} if storage else {}
        return cluster.new_client(SKILLRAIL_HOME=str(tmp_path / home), **chosen)

    return make


def join(client):
    check_shared_store(client._backend.store)
    info = WorkerInfo(
        id="w", host="h", pid=1, concurrency=1, queues=[], takes_every_queue=True, skills={}
    )
    client._backend.store.heartbeat("w", info, 600)


def submit_a_file(cluster, client):
    add_shout(cluster)
    (note := cluster.folder / "note.txt").write_text("hello")
    client.submit(skills=["shout"], inputs={"file": note})


def test_workers_on_one_store_join_quietly_and_leave_one_marker(machine, tmp_path, caplog):
    for home in "abc":
        join(machine(home, "shared"))
    assert not caplog.text
    assert len(list((tmp_path / "shared").glob("*/*"))) == 1


@pytest.mark.parametrize(("theirs", "mine"), [("shared", "other"), ("shared", None), (None, "new")])
def test_a_worker_on_another_store_is_refused(machine, tmp_path, theirs, mine):
    join(machine("a", theirs))
    with pytest.raises(Unavailable, match="cannot see the shared file store") as raised:
        join(machine("b", mine))
    assert str(tmp_path / (theirs or "a")) in raised.value.message
    assert "storage_url" in raised.value.suggestion
    join(machine("a", theirs))


def test_separate_homes_are_only_warned_of_until_a_run_has_a_file(cluster, machine, caplog):
    join(machine("a"))
    join(machine("b"))
    assert "cannot see the shared file store" in caplog.text
    submit_a_file(cluster, machine("a"))
    with pytest.raises(Unavailable):
        join(machine("b"))


def test_the_first_worker_is_warned_of_files_that_a_client_put_elsewhere(cluster, machine, caplog):
    submit_a_file(cluster, machine("laptop"))
    join(machine("a", "shared"))
    assert "submitted with files that are not in" in caplog.text


def test_a_misled_first_worker_cannot_lock_out_those_that_have_the_files(cluster, machine):
    submit_a_file(cluster, machine("laptop", "shared"))
    join(machine("a"))
    join(machine("b", "shared"))
    with pytest.raises(Unavailable):
        join(machine("a"))


def test_a_store_that_was_emptied_under_running_workers_is_marked_again(machine, tmp_path, caplog):
    join(machine("a", "shared"))
    shutil.rmtree(tmp_path / "shared")
    join(machine("b", "shared"))
    assert "moved or emptied" in caplog.text
    assert inspect_storage(machine("a", "shared")._backend.store).verdict is Verdict.SHARED


def test_a_copied_store_is_the_same_store(machine, tmp_path, caplog):
    join(machine("a", "old"))
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    join(machine("b", "new"))
    assert not caplog.text


def test_with_every_worker_stopped_the_cluster_may_move(machine, caplog):
    join(first := machine("a", "old"))
    first._backend.store.heartbeat("w", None)
    join(machine("a", "new"))
    assert "moved or emptied" in caplog.text
    with pytest.raises(Unavailable):
        join(first)


def test_workers_that_start_together_agree_on_one_marker(machine, tmp_path, caplog):
    clients = [machine(f"home{n}", "shared") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(join, clients))
    assert not caplog.text
    assert len(list((tmp_path / "shared").glob("*/*"))) == 1
    assert inspect_storage(clients[0]._backend.store).verdict is Verdict.SHARED


def test_a_store_that_cannot_be_written_to_stops_the_worker(machine, tmp_path):
    (tmp_path / "a-file").touch()
    with pytest.raises(Unavailable, match="cannot be used"):
        join(machine("a", "a-file"))


def test_without_redis_no_marker_is_left_behind(cluster, machine, tmp_path):
    cluster.redis.kill()
    with pytest.raises(Unavailable, match="Redis"):
        join(machine("a", "shared"))
    assert not (tmp_path / "shared").exists()
