"""Whether Whisper can run on this machine's GPU."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

from skillrail import Context, SkillError

_INSTALL = "Install it with `pip install nvidia-cublas-cu12`; PyTorch's CUDA 13 does not serve."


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
