"""The process behind `skillrail flower`: Flower on our broker, with our key prefix."""

import os
import secrets
import sys

from flower.command import flower
from flower.events import Events
from flower.views.monitor import Metrics
from tornado.options import options
from tornado.web import authenticated

from skillrail.local.stack import Stack
from skillrail.sdk.private import private_folder
from skillrail.settings import Settings, load_settings
from skillrail.store.store import Store
from skillrail_worker.flower_tasks import LostTasks
from skillrail_worker.supervisor.celery_app import make_app


def main() -> None:
    from celery.bin.celery import celery

    settings = load_settings()
    # The console links to tasks, so they must outlast a restart.
    private_folder(settings.home)
    os.umask(0o077)
    os.environ.setdefault("FLOWER_PERSISTENT", "true")
    os.environ.setdefault("FLOWER_DB", str(settings.home / "flower"))
    os.environ.setdefault("FLOWER_STATE_SAVE_INTERVAL", "60000")
    if logins := _logins(settings):
        options.basic_auth = logins
        Metrics.get = authenticated(Metrics.get)  # Flower leaves this one page open
    stack = Stack(settings)
    _end_lost_tasks(stack.store())
    app = make_app(stack.url, settings.key_prefix)
    app.set_default()
    celery.add_command(flower)
    celery.main(["flower", *sys.argv[1:]], prog_name="skillrail")


def _end_lost_tasks(store: Store) -> None:
    start = Events.start

    def start_both(events: Events) -> None:
        start(events)
        LostTasks(events.state, store).start()

    Events.start = start_both


def _logins(settings: Settings) -> list[str]:
    """Where the API needs a token, so does Flower: one with every right, as it stops workers."""
    if os.environ.get("FLOWER_BASIC_AUTH") or not (settings.api_token or settings.api_tokens):
        return []
    tokens = {name: t.token for name, t in settings.api_tokens.items() if "*" in t.permissions}
    if settings.api_token:
        tokens["skillrail"] = settings.api_token
    if not tokens:
        password = secrets.token_urlsafe()
        print(f"Sign in to Flower as skillrail, with the password {password}", file=sys.stderr)
        return [f"skillrail:{password}"]
    print(f"Sign in to Flower as {' or '.join(tokens)}, with its API token.", file=sys.stderr)
    return [f"{name}:{token.get_secret_value()}" for name, token in tokens.items()]


if __name__ == "__main__":
    main()
