"""The console: pages rendered here, with no build step and nothing loaded from elsewhere."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from skillrail.client.client import Client
from skillrail.web.console import control, login, minutes, new_run, overview, runs, skills
from skillrail.web.console.health import HealthCache
from skillrail.web.console.render import error_answer, is_for_the_console

__all__ = ["error_answer", "is_for_the_console", "mount"]


def mount(app: FastAPI, client: Client) -> None:
    app.state.checkup = HealthCache(client)
    for routes in (overview, runs, skills, new_run, minutes, control, login):
        app.include_router(routes.router, include_in_schema=False)
    app.mount("/console/static", StaticFiles(directory=Path(__file__).with_name("static")))
