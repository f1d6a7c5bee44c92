"""The API's routes for pausing skills."""

from fastapi import APIRouter

from skillrail.client import models
from skillrail.web.auth import CallersClient

router = APIRouter(tags=["skills"])


@router.get("/skills/paused")
def list_paused(client: CallersClient) -> list[models.Pause]:
    return client.paused()


@router.post("/skills/{name}/pause")
def pause(client: CallersClient, name: str) -> models.Pause:
    """Holds the skill's steps on every worker. It needs the permission `skills.pause`."""
    return client.pause(name)


@router.post("/skills/{name}/resume")
def resume(client: CallersClient, name: str) -> models.Pause:
    """Lets its steps go on. It needs the permission `skills.pause`."""
    return client.resume(name)
