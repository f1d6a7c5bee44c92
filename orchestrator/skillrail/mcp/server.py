"""The tools. None holds a run: it lives in Redis, and any later conversation can read it."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from skillrail.client.client import Client
from skillrail.client.hints import shown
from skillrail.mcp.minutes import MinutesTools
from skillrail.mcp.truncate import brief_run, fitted, page_of
from skillrail.sdk.errors import Refusal, SkillrailError
from skillrail.sdk.values import Json, to_json

#: Under the minute after which many hosts give a call up.
MAX_WAIT_SECONDS = 50
#: Of a request or an error, in a list of runs.
MAX_LISTED_CHARS = 400

INSTRUCTIONS = """\
Skillrail runs jobs, such as meeting minutes and reports, on workers that outlive this \
conversation. Find a skill with list_skills, start it with submit_run, and follow it with get_run. \
Tell the user the run's id. A run that is `waiting` or `dead_lettered` needs a person, in the \
console or with the skillrail command; submitting it again could repeat a side effect. \
A run with a `confirmation` waits because its plan left the words in `unused` out, or read the \
time in `send_at` from them: show the user those and the waiting step's `input`, \
and leave the decision to them. \
A `sleeping` run goes on by itself, at the time or on the signal in its `waiting_for`."""

_LISTED = ("name", "description", "when_to_use")
_DESCRIBED = (
    *_LISTED,
    *("version", "not_for", "examples", "idempotent", "input_schema", "output_schema", "body"),
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ACTS = ToolAnnotations(read_only_hint=False, idempotent_hint=False, open_world_hint=True)


def make_server(client: Client) -> MCPServer[None]:
    server: MCPServer[None] = MCPServer(
        "skillrail", instructions=INSTRUCTIONS, version=version("skillrail"), log_level="WARNING"
    )

    @server.tool(annotations=_READS)
    @_answering
    def list_skills() -> Json:
        """List the skills that a run can use. get_skill gives one's inputs."""
        skills: list[Any] = [skill for skill in client.skills() if not skill["internal"]]
        return {"skills": [{key: skill[key] for key in _LISTED} for skill in skills]}

    @server.tool(annotations=_READS)
    @_answering
    def get_skill(name: str) -> Json:
        """Describe a skill, with the schemas of its input and output.

        An input with `format: file` goes in submit_run's `files`.
        """
        described = client.skill(name)
        return {key: described[key] for key in _DESCRIBED}

    @server.tool(annotations=_ACTS)
    @_answering
    def submit_run(
        request: Annotated[
            str | None,
            Field(description="What is wanted, in English or Chinese; it chooses the skills."),
        ] = None,
        skills: Annotated[
            list[str] | None, Field(description="The skills to run, in order, if you know them.")
        ] = None,
        inputs: Annotated[
            dict[str, Any] | None, Field(description="The inputs that are not files, by name.")
        ] = None,
        files: Annotated[
            dict[str, str | list[str]] | None,
            Field(description='Absolute paths on this machine, by input: {"file": "/a/call.m4a"}.'),
        ] = None,
        key: Annotated[
            str | None,
            Field(description="A repeat with this key returns the first run and starts none."),
        ] = None,
        at: Annotated[
            str | None, Field(description="When to start, in ISO 8601: 2027-01-31T09:00.")
        ] = None,
        delay: Annotated[
            float | str | None, Field(description="Start after seconds, or 90s, 5m, 2h or 3d.")
        ] = None,
        priority: Annotated[str | None, Field(description="high, normal or low.")] = None,
        labels: Annotated[
            dict[str, str | int] | None, Field(description='To find it by: {"order": "A-1042"}.')
        ] = None,
        notify: Annotated[
            list[str] | None, Field(description="Channels to tell when it ends or needs a person.")
        ] = None,
    ) -> Json:
        """Start a run, from a request or from named skills, and return it at once."""
        paths = {
            name: Path(given) if isinstance(given, str) else list(map(Path, given))
            for name, given in (files or {}).items()
        }
        given = (inputs or {}) | paths
        run = client.submit(
            request,
            skills=skills or (),
            inputs=given,
            key=key or None,
            at=at or None,
            delay=delay or None,
            priority=priority,
            labels=labels,
            notify=notify,
        )
        return brief_run(run.to_dict())

    @server.tool(annotations=_ACTS)
    @_answering
    def send_signal(
        run_id: str,
        name: Annotated[str, Field(description="The `signal` in the run's `waiting_for`.")],
        data: Annotated[Any, Field(description="Any JSON value that the step expects.")] = None,
        key: Annotated[str | None, Field(description="A repeat with this key counts once.")] = None,
    ) -> Json:
        """Tell a run that the event it waits for has happened. Send it only if it really has."""
        return brief_run(client.signal(run_id, name, data, key=key or None).to_dict())

    @server.tool(annotations=_READS)
    @_answering
    def get_run(
        run_id: str,
        wait_seconds: Annotated[
            float,
            Field(
                ge=0,
                description="Wait this long for the run to end or need a person; "
                f"at most {MAX_WAIT_SECONDS}.",
            ),
        ] = 0,
        path: Annotated[
            str | None,
            Field(description="Read only this part, page by page, such as output.markdown."),
        ] = None,
        offset: Annotated[int, Field(ge=0, description="With `path`: a `next_offset`.")] = 0,
    ) -> Json:
        """Read a run's state, its steps' progress, and its output or error.

        Long values are cut, and `shortened` names them. `path` reads one whole.
        """
        if offset and not path:
            raise Refusal("`offset` needs a `path`.", suggestion="Add one, such as output.")
        run = client.get(run_id)
        if wait_seconds:
            with suppress(TimeoutError):
                run.wait(min(wait_seconds, MAX_WAIT_SECONDS))
            run = client.get(run_id)
        return page_of(run.to_dict(), path, offset) if path else brief_run(run.to_dict())

    @server.tool(annotations=_READS)
    @_answering
    def list_runs(
        state: Annotated[
            str | None, Field(description="Such as running, sleeping, succeeded or failed.")
        ] = None,
        search: Annotated[
            str | None, Field(description="Text in the request, the title or a file's name.")
        ] = None,
        labels: dict[str, str | int] | None = None,
        key: str | None = None,
        skill: str | None = None,
        since: Annotated[str | None, Field(description="A time, or how long ago: 3d.")] = None,
        limit: Annotated[int, Field(ge=1, le=100)] = 20,
    ) -> Json:
        """List runs, newest first, to find one from an earlier conversation."""
        runs = client.runs(
            state=state or None,
            search=search,
            labels=labels,
            key=key,
            skill=skill,
            since=since,
            limit=limit,
        )
        return {"runs": [{k: fitted(v, MAX_LISTED_CHARS) for k, v in r.items()} for r in runs]}

    minutes = MinutesTools(client)
    server.tool(annotations=_READS)(_answering(minutes.get_minutes))
    server.tool(annotations=_ACTS)(_answering(minutes.correct_minutes))
    return server


def _answering(tool: Callable[..., Json]) -> Callable[..., CallToolResult]:
    """Gives the agent the answer, or an error with its code and suggestion, as JSON."""

    @wraps(tool)
    def answer(**arguments: Any) -> CallToolResult:
        try:
            content, is_error = tool(**arguments), False
        except SkillrailError as error:
            content, is_error = {"error": shown(error, "mcp")}, True
        text = TextContent(type="text", text=to_json(content))
        return CallToolResult(content=[text], structured_content=content, is_error=is_error)

    return answer
