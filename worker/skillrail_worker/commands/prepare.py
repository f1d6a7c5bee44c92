"""The process behind the doctor's check of models: it calls a skill's `prepare(ctx)`.

A `prepare` reports progress before it fetches anything, as `ctx.model` does. When downloads are
off, that first report raises, which stops the download and tells us that the model is missing.
"""

from skillrail.catalog.skill import Skill
from skillrail.sdk.context import Context
from skillrail.sdk.errors import SkillError, SkillrailError
from skillrail.sdk.values import Json
from skillrail.settings import Settings
from skillrail_worker.commands.protocol import Emit, serve
from skillrail_worker.execution.inline import standalone_context
from skillrail_worker.execution.journal import MemoryJournal
from skillrail_worker.handlers import hooks
from skillrail_worker.handlers.isolated.host import call_hook

CHECK_SECONDS = 120
#: How long a download or a conversion may go with no progress.
FETCH_SECONDS = 1800


class _Missing(BaseException):
    """Not an `Exception`, which a skill might take for a reason to try another source."""


def prepare(settings: Settings, job: tuple[Skill | None, bool], emit: Emit) -> None:
    """The job is a skill, or None for the planner, and whether to download."""
    skill, may_download = job
    emit(time_limit=FETCH_SECONDS if may_download else CHECK_SECONDS)
    logs: list[Json] = []

    def on_event(progress: object = None, log: Json | None = None, **_: object) -> None:
        if log:
            logs.append(log)
        elif progress and not may_download:
            raise _Missing
        elif progress:
            emit(progress=progress, time_limit=FETCH_SECONDS)

    ctx = standalone_context("prepare", skill, MemoryJournal(settings, on_event))
    outcome: Json
    try:
        is_ready = call_hook(hooks.prepare, skill, ctx) if skill else _fetch_encoder(settings, ctx)
        outcome = {"ready": is_ready}
    except _Missing:
        from huggingface_hub.constants import HF_HUB_OFFLINE

        outcome = {"missing": True, "is_offline": HF_HUB_OFFLINE}
    except SkillrailError as error:
        outcome = {"error": error.as_dict()}
    except Exception as error:
        advice = "Check the skill's `prepare`, and the free disk space."
        outcome = {"error": SkillError(repr(error), suggestion=advice).as_dict()}
    emit(outcome=outcome | {"logs": logs})


def _fetch_encoder(settings: Settings, ctx: Context) -> bool:
    from skillrail.planning.retrieval.encoder import MODEL_FILES

    ctx.model(settings.planning.encoder, MODEL_FILES)
    return True


if __name__ == "__main__":
    serve(prepare)
