"""The process behind `skillrail skills call`."""

import json
import sys
import time
from dataclasses import dataclass
from typing import Any

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.process import SECRETS_MARK
from skillrail.engine.failures import Failure
from skillrail.engine.plan import Plan
from skillrail.settings import Settings
from skillrail_worker.commands.protocol import Tell, serve
from skillrail_worker.execution.inline import InlineRunner, MemoryJournal


@dataclass(kw_only=True)
class _TellingJournal(MemoryJournal):
    tell: Tell

    def mask(self, secrets: list[str]) -> None:
        self.tell(secrets=secrets)
        print(SECRETS_MARK + json.dumps(secrets), file=sys.stderr)

    def progress(self, done: float, total: float | None, label: str | None) -> None:
        self.tell(progress=[done, total, label])

    def log(self, level: str, message: str, fields: dict[str, Any]) -> None:
        self.tell(log={"level": level, "message": message, "fields": fields})

    def rate_limit(self, key: str, limit: int, seconds: float) -> float:
        if wait := super().rate_limit(key, limit, seconds):
            self.tell(more_time=wait)
        return wait


def call_once(settings: Settings, plan: Plan, tell: Tell) -> None:
    spot = InlineRunner(
        Catalog(settings),
        settings.today(),
        _TellingJournal(tell=tell),
        on_call=lambda contract: tell(time_limit=contract.timeout, skill=contract.name),
    )
    started = time.monotonic()
    try:
        result = spot.run(plan)
    except Failure as failure:
        tell(error=failure.error.as_dict(), traceback=failure.traceback)
        return
    meta = {
        "version": spot.catalog.get(plan.skills[0]).manifest.version,
        "duration_ms": round((time.monotonic() - started) * 1000),
        "degraded": spot.degraded,
    }
    tell(result=result, meta=meta)


if __name__ == "__main__":
    serve(call_once)
