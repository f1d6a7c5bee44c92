"""The console: pages rendered here, with one stylesheet and one script."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from skillrail.client.client import Client
from skillrail.web.console import control, login, pages, submit
from skillrail.web.console.health import HealthCache
from skillrail.web.console.render import error_page, wants_a_page

__all__ = ["error_page", "mount", "wants_a_page"]


def mount(app: FastAPI, client: Client) -> None:
    app.state.checkup = HealthCache(client)
    for routes in (pages, control, login, submit):
        app.include_router(routes.router, include_in_schema=False)
    app.mount("/console/static", StaticFiles(directory=Path(__file__).with_name("static")))
