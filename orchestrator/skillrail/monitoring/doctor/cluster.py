"""Whether Redis, the file store and the workers can be reached from here."""

from collections.abc import Iterator
from pathlib import Path

from skillrail.local.append_only_file import newest_file, torn_parts
from skillrail.local.redis_server import damage, find_server
from skillrail.monitoring.doctor.finding import Finding
from skillrail.sdk.errors import SkillrailError
from skillrail.store.storage_check import Verdict, inspect_storage, write_marker
from skillrail.store.store import Store


def outage(store: Store) -> SkillrailError | None:
    try:
        store.workers()
    except SkillrailError as error:
        return error
    return None


def explain_outage(error: SkillrailError, is_private: bool, home: Path) -> Iterator[Finding]:
    if not is_private or error.code != "REDIS_UNAVAILABLE":
        yield Finding.of(error)
    elif beyond_repair := damage(home):
        yield Finding.of(beyond_repair)
    elif (file := newest_file(home / "redis")) and torn_parts(file):
        yield Finding(
            "warning",
            f"The private Redis's file has an unfinished write, as after a power cut: {file}.",
            "Run `skillrail runs`: a start drops that write, and keeps a copy of the file.",
        )
    else:
        yield Finding("ok", f"A private Redis will start when it is needed, from {find_server()}.")


def check_files(store: Store, *, with_redis: bool) -> Iterator[Finding]:
    files = store.payloads.files
    files.delete(write_marker(store))
    if with_redis and (problem := (seen := inspect_storage(store)).problem()):
        yield Finding.of(problem, "error" if seen.verdict is Verdict.FOREIGN else "warning")
    else:
        yield Finding("ok", f"Files can be written to {files.name}, and deleted.")


def check_workers(store: Store, is_private: bool) -> Iterator[Finding]:
    workers, load = store.workers(), store.load()
    for skill, pause in sorted(load.paused.items()):
        yield Finding(
            "warning",
            f"{skill} is paused, by {pause.by}. Steps held: {load.held('paused', skill=skill)}.",
            f"Resume it with `skillrail resume {skill}`.",
        )
    if workers:
        yield Finding("ok", f"Live workers: {len(workers)}.")
    elif asleep := load.sleeping + load.held("concurrency", "rate_limit"):
        yield Finding(
            "warning",
            f"No worker is running, so no timer fires. Sleeping steps: {asleep}.",
            f"Start one with `skillrail {'up' if is_private else 'worker'}`.",
        )
    elif is_private:
        yield Finding("ok", "A private worker will start when it is needed.")
        return
    else:
        yield Finding("warning", "No worker is running.", "Start one with `skillrail worker`.")
    for name, queue in sorted(load.queues.items()):
        if queue.depth and not any(worker.serves(name) for worker in workers):
            yield Finding(
                "error",
                f"No worker takes the queue {name}. Steps waiting: {queue.depth}.",
                f"Start `skillrail worker -Q {name}`.",
            )
        if queue.blocked:
            yield Finding(
                "error",
                f"No worker on the queue {name} has the skill for some steps: {queue.blocked}.",
                "`skillrail runs --state queued` lists them, and `skillrail status RUN` says why.",
            )
    if load.dead_letters:
        yield Finding(
            "warning",
            f"Dead letters that wait for a person: {load.dead_letters}.",
            "`skillrail dlq list` shows each, and how to settle it.",
        )
