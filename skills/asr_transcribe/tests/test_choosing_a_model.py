import pytest

from asr_transcribe.model import size_named
from skillrail import SkillError
from skillrail.settings import BUNDLED
from skillrail.testing import run_skill

SKILL = BUNDLED / "skills" / "asr_transcribe"
RECORDING = BUNDLED / "examples" / "meeting" / "meeting.m4a"


def test_large_is_the_turbo_model():
    assert [size_named(name) for name in ("Large", "whisper medium", "large_v3")] == [
        "large-v3-turbo",
        "medium",
        "large-v3",
    ]


@pytest.mark.parametrize("model", ["huge", "someone/their-model", "../models"])
def test_an_input_can_name_only_a_size(model):
    with pytest.raises(SkillError) as raised:
        run_skill(SKILL, {"file": RECORDING, "model": model})
    assert raised.value.code == "UNKNOWN_MODEL"
