"""Keeps Celery's consumer in step with the pool and the queues, also after a reconnect."""

from collections.abc import Callable
from typing import Any

from celery import Celery, bootsteps
from celery.worker import state
from celery.worker.consumer import Consumer

from skillrail_worker.supervisor.transport import Channel

CHECK_SECONDS = 0.5
#: How long an event for Flower waits for others to go with.
EVENT_BATCH_SECONDS = 0.05


class Reconnecting(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Tries twice a second, where Celery would wait ever longer, up to half a minute."""
        conn.ensure_connection(
            interval_start=CHECK_SECONDS, interval_step=0, callback=state.maybe_shutdown
        )
        self.first_connection_attempt = False
        return conn


def maintain_consumer(app: Celery, queues: Callable[[], list[str]]) -> None:
    """`queues` may grow while the worker runs."""

    class Maintenance(bootsteps.StartStopStep):
        # Called anew after each reconnect, which erases the event loop's timers.
        def register_with_event_loop(self, consumer: Any, hub: Any) -> None:
            _remember_busy_children(consumer.pool._pool)
            _batch_events(consumer, hub)
            _send_events_only_if_heard(consumer.event_dispatcher)
            # Frees a killed child's slot sooner than Celery's own five seconds.
            hub.call_repeatedly(CHECK_SECONDS, consumer.pool.maintain_pool)
            hub.call_repeatedly(CHECK_SECONDS, _consume_new_queues, consumer, queues)

    app.steps["consumer"].add(Maintenance)


def _remember_busy_children(pool: Any) -> None:
    """A reconnect makes Celery forget them, and then queue new steps behind running ones."""
    state.reserved_requests |= state.active_requests
    for job in pool._cache.values():
        if job._accepted and not job.ready() and not job._worker_lost and job._write_to:
            pool._busy_workers.add(job._write_to.inqW_fd)


def _batch_events(consumer: Any, hub: Any) -> None:
    """Sent one by one, they take half of the parent's time."""
    is_due = False

    def flush() -> None:
        nonlocal is_due
        is_due = False
        consumer._flush_events()

    def flush_soon() -> None:
        nonlocal is_due
        if not is_due:
            is_due = True
            hub.call_later(EVENT_BATCH_SECONDS, flush)

    consumer.event_dispatcher.on_send_buffered = flush_soon
    consumer.event_dispatcher.buffer_limit = 1000


def _send_events_only_if_heard(dispatcher: Any) -> None:
    """Heartbeats always go out, and Flower asks for one as it starts. They show who listens."""

    def follow(listeners: int) -> None:
        dispatcher.groups = {"worker", "task"} if listeners else {"worker"}

    Channel.on_published = follow


def _consume_new_queues(consumer: Any, queues: Callable[[], list[str]]) -> None:
    for queue in queues():
        if consumer.task_consumer and not consumer.task_consumer.consuming_from(queue):
            consumer.add_task_queue(queue)
