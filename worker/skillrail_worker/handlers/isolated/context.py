"""The guest's `Context`. What involves the skill's own functions or models is done here."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from skillrail.sdk.checkpoints import Checkpoints
from skillrail.sdk.config import read_config
from skillrail.sdk.lazy import lazy
from skillrail.sdk.values import leaves, to_json
from skillrail_worker.handlers.functions import schema_of, validated


class Context:
    """Any other attribute is that of the host's context."""

    def __init__(self, real: Any, host: Any, skill: str, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self._real, self._host, self._skill = real, host, skill
        self._checkpoints = Checkpoints(host)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._real, name)
        if name != "cancelled":
            vars(self)[name] = value
        return value

    def set(self, key: str, value: object) -> None:
        self._real.set(key, json.loads(to_json(value)))

    def checkpoint(self, name: str, fn: Callable[[], Any]) -> Any:
        return self._checkpoints.call(name, fn)

    def save(self, name: str, content: str | bytes | Path) -> Any:
        return self._real.save(name, content.absolute() if isinstance(content, Path) else content)

    def config_as(self, model: Any) -> Any:
        warn, describe = self.log.warning, self._host.describe
        config = read_config(model, self.config, self.inherited, self._skill, warn, describe)
        secrets = (value for value in leaves(config) if hasattr(value, "get_secret_value"))
        self._host.mask([str(secret.get_secret_value()) for secret in secrets])
        return config

    @lazy
    def llm(self) -> "Llm | None":
        real = self._real.llm
        return None if real is None else Llm(real, self._host.describe)


class Llm:
    def __init__(self, real: Any, describe: Callable[[Any], str]) -> None:
        self._real, self._describe = real, describe

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def json(
        self, system: str, user: str, shape: Any, check: Callable[[Any], object] | None = None
    ) -> Any:
        if isinstance(shape, dict):
            return self._real.json(system, user, shape, check)
        accepted = []

        def take(value: object) -> None:
            accepted.append(validated(shape, value, lambda e: ValueError(self._describe(e))))
            if check:
                check(accepted[-1])

        self._real.json(system, user, schema_of(shape), take)
        return accepted[-1]
