"""Which device is chosen, and what is said of it. No test here has a GPU: its count is faked."""

from unittest import mock

import ctranslate2
import pytest

from asr_transcribe import model
from skillrail import SkillError


@pytest.mark.parametrize(
    ("wanted", "gpus", "has_cublas", "chosen", "level", "why"),
    [
        ("auto", 0, True, "cpu", "info", "no NVIDIA GPU"),
        ("auto", 1, False, "cpu", "warning", "pip install nvidia-cublas-cu12"),
        ("auto", 1, True, "cuda", "info", "on the GPU"),
        ("cpu", 1, True, "cpu", "info", "as the config says"),
    ],
)
def test_the_log_says_which_device_and_why(
    monkeypatch, wanted, gpus, has_cublas, chosen, level, why
):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: gpus)
    monkeypatch.setattr(model, "_load_cublas", lambda: has_cublas)
    ctx = mock.Mock()
    assert model.choose_device(wanted, ctx) == chosen
    assert why in getattr(ctx.log, level).call_args.args[0]


def test_a_gpu_that_was_asked_for_is_never_replaced_by_the_cpu(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 0)
    with pytest.raises(SkillError, match="no NVIDIA GPU"):
        model.choose_device("cuda", mock.Mock())
