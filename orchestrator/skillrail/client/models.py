"""The JSON that every way in returns. The OpenAPI document is made from these too."""

from typing import Annotated, Any, NotRequired

from pydantic import WithJsonSchema
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from skillrail.engine import state
from skillrail.engine.plan import Priority
from skillrail.engine.waits import Reason
from skillrail.sdk.values import Json

RUN_STATES = [one.value for one in state.RunState]
RunState = Annotated[str, WithJsonSchema({"type": "string", "enum": RUN_STATES})]
StepState = Annotated[str, WithJsonSchema({"type": "string", "enum": list(state.StepState)})]


class Error(TypedDict):
    code: str
    message: str
    suggestion: str


class Meta(TypedDict):
    version: str | None
    duration_ms: float | None
    degraded: bool
    degraded_reason: NotRequired[str]
    cached: NotRequired[bool]
    resolved: NotRequired[bool]
    reconciled: NotRequired[bool]
    fallback: NotRequired[str]
    rollout: NotRequired[dict[str, str]]
    warning: NotRequired[str]


class Progress(TypedDict):
    done: float
    total: float | None
    label: str | None


class Wait(TypedDict):
    step: str
    reason: Reason
    signal: str | None
    #: Null for a wait with no deadline.
    until: str | None
    #: For a held step: the paused skill, or the limit in words.
    held_by: NotRequired[str]


class Undo(TypedDict):
    step: str
    #: The skill that takes the step back, and its input once that is known.
    skill: str
    input: Json | None
    #: False for a step that is running or in doubt. It is undone only if it did take effect.
    sure: bool


class Step(TypedDict):
    id: str
    skill: str
    title: str | None
    state: StepState
    attempts: int
    result: Json | None
    error: Error | None
    meta: Meta
    progress: Progress | None
    blocked_reason: str | None
    #: As the workflow lists them. Null for a step that follows the one above.
    needs: list[str] | None
    waiting_for: Wait | None
    #: For an undo step, the step that it takes back.
    undoes: str | None
    #: Only while it waits for approval.
    input: NotRequired[Json | None]


class RunSummary(TypedDict):
    id: str
    state: RunState
    request: str | None
    title: str | None
    skills: list[str]
    priority: Priority
    labels: dict[str, str]
    #: The idempotency key.
    key: str | None
    created_at: str
    finished_at: str | None
    blocked_reason: str | None
    #: Soonest first, and at most 20.
    waiting_for: list[Wait]
    undoing: bool
    error: Error | None


class LaterEffect(TypedDict):
    id: str
    skill: str
    input: Json


class SendTime(TypedDict):
    #: As the request has them.
    words: str
    time: str


class Confirmation(TypedDict):
    step: str
    unused: list[str]
    later_effects: list[LaterEffect]
    send_at: NotRequired[SendTime]


class HistoryEntry(TypedDict):
    at: str
    actor: str
    #: The command's name.
    action: str
    step: str | None
    #: Such as `force`, and the names of the `inputs` that were changed.
    options: NotRequired[Json]


class Run(RunSummary):
    inputs: Json
    unused: list[str]
    #: The time that the request names, before which no effect starts.
    send_at: SendTime | None
    confirmation: Confirmation | None
    #: While a worker plans, such as a model's download. Steps have their own.
    progress: Progress | None
    output: Json | None
    warnings: list[str]
    steps: list[Step]
    #: What a cancel would take back, in that order.
    to_undo: list[Undo]
    notify: list[str]
    #: Oldest first.
    history: list[HistoryEntry]


class Outcome(TypedDict):
    """Of one run in a bulk action: its new state, or why it was left. A dry run has neither."""

    id: str
    state: NotRequired[str]
    error: NotRequired[Error]


class DeadLetter(TypedDict):
    run_id: str
    step: str
    skill: str
    reason: str | None
    explanation: str
    since: str
    request: str | None
    input: Json | None
    attempts: int
    history: list[Json]
    error: Error
    checkpoints: dict[str, str]
    needs_force: bool
    commands: dict[str, str]


class PlanNode(TypedDict):
    id: str
    title: str | None
    #: None for a step that only waits.
    skill: str | None
    needs: list[str]
    #: The `for_each` step whose items go through it.
    inside: str | None
    conditions: list[str]
    #: A reference, or the length of a list that is written out.
    for_each: str | int | None
    max_parallel: int | None
    approval: str | bool | None
    approval_timeout: float | None
    sleep: float | str | None
    wait_for: str | None
    timeout: float | None
    #: The skill that takes it back.
    undo: str | None


class Plan(TypedDict):
    skills: list[str]
    steps: list[dict[str, str]]
    conditions: dict[str, str]
    graph: list[PlanNode]
    #: The same as a Mermaid flowchart.
    mermaid: str
    send_at: SendTime | None
    inputs: Json
    reason: str
    layer: str
    candidates: list[dict[str, Any]]
    sources: dict[str, str]
    warnings: list[str]
    unused: list[str]
    confirm: bool
    #: Why it could not run as it stands.
    error: NotRequired[Error]


class Skill(TypedDict):
    name: str
    version: str
    description: str
    when_to_use: str | None
    category: str | None
    status: str
    internal: bool
    idempotent: bool | str
    kind: str
    input_schema: Json
    output_schema: Json


class Pause(TypedDict):
    skill: str
    paused: bool
    since: str | None
    by: str | None
    #: How many steps wait for it to be resumed.
    held: int


class SkillVersion(TypedDict):
    skill: str
    version: str
    #: New runs take it.
    current: bool
    #: How many runs hold it, ended ones too.
    runs: int
    #: The file store has a copy of it.
    stored: bool
    withdrawn: bool
    since: str | None
    by: str | None


class Worker(TypedDict):
    id: str
    host: str
    pid: int
    concurrency: int
    queues: list[str]
    takes_every_queue: bool
    skills: dict[str, str]
    running: int
    tag: str
    missing: dict[str, tuple[str, ...]]
    refused: dict[str, str]


class Minutes(TypedDict):
    #: The run that has them: the newest correction, if there is one.
    run_id: str
    #: They wait for approval, and have no `markdown` or `files` yet.
    in_review: bool
    title: str | None
    date: str
    language: str | None
    method: str
    speakers: list[str]
    guessed_names: dict[str, str]
    summary: str | None
    topics: list[Json]
    decisions: list[Json]
    likely_decisions: list[Json]
    action_items: list[Json]
    not_discussed: list[str]
    notes: list[str]
    segments: list[Json]
    #: The file that was transcribed; null for a transcript.
    recording: Json | None
    markdown: str | None
    files: list[Json]
