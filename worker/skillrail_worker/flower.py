"""The process behind `skillrail flower`: Flower on our broker, with our key prefix."""

import os
import sys

from flower.command import flower

from skillrail.local.stack import Stack
from skillrail.settings import load_settings
from skillrail_worker.celery_app import make_app


def main() -> None:
    from celery.bin.celery import celery

    settings = load_settings()
    # The console links to tasks, so they must outlast a restart.
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.environ.setdefault("FLOWER_PERSISTENT", "true")
    os.environ.setdefault("FLOWER_DB", str(settings.home / "flower"))
    os.environ.setdefault("FLOWER_STATE_SAVE_INTERVAL", "60000")
    app = make_app(Stack(settings).url, settings.key_prefix)
    app.set_default()
    celery.add_command(flower)
    celery.main(["flower", *sys.argv[1:]], prog_name="skillrail")


if __name__ == "__main__":
    main()
