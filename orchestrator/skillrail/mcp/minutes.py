"""The tools for a run's minutes."""

from typing import Annotated

from pydantic import Field

from skillrail.client.client import Client
from skillrail.mcp.truncate import PAGE_CHARS, brief_run, fitted
from skillrail.sdk.minutes.corrections import LISTS, Corrections
from skillrail.sdk.values import Json


class MinutesTools:
    def __init__(self, client: Client) -> None:
        self._client = client

    def get_minutes(self, run_id: str) -> Json:
        """Read a run's minutes as last corrected, with the `id` of each topic and item.

        They may be finished or wait for review. Long values are cut.
        """
        minutes: Json = dict(self._client.minutes(run_id))
        del minutes["segments"], minutes["markdown"]
        for letter, name in LISTS.items():
            minutes[name] = [
                {"id": f"{letter}{n}", **one} for n, one in enumerate(minutes[name], 1)
            ]
        return {name: fitted(value, PAGE_CHARS) for name, value in minutes.items()}

    def correct_minutes(
        self,
        run_id: str,
        corrections: Corrections | None = None,
        template: Annotated[
            str | None, Field(description="standard, stand-up or decisions-only.")
        ] = None,
        post: Annotated[
            list[str] | None, Field(description="Channels to post to, only if the user asks.")
        ] = None,
        tickets: Annotated[
            list[str] | None, Field(description="Action items to open tickets for, likewise.")
        ] = None,
        force: Annotated[
            bool, Field(description="A second ticket for an item that has one, likewise.")
        ] = False,
    ) -> Json:
        """Correct a run's minutes as the user says, and return the run that has them.

        Corrections add up. Minutes that wait for review go on waiting for a person.
        """
        asked = corrections.model_dump(exclude_unset=True) if corrections else {}
        run = self._client.correct(
            run_id,
            asked,
            template=template or None,
            post=post or (),
            tickets=tickets or (),
            force=force,
        )
        return brief_run(run.to_dict())
