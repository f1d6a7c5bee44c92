"""The process behind the doctor's look at models: it calls a skill's `prepare(ctx)`.

A `prepare` reports progress before it fetches anything, as `ctx.model` does. So without leave to
download, the first report both shows that a model is missing and stops the fetch.
"""

import asyncio
import inspect
from dataclasses import dataclass

from skillrail.catalog.skill import Skill
from skillrail.sdk.context import Context
from skillrail.sdk.errors import SkillError, SkillrailError
from skillrail.sdk.values import Json
from skillrail.settings import Settings
from skillrail_worker.commands.protocol import Tell, serve
from skillrail_worker.execution.inline import MemoryJournal
from skillrail_worker.handlers.loader import load_module

LOOK_SECONDS = 120
#: How long a download or a conversion may go with no progress.
FETCH_SECONDS = 1800


class _Missing(BaseException):
    """Not an `Exception`, which a skill might take for a reason to try another source."""


@dataclass(kw_only=True)
class _Watching(MemoryJournal):
    tell: Tell
    may_download: bool

    def progress(self, done: float, total: float | None, label: str | None) -> None:
        if not self.may_download:
            raise _Missing
        self.tell(progress=[done, total, label], time_limit=FETCH_SECONDS)


def prepare(settings: Settings, order: tuple[Skill | None, bool], tell: Tell) -> None:
    """The order is a skill, or None for the planner, and whether to download."""
    skill, may_download = order
    tell(time_limit=FETCH_SECONDS if may_download else LOOK_SECONDS)
    journal = _Watching(tell=tell, may_download=may_download)
    ctx = Context(
        run_id="prepare",
        attempt=1,
        idempotency_key="prepare",
        today=settings.today(),
        config=settings.for_skill(skill.manifest.name).config if skill else {},
        visible={},
        settings=settings,
        files=settings.file_store(),
        journal=journal,
        skill=skill.manifest.name if skill else "planner",
    )
    outcome: Json
    try:
        outcome = {"ready": _prepare_skill(skill, ctx) if skill else _fetch_encoder(settings, ctx)}
    except _Missing:
        from huggingface_hub.constants import HF_HUB_OFFLINE

        outcome = {"missing": True, "is_offline": HF_HUB_OFFLINE}
    except SkillrailError as error:
        outcome = {"error": error.as_dict()}
    except Exception as error:
        advice = "Check the skill's `prepare`, and the free disk space."
        outcome = {"error": SkillError(repr(error), suggestion=advice).as_dict()}
    tell(outcome=outcome | {"logs": journal.logs})


def _prepare_skill(skill: Skill, ctx: Context) -> bool:
    """False if it has no such hook: a `prepare(rows)` is the skill's own business."""
    hook = getattr(load_module(skill, "main"), "prepare", None)
    if not (callable(hook) and list(inspect.signature(hook).parameters) == ["ctx"]):
        return False
    if inspect.iscoroutine(work := hook(ctx)):
        asyncio.run(work)
    return True


def _fetch_encoder(settings: Settings, ctx: Context) -> bool:
    from skillrail.planning.retrieval.encoder import MODEL_FILES

    ctx.model(settings.planning.encoder, MODEL_FILES)
    return True


if __name__ == "__main__":
    serve(prepare)
