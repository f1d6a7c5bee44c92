"""The config that a step gets."""

from collections.abc import Iterable

from skillrail.sdk.values import Json
from skillrail.settings import Settings


def layered_config(settings: Settings, names: Iterable[str | None]) -> Json:
    """Each one's over those before it: the workflows from the outermost, then the skill."""
    return {k: v for name in names if name for k, v in settings.for_skill(name).config.items()}
