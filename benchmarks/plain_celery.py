"""The peer: a four-task `celery.chain` with a Redis result backend, and nothing of ours."""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from celery import Celery, chain, chord

from benchmarks.effects import visit
from tests.cluster import Cluster, Process, until

#: The default is an hour, which no benchmark can wait for.
VISIBILITY_SECONDS = 10


def make_app(url: str, acks_late: bool) -> Celery:
    app = Celery("peer", broker=url, backend=url)
    if acks_late:
        app.conf.update(
            task_acks_late=True,
            task_reject_on_worker_lost=True,
            broker_transport_options={"visibility_timeout": VISIBILITY_SECONDS},
        )

    @app.task(name="noop")
    def noop(value: int) -> int:
        return value

    @app.task(name="nap")
    def nap(value: int) -> int:
        time.sleep(0.2)
        return value

    @app.task(name="effect", bind=True)
    def effect(task: Any, receiver: str, of: str, is_keyed: bool) -> None:
        visit(receiver, of, task.request.id if is_keyed else "")

    return app


class Peer:
    """Plain Celery on the cluster's Redis, in a database of its own."""

    def __init__(self, cluster: Cluster, acks_late: bool = False) -> None:
        self.name = "Celery, acks_late" if acks_late else "Celery, defaults"
        self._cluster = cluster
        url = f"{cluster.redis.url[:-1]}{1 + acks_late}"
        self._env = {"PEER_URL": url, "PEER_ACKS_LATE": "1" * acks_late}
        self.app: Any = make_app(url, acks_late)

    def start_worker(self, concurrency: int, wait: bool = True) -> Process:
        number = len(self._cluster.processes)
        command = [sys.executable, "-m", __name__, f"-c{concurrency}", f"-npeer{number}@here"]
        env = os.environ | self._env | {"PYTHONPATH": str(Path(__file__).parents[1])}
        worker = Process(command, self._cluster.folder / f"peer-{number}.log", env)
        self._cluster.processes.append(worker)
        if wait:
            until(lambda: self.app.control.ping([f"peer{number}@here"], timeout=0.3))
        return worker

    def submit(self, task: str) -> Any:
        return chain(*(self.app.signature(task, args=[1] if n == 0 else []) for n in range(4)))()

    def submit_chord(self, branches: int) -> Any:
        noop = self.app.tasks["noop"]
        return chain(noop.s(1), chord([noop.s() for _ in range(branches)], noop.s()))()

    def submit_effects(self, calls: Sequence[tuple[str, str, bool]]) -> None:
        chain(*(self.app.signature("effect", args=call, immutable=True) for call in calls))()

    def messages(self) -> int:
        """How many Redis still holds, delivered or not."""
        redis = self.app.backend.client
        return int(redis.llen("celery") + redis.hlen("unacked"))


if __name__ == "__main__":
    peer = make_app(os.environ["PEER_URL"], bool(os.environ["PEER_ACKS_LATE"]))
    peer.worker_main(["worker", *sys.argv[1:]])
