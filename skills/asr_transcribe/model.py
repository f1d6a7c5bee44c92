"""Finds the Whisper model in CTranslate2's format, and keeps it loaded on the best device."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field

from skillrail import Context, SkillError, TransientError

_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large-(v2|v3|v3-turbo)")
#: Systran, who convert the others, have no copy of this one. faster-whisper names the same.
_CONVERTED = {"large-v3-turbo": "mobiuslabsgmbh/faster-whisper-large-v3-turbo"}
_SHORT_NAMES = dict.fromkeys(["large", "turbo", "large-turbo"], "large-v3-turbo")
_FILES = ["*.json", "*.txt", "model.bin", "model.safetensors"]


_INSTALL = "Install it with `pip install nvidia-cublas-cu12`; PyTorch's CUDA 13 does not serve."


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str = "small"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int = Field(0, ge=0)  # 0 leaves it to CTranslate2: OMP_NUM_THREADS, else up to four


def size_named(written: str) -> str:
    """Whoever submits a run may choose a size, but not make a worker load any repository."""
    name = re.sub(r"[\s_]+", "-", written.strip().lower()).removeprefix("whisper-")
    if _SIZE.fullmatch(name := _SHORT_NAMES.get(name, name)):
        return name
    raise SkillError(
        f"{written!r:.100} is not a size of Whisper.",
        code="UNKNOWN_MODEL",
        suggestion="Give tiny, base, small, medium, large or large-v3. "
        "Name any other model in skills.asr_transcribe.config.model.",
    )


def model_folder(name: str, ctx: Context) -> Path:
    """`name` is a size, a repository or a folder, in CTranslate2's format or Transformers'."""
    if _SIZE.fullmatch(name):
        original = f"openai/whisper-{name}"
        if not _conversion_of(original).exists():
            try:
                return ctx.model(_CONVERTED.get(name, f"Systran/faster-whisper-{name}"), _FILES)
            except (SkillError, TransientError) as error:
                ctx.log.info(f"Converting {original} instead. {error.message}")
        name = original
    if not (converted := _conversion_of(name)).exists():
        folder = ctx.model(name, _FILES)
        if (folder / "model.bin").exists():
            return folder
        ctx.progress(0, None, f"Converting {name}, once")
        _convert(name, folder, converted)
    return converted


def load_model(config: Config, ctx: Context) -> Any:
    device, folder = choose_device(config.device, ctx), model_folder(config.model, ctx)
    model, why_not_gpu = _loaded(folder, config, device)
    if why_not_gpu:
        ctx.log.warning(f"The GPU failed, so speech is transcribed on the CPU: {why_not_gpu}")
    return model


@lru_cache(maxsize=1)
def _loaded(folder: Path, config: Config, device: str) -> tuple[Any, str | None]:
    from faster_whisper import WhisperModel

    try:
        model = WhisperModel(str(folder), device, compute_type="int8", cpu_threads=config.threads)
        if device == "cuda":  # a GPU that cannot run the model still loads it
            features = model.feature_extractor
            model.encode(features(np.zeros(features.n_samples, np.float32), padding=0))
        return model, None
    except (RuntimeError, ValueError) as error:
        if device == "cuda" and config.device == "auto":
            return _loaded(folder, config, "cpu")[0], str(error)
        raise SkillError(
            f"The model {config.model} did not load on the device {device}: {error}",
            code="MODEL_UNUSABLE",
            suggestion=f"Check skills.asr_transcribe.config, and the files in {folder}.",
        ) from error


def _conversion_of(name: str) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    folder = Path(name).expanduser()
    source = str(folder.resolve()) if folder.is_dir() else name
    return Path(HF_ASSETS_CACHE, "skillrail", "whisper", source.replace("/", "--"), "int8")


def _convert(name: str, source: Path, target: Path) -> None:
    """In another process, since the converter takes a gigabyte that Python would not give back."""
    with FileLock(target.with_suffix(".lock")):
        if target.exists():
            return
        for abandoned in target.parent.glob("partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        partial = target.with_name(f"partial-{os.getpid()}")
        command = [sys.executable, "-P", "-m", "ctranslate2.converters.transformers"]
        command += ["--model", str(source), "--output_dir", str(partial), "--quantization", "int8"]
        command += ["--copy_files", "tokenizer.json", "preprocessor_config.json"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise SkillError(
                f"{name} could not be converted to CTranslate2's format: {cause}",
                code="MODEL_UNUSABLE",
                suggestion="Name a Whisper model in skills.asr_transcribe.config.model.",
            )
        partial.rename(target)


def choose_device(wanted: str, ctx: Context) -> str:
    """`cpu` or `cuda`. The log says why."""
    import ctranslate2

    if wanted == "cpu":
        ctx.log.info("Speech is transcribed on the CPU, as the config says.")
    elif not ctranslate2.get_cuda_device_count():
        if wanted == "cuda":
            raise _unusable("no NVIDIA GPU is visible", "Check the driver, or set `device: auto`.")
        ctx.log.info("Speech is transcribed on the CPU: no NVIDIA GPU is visible.")
    elif not _load_cublas():
        if wanted == "cuda":
            raise _unusable("CUDA 12's cuBLAS is missing", _INSTALL)
        ctx.log.warning(
            f"Speech is transcribed on the CPU: the GPU needs CUDA 12's cuBLAS. {_INSTALL}"
        )
    else:
        ctx.log.info("Speech is transcribed on the GPU: one is visible, and cuBLAS loads.")
        return "cuda"
    return "cpu"


def _load_cublas() -> bool:
    """CTranslate2 asks for it by name, which finds pip's copy only once that is loaded."""
    name = "libcublas.so.12"
    copies = [copy for folder in sys.path for copy in Path(folder).glob(f"nvidia/cublas/*/{name}")]
    for library in (*copies, name):
        with suppress(OSError):
            ctypes.CDLL(str(library))
            return True
    return False


def _unusable(why: str, suggestion: str) -> SkillError:
    message = f"The config asks for `device: cuda`, but {why}."
    return SkillError(message, code="MODEL_UNUSABLE", suggestion=suggestion)
