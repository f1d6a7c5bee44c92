"""Finds a model on this machine, or downloads it from Hugging Face with a progress bar."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from filelock import FileLock

from skillrail.sdk.errors import SkillError, SkillrailError, TransientError
from skillrail.sdk.packages import require

Progress = Callable[[float, float | None, str | None], None]

#: How long the hub may take to answer the first request.
ANSWER_SECONDS = 15.0
#: How long a download may go without a byte, unless HF_HUB_DOWNLOAD_TIMEOUT allows more.
STALL_SECONDS = 60.0


def fetch_model(name: str, files: Sequence[str] | None, progress: Progress) -> Path:
    """The folder of a model. `name` is a folder or a repository; `files` are glob patterns."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return folder

    require("models")
    from huggingface_hub import constants

    patterns = list(files) if files else None
    try:
        if cached := _complete_copy(name, patterns):
            return cached
        progress(0, None, f"Downloading {name}")
        # One download at a time: a process that waited on another's would take it for a stall.
        with FileLock(Path(constants.HF_HUB_CACHE, ".locks", "skillrail", f"{name}.lock")):
            return _complete_copy(name, patterns) or _download(name, patterns, progress)
    except SkillrailError:
        raise
    except Exception as error:  # the hub client raises from several unrelated hierarchies
        raise _explain(name, error) from error


def _complete_copy(name: str, patterns: list[str] | None) -> Path | None:
    from huggingface_hub import constants, get_cached_repo_tree, snapshot_download
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

    try:
        if not constants.HF_HUB_OFFLINE:
            get_cached_repo_tree(name)  # without this listing, half a copy passes for a whole one
        return Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
    except (CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
        return None


def _download(name: str, patterns: list[str] | None, progress: Progress) -> Path:
    from huggingface_hub import HfApi, constants, snapshot_download
    from tqdm import tqdm

    # Xet fetches from Hugging Face's own storage, which is what a mirror is there to avoid.
    if constants.ENDPOINT != "https://huggingface.co" and "HF_HUB_DISABLE_XET" not in os.environ:
        constants.HF_HUB_DISABLE_XET = True
    # `snapshot_download` sets no time limit on its first request, and hides why it failed.
    HfApi().model_info(name, timeout=ANSWER_SECONDS)
    byte_bars: list[Any] = []

    class SilentBar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})
            if options.get("unit") == "B":
                byte_bars.append(self)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0

    download = _in_background(
        lambda: snapshot_download(name, allow_patterns=patterns, tqdm_class=SilentBar)
    )
    patience = max(STALL_SECONDS, constants.HF_HUB_DOWNLOAD_TIMEOUT)
    seen, seen_at = 0, time.monotonic()
    while True:
        finished, _ = wait([download], timeout=0.25)
        done = max((bar.n for bar in byte_bars), default=0)
        total = max((bar.total or 0 for bar in byte_bars), default=0)
        if done != seen:
            seen, seen_at = done, time.monotonic()
            progress(done, max(done, total), f"Downloading {name} ({total / 1e6:.0f} MB)")
        if finished:
            return Path(download.result())
        if time.monotonic() - seen_at > patience:
            raise TimeoutError(f"nothing arrived for {patience:.0f} s")


def _in_background(work: Callable[[], str]) -> Future[str]:
    """Not an executor, whose threads would keep the process from ending after a stall."""
    future: Future[str] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _explain(name: str, error: Exception) -> SkillrailError:
    from huggingface_hub.errors import HFValidationError, OfflineModeIsEnabled

    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, HFValidationError) or status in (401, 403, 404):
        return SkillError(
            f"The model {name} is neither a folder nor a Hugging Face repository open to you.",
            code="MODEL_NOT_FOUND",
            suggestion="Check the model's name in the settings. A private one needs HF_TOKEN.",
        )
    if isinstance(error, OfflineModeIsEnabled):
        return SkillError(
            f"The model {name} is not on this machine, and HF_HUB_OFFLINE forbids a download.",
            code="MODEL_UNAVAILABLE",
            suggestion="Unset HF_HUB_OFFLINE and download it once.",
            hints={"doctor": {"download": True}},
        )
    cause = f"HTTP {status}" if status else str(error).partition("\n")[0] or type(error).__name__
    return TransientError(
        f"The model {name} could not be downloaded: {cause}",
        code="MODEL_UNAVAILABLE",
        suggestion="Check the network and the free disk space, set HF_ENDPOINT to a mirror, "
        "or name a local folder as the model in the settings.",
        applied=False,
    )
