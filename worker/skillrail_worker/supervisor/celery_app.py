"""Celery, set up to be only a way of waking workers. The record in Redis does the rest."""

import ssl
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from celery import Celery
from redis.connection import parse_url

from skillrail.store.connection import CONNECT_TIMEOUT_SECONDS, broker_prefix
from skillrail.store.sentinel import Sentinels, is_sentinel_url
from skillrail_worker.supervisor.transport import LANES, SILENCE_SECONDS


def make_app(redis_url: str, key_prefix: str, kind: type[Celery] = Celery) -> Celery:
    app = kind("skillrail")
    sentinels = Sentinels(redis_url) if is_sentinel_url(redis_url) else None
    failover = sentinels and {
        "master_name": sentinels.service,
        "sentinel_kwargs": sentinels.options,
    }
    app.conf.update(
        **(_behind(sentinels) if sentinels else _broker(redis_url)),
        broker_transport_options={
            **(failover or {}),
            "global_keyprefix": broker_prefix(key_prefix),
            "socket_timeout": SILENCE_SECONDS,
            "socket_connect_timeout": CONNECT_TIMEOUT_SECONDS,
            "socket_keepalive": not redis_url.startswith("unix"),
            # The reconciler sends lost messages again, so the transport need not track them.
            "ack_emulation": False,
            "priority_steps": sorted(LANES.values()),
            "interval_start": 0,
            "interval_max": 0.5,
        },
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        task_default_queue="default",
        task_ignore_result=True,
        # A busy worker must not hold steps that an idle one could take.
        worker_disable_prefetch=True,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # only for `acks_late`: none
        worker_max_memory_per_child=1,  # not kilobytes here: see `_Child` in execution/child.py
        worker_lost_wait=0.2,
        worker_proc_alive_timeout=60,
        worker_disable_rate_limits=True,
        worker_send_task_events=True,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app


def _behind(sentinels: Sentinels) -> dict[str, Any]:
    settings = _broker(sentinels.url)
    login, _, database = settings["broker_url"].partition("://")[2].rpartition("primary/")
    hosts = (
        f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        for host, port in sentinels.addresses
    )
    return settings | {
        "broker_url": ";".join(f"sentinel://{login}{host}/{database}" for host in hosts)
    }


def _broker(redis_url: str) -> dict[str, Any]:
    """redis-py's URL as kombu wants it."""
    parts = urlsplit(redis_url)
    query = dict(parse_qsl(parts.query))
    if parts.scheme == "unix":
        login = f"{parts.netloc.rpartition('@')[0]}@" if "@" in parts.netloc else ""
        return {
            "broker_url": f"redis+socket://{login}{parts.path}?virtual_host={query.get('db', 0)}"
        }
    database = query.get("db") or parts.path.strip("/") or 0
    settings: dict[str, Any] = {"broker_url": f"{parts.scheme}://{parts.netloc}/{database}"}
    if parts.scheme == "rediss":
        # Left to itself, kombu would not check the certificate.
        required = ssl.VerifyMode[f"CERT_{query.get('ssl_cert_reqs', 'required').upper()}"]
        options = parse_url(redis_url)  # type: ignore[no-untyped-call]
        tls = {name: value for name, value in options.items() if name.startswith("ssl_")}
        settings["broker_use_ssl"] = tls | {"ssl_cert_reqs": required}
    return settings
