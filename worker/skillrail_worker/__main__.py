"""The process behind `skillrail worker`."""

import argparse
import logging
import os
import signal
import sys
import time
import warnings

from skillrail.client.hints import shown
from skillrail.local.processes import handed_settings
from skillrail.local.stack import Stack
from skillrail.sdk.errors import Refusal, SkillrailError, Unavailable
from skillrail.sdk.secrets import Redactor
from skillrail.settings import BUNDLED, load_settings
from skillrail.store.storage_check import check_shared_store
from skillrail.store.store import Store
from skillrail.triggers.alerts import ALERT_SKILL
from skillrail_worker.supervisor.logs import configure_logging
from skillrail_worker.supervisor.periodic import every
from skillrail_worker.supervisor.worker import PERIODIC_SECONDS, Worker

START_TIMEOUT_SECONDS = 10


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("-c", dest="concurrency", type=int)
    parser.add_argument("-Q", dest="queues", default="")
    parser.add_argument("--pool-of", help="the worker that this one takes a queue for")
    parser.add_argument("--private", action="store_true", help="stop the stack once it is idle")
    args = parser.parse_args()

    settings = handed_settings() if args.pool_of or args.private else load_settings()
    if settings.alerts_channel and not settings.builtin_skills and not args.pool_of:
        settings.skills_path.insert(0, BUNDLED / "skills" / ALERT_SKILL)
    configure_logging(Redactor(settings))
    # Celery's warning for root is about pickled messages, and ours are JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    stack = Stack(settings, tell=logging.getLogger("skillrail_worker").warning)
    queues = args.queues.replace(",", " ").split()
    worker = Worker(settings, stack.url, queues, args.concurrency, args.pool_of)
    if not args.pool_of:
        if stack.is_private:
            every(PERIODIC_SECONDS, stack.revive_redis)
        _wait_for_store(worker.store)
    if args.private:
        every(PERIODIC_SECONDS, lambda: _drain_if_unused(stack, worker.store))
    worker.run()
    if args.private:
        stack.retire(worker.store)


def _wait_for_store(store: Store) -> None:
    """Gives a Redis that is starting at the same time a few seconds, then says what is wrong."""
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while True:
        try:
            return check_shared_store(store)
        except Unavailable as error:
            if error.code == "REDIS_FULL":  # only a worker's sweeps can make room
                return None
            if error.code != "REDIS_UNAVAILABLE" or time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _drain_if_unused(stack: Stack, store: Store) -> None:
    if stack.is_unused(store):
        os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    try:
        main()
    except SkillrailError as error:
        said = "Error {code}: {message}\nWhat to do: {suggestion}"
        print(said.format_map(shown(error, "terminal")), file=sys.stderr)
        sys.exit(2 if isinstance(error, Refusal) else 1)
