"""The API's routes for the versions of skills that runs hold."""

from fastapi import APIRouter

from skillrail.client import models
from skillrail.web.auth import CallersClient

router = APIRouter(tags=["skills"])


@router.get("/skills/versions")
def list_versions(client: CallersClient) -> list[models.SkillVersion]:
    return client.versions()


@router.post("/skills/{name}/versions/{version}/withdraw")
def withdraw(client: CallersClient, name: str, version: str) -> models.SkillVersion:
    """No step starts on that version any more. It needs the permission `skills.withdraw`."""
    return client.withdraw(name, version)


@router.post("/skills/{name}/versions/{version}/restore")
def restore(client: CallersClient, name: str, version: str) -> models.SkillVersion:
    """Lets its steps go on. It needs the permission `skills.withdraw`."""
    return client.restore(name, version)
