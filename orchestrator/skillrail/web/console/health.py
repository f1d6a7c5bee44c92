"""The skills' health, checked in the background: importing them all takes seconds."""

import threading
import time

from skillrail.catalog.checks.health import Health, check_health
from skillrail.client.client import Client

MAX_AGE_SECONDS = 600


class HealthCache:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._began = 0.0
        self._checked: object = None
        #: The newest findings, by skill.
        self.found: dict[str, Health] = {}

    @property
    def is_under_way(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self, max_age: float = MAX_AGE_SECONDS) -> None:
        """Checks again if the findings are older than that, or the skills have changed."""
        catalog = self._client.admin.catalog
        with self._lock:
            catalog.refresh()
            skills = catalog.skills, catalog.problems
            is_fresh = skills == self._checked and time.monotonic() - self._began < max_age
            if not (is_fresh or self.is_under_way):
                self._began, self._checked = time.monotonic(), skills
                self._thread = threading.Thread(target=self._check, daemon=True)
                self._thread.start()

    def _check(self) -> None:
        self.found = {health.name: health for health in check_health(self._client.admin.catalog)}
