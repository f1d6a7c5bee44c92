"""A run's changes as they happen."""

import time

from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.views import run_view
from skillrail.sdk.errors import Unavailable

MIN_PAUSE_SECONDS, IDLE_PAUSE_SECONDS = 0.1, 0.5
#: Reading a large run takes at most about a tenth of the time.
PAUSE_PER_READ = 10


class Changes:
    """Look, pause for `pause`, and look again, until `is_over`."""

    def __init__(self, backend: Backend, run_id: str) -> None:
        self._backend = backend
        self._run_id = run_id
        self._seen: models.Run | None = None
        self.pause = 0.0
        self.is_over = False

    def look(self) -> models.Run | None:
        """The run if it has changed. Only its end comes with results, which can be large."""
        began = time.monotonic()
        try:
            run = self._backend.get(self._run_id)
            view = run_view(run, self._backend.viewer(), with_results=run.state.has_ended)
        except Unavailable:
            self.pause = IDLE_PAUSE_SECONDS
            return None
        is_idle = run.state.is_at_rest or run.state == "sleeping"
        least = IDLE_PAUSE_SECONDS if is_idle else MIN_PAUSE_SECONDS
        self.is_over = run.state.has_ended
        self.pause = 0 if self.is_over else max(least, PAUSE_PER_READ * (time.monotonic() - began))
        seen, self._seen = self._seen, view
        return None if view == seen else view
