"""Gives a cluster's Redis a replica and three sentinels."""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import redis
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from skillrail.local.redis_server import find_server
from tests.cluster import Cluster, Process, RedisServer, free_port, until

SERVICE = "runs"


class Failover:
    """From here on the cluster uses the sentinels' URL, and `cluster.redis` is the primary."""

    def __init__(self, cluster: Cluster, password: str = "", sentinel_password: str = "") -> None:
        self._cluster = cluster
        self._login = {"requirepass": password, "masterauth": password} if password else {}
        cluster.redis.client.config_set("repl-diskless-sync-delay", 0)
        self.replica = RedisServer(cluster.folder / "replica", **self._login)
        for server in (cluster.redis, self.replica):  # a sentinel drops a server's clients
            server.client.set_retry(Retry(ConstantBackoff(0.1), 3))
        self._follow()
        ports = [free_port() for _ in range(3)]
        self._sentinels = [self._start_sentinel(p, password, sentinel_password) for p in ports]
        self._clients: list[Any] = [
            redis.Redis("127.0.0.1", port, password=sentinel_password or None) for port in ports
        ]
        login = f":{quote(password, safe='')}@" if password else ""
        url = f"redis+sentinel://{login}{','.join(f'127.0.0.1:{p}' for p in ports)}/{SERVICE}/0"
        url += f"?sentinel_password={sentinel_password}" if sentinel_password else ""
        cluster.env["SKILLRAIL_REDIS_URL"] = url
        cluster.configure()
        until(self.is_ready)

    def is_ready(self) -> bool:
        """Whether the sentinels know each other, and a replica that they could promote."""
        with suppress(redis.ConnectionError, redis.TimeoutError):
            return all(self._could_fail_over(client) for client in self._clients)
        return False

    def kill_primary(self) -> None:
        """Returns once the replica has taken over, and the old primary is its replica."""
        self._cluster.redis.kill()
        self._await_promotion()
        self.replica.start(replicaof=f"127.0.0.1 {self._cluster.redis.port}")
        self._follow()

    def switch_over(self) -> None:
        """As for maintenance: the old primary lives, and takes writes until it is told."""
        self._clients[0].execute_command("SENTINEL", "FAILOVER", SERVICE)
        self._await_promotion()

    def restart_both(self, down_seconds: float) -> None:
        """As in a power cut. The replica comes back once the sentinels see the primary again."""
        until(self._has_settled)
        for server in (self.replica, self._cluster.redis):
            server.kill()
        time.sleep(down_seconds)
        self._cluster.redis.start()
        until(self._sees_the_primary)
        self.replica.start(replicaof=f"127.0.0.1 {self._cluster.redis.port}")
        self._follow()

    def kill_a_sentinel(self) -> None:
        """The one that the URL names first."""
        self._sentinels.pop(0).kill()
        del self._clients[0]

    def __enter__(self) -> "Failover":
        return self

    def __exit__(self, *_: object) -> None:
        self.replica.kill()

    def _await_promotion(self) -> None:
        def ports() -> set[int]:
            return {c.execute_command("SENTINEL MASTER", SERVICE)["port"] for c in self._clients}

        until(lambda: ports() == {self.replica.port})
        self._cluster.redis, self.replica = self.replica, self._cluster.redis

    def _has_settled(self) -> bool:
        if self.replica.client.info().get("slave0"):  # under load the sentinels may act unasked
            self._cluster.redis, self.replica = self.replica, self._cluster.redis
        return bool(self._cluster.redis.client.info().get("slave0", {}).get("state") == "online")

    def _sees_the_primary(self) -> bool:
        views = (client.execute_command("SENTINEL MASTER", SERVICE) for client in self._clients)
        return all(view["flags"] == "master" for view in views)

    def _follow(self) -> None:
        self.replica.client.config_set("repl-diskless-sync-delay", 0)
        self.replica.client.replicaof("127.0.0.1", self._cluster.redis.port)
        until(self._has_settled)

    def _could_fail_over(self, client: Any) -> bool:
        primary = client.execute_command("SENTINEL MASTER", SERVICE)
        replicas = client.execute_command("SENTINEL SLAVES", SERVICE)
        is_linked = any(r["flags"] == "slave" and r["master-link-status"] == "ok" for r in replicas)
        is_linked = is_linked and self._has_settled()
        return is_linked and (primary["flags"], primary["num-other-sentinels"]) == ("master", 2)

    def _start_sentinel(self, port: int, password: str, own_password: str) -> Process:
        lines = [
            f"port {port}",
            "bind 127.0.0.1",
            f"sentinel monitor {SERVICE} 127.0.0.1 {self._cluster.redis.port} 2",
            f"sentinel down-after-milliseconds {SERVICE} 2000",
            f"sentinel failover-timeout {SERVICE} 4000",
            f"sentinel auth-pass {SERVICE} {password}" if password else "",
            f"requirepass {own_password}" if own_password else "",
        ]
        file = self._cluster.folder / f"sentinel-{port}.conf"
        file.write_text("\n".join(lines) + "\n")
        sentinel = Process([find_server(), str(file), "--sentinel"], file.with_suffix(".log"))
        self._cluster.processes.append(sentinel)
        return sentinel
