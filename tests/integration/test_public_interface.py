"""What programs rely on: exported names, the fields of JSON, and the routes. Only add to these."""

import inspect

import pytest
from pydantic import TypeAdapter

import skillrail
from skillrail import AsyncClient, AsyncRun, Client, Run, Settings, models, testing
from skillrail.web.app import create_app

NAMES = """AsyncClient Client Context DataError File Llm Refusal Run Settings SkillError
SkillrailError TransientError Unavailable models"""
SUMMARY = "id state request skills created_at finished_at blocked_reason waiting_for undoing error"
FIELDS = {
    models.RunSummary: SUMMARY,
    models.Run: f"{SUMMARY} inputs unused confirmation progress output warnings steps to_undo",
    models.Step: """id skill title state attempts result error meta progress blocked_reason
        needs waiting_for undoes""",
    models.Error: "code message suggestion",
    models.DeadLetter: """run_id step skill reason explanation since request input attempts
        history error checkpoints needs_force commands""",
    models.Plan: """skills steps conditions inputs reason layer candidates sources warnings
        unused confirm""",
    models.Worker: "id host pid concurrency queues takes_every_queue skills running tag",
}
ROUTES = {
    "post": """/runs /runs/{run_id}/retry /runs/{run_id}/resolve /runs/{run_id}/approve
        /runs/{run_id}/reject /runs/{run_id}/cancel /runs/{run_id}/signals/{name} /skill/{name}
        /runs/retry /runs/cancel /runs/delete /skills/{name}/pause /skills/{name}/resume
        /runs/{run_id}/correct /skills/{name}/versions/{version}/withdraw
        /skills/{name}/versions/{version}/restore""",
    "get": """/runs /runs/{run_id} /runs/{run_id}/files/{file} /dead-letters /skills /metrics
        /healthz /runs/{run_id}/logs /runs/{run_id}/events /skills/paused /runs/{run_id}/minutes
        /skills/versions""",
    "delete": "/runs/{run_id}",
}


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


def test_the_exported_names():
    assert set(NAMES.split()) <= set(skillrail.__all__)
    assert all(getattr(skillrail, name) for name in skillrail.__all__)
    assert {"Sandbox", "run_skill"} <= set(testing.__all__)


def test_the_routes():
    paths = create_app(Settings(), "127.0.0.1").openapi()["paths"]
    for method, routes in ROUTES.items():
        assert {path for path in paths if method in paths[path]} == set(routes.split())


def test_the_async_client_has_the_same_methods():
    methods = public(Client) - {"admin"}
    assert public(AsyncClient) == methods | {"aclose"}
    for name in methods:
        ours, theirs = getattr(AsyncClient, name), getattr(Client, name)
        assert inspect.iscoroutinefunction(ours)
        assert inspect.signature(ours).parameters == inspect.signature(theirs).parameters
    assert public(AsyncRun) == public(Run) - {"details", "poll"}


def test_the_fields_of_json_and_their_types(shared_cluster):
    shared_cluster.add_skill("unsure", "def run(): raise OSError('cut off')")
    run = shared_cluster.client.submit(skills=["unsure"]).wait(90)
    printed = shared_cluster.cli_json
    status = printed("status", run.id)
    for model, value in {
        models.Run: status,
        models.Step: status["steps"][0],
        models.Error: status["error"],
        models.RunSummary: printed("runs")[0],
        models.DeadLetter: printed("dlq", "list")[0],
        models.Plan: printed("plan", "-s", "unsure"),
        models.Worker: printed("workers")[0],
    }.items():
        assert value.keys() >= set(FIELDS[model].split())
        assert TypeAdapter(model).validate_python(value) == value  # it drops what it does not know
    listed = "name version description category status internal idempotent kind path"
    assert printed("skills", "list")[0].keys() >= set(listed.split())

    assert f"`skillrail retry {run.id} --force`" in status["error"]["suggestion"]
    assert f"`client.retry({run.id!r}, force=True)`" in run.error["suggestion"]
    with pytest.raises(skillrail.Refusal) as refused:
        shared_cluster.client.retry(run.id)
    assert "`force=True`" in refused.value.suggestion and run.id in refused.value.suggestion
    assert "`--force`" in printed("retry", run.id, exit_code=2)["error"]["suggestion"]
