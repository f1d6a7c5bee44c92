"""The process behind `skillrail skills crash-test` and `assert_crash_safe`."""

import tempfile
from dataclasses import asdict

from skillrail.catalog.catalog import Catalog
from skillrail.client.crash_test import Reply
from skillrail.engine.failures import Failure
from skillrail.engine.plan import Plan
from skillrail.sdk.files import files_in
from skillrail.settings import Settings
from skillrail.store.versions import versions_in
from skillrail_worker.commands.protocol import Emit, serve
from skillrail_worker.crash_test.tester import CrashTester
from skillrail_worker.crash_test.walk import walk
from skillrail_worker.execution.journal import MemoryJournal


def crash_test(settings: Settings, job: tuple[Plan, dict[str, Reply]], emit: Emit) -> None:
    plan, replies = job
    with tempfile.TemporaryDirectory(prefix="skillrail-crash-test-") as scratch:
        # What the skill saves or keeps must not reach the real file store.
        apart = settings.model_copy(update={"storage_url": scratch, "storage_options": {}})
        for file in files_in(plan.inputs):
            apart.file_store().put(file.name, settings.file_store().local_path(file))
        tester = CrashTester(
            Catalog(settings),
            MemoryJournal(apart),
            replies=replies,
            on_attempt=lambda seconds: emit(time_limit=seconds),
        )
        try:
            walk(tester, plan)
            tester.note_unreached(version.partition(" ")[0] for version in versions_in(plan))
        except Failure as failure:
            if not (tester.requests or tester.findings):
                emit(error=failure.error.as_dict())
                return
            if plan.root.nodes[0].workflow:
                message = f"The workflow stopped early: {failure.error.message}"
                advice = "Test its later skills alone."
                tester.not_judged(plan.skills[0], message, advice, is_harmless=False)
    for pattern in replies.keys() - tester.used_patterns:
        message = f"No request matched the reply {pattern!r}."
        tester.not_judged(plan.skills[0], message, "Compare it with `requests`.", is_harmless=True)
    findings = [asdict(finding) for finding in tester.findings.values()]
    report = {"safe": tester.is_safe, "findings": findings, "requests": list(tester.requests)}
    emit(report=report | {"scenarios": tester.scenarios})


if __name__ == "__main__":
    serve(crash_test)
