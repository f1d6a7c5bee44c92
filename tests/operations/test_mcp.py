"""`skillrail mcp`, driven by the SDK's own client."""

import asyncio
import json
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

from tests.operations.sample_skills import add_shout


def converse(cluster, talk, **env):
    """Calls `talk` with a function that calls a tool, and with the client."""
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "skillrail", "mcp"],
        env=os.environ | cluster.env | env,
        cwd=cluster.folder,
    )

    async def conversation():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert json.loads(result.content[0].text) == result.structured_content
                is_refusal = result.structured_content.keys() == {"error"}
                assert result.is_error == is_refusal
                return result.structured_content

            return await talk(call, client)

    return asyncio.run(conversation())


def test_a_run_outlives_the_conversation_that_started_it(cluster, tmp_path):
    add_shout(cluster)
    (note := tmp_path / "会议 note.txt").write_text("hello 你好")
    order = {"skills": ["shout"], "files": {"file": str(note)}, "key": "once"}

    async def start(call, client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert [name for name, t in tools.items() if not t.annotations.read_only_hint] == [
            "submit_run",
            "send_signal",
            "correct_minutes",
        ]
        assert [skill["name"] for skill in (await call("list_skills"))["skills"]] == ["shout"]
        assert (await call("get_skill", name="shout"))["input_schema"]["required"] == ["file"]
        run = await call("submit_run", **order)
        assert (await call("submit_run", **order))["id"] == run["id"]
        waited = await call("get_run", run_id=run["id"], wait_seconds=0.1)
        assert waited["state"] == "queued" and "No worker" in waited["blocked_reason"]

    async def come_back(call, _):
        (found,) = (await call("list_runs"))["runs"]
        return await call("get_run", run_id=found["id"], wait_seconds=3600)

    converse(cluster, start)
    note.unlink()
    cluster.start_worker("-c1")
    run = converse(cluster, come_back)
    assert (run["state"], run["output"]["text"]) == ("succeeded", "HELLO 你好")


def test_an_effect_waits_for_a_person_when_words_are_unused(cluster):
    code = "def run(params): return {'rung': True}"
    cluster.add_skill("ring_bell", code, description="Rings the bell.", examples=["Ring the bell"])
    routes = cluster.folder / "routes.yaml"  # a rule, so that no encoder has to load
    routes.write_text("rules: [{use: ring_bell, patterns: [ring the bell.*]}]")
    cluster.configure(planning={"routes": [str(routes)]})
    cluster.start_worker("-c1")

    async def talk(call, client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "confirmed" not in tools["submit_run"].input_schema["properties"]
        run = await call("submit_run", request="Ring the bell once the guests have left")
        return await call("get_run", run_id=run["id"], wait_seconds=50)

    run = converse(cluster, talk)
    assert run["state"] == "waiting" and "guests" in str(run["confirmation"]["unused"])
    assert cluster.client.approve(run["id"]).wait(60).output == {"rung": True}


def test_a_large_run_comes_shortened_and_can_be_read_page_by_page(cluster):
    code = "def run(p): return {'title': 'Q3', 'text': p['text'], 'rows': [{'n': 1}] * 50_000}"
    cluster.add_skill("large", code, idempotent=True)
    cluster.start_worker("-c1")
    text = "".join(f"{n} 你好\n" for n in range(5000))

    async def talk(call, _):
        run = await call("submit_run", skills=["large"], inputs={"text": text})
        ended = await call("get_run", run_id=run["id"], wait_seconds=50)
        read, offset = "", 0
        while offset is not None:
            page = await call("get_run", run_id=run["id"], path="output.text", offset=offset)
            read, offset = read + page["text"], page["next_offset"]
        return run, ended, read

    run, ended, read = converse(cluster, talk)
    assert all(len(json.dumps(one, ensure_ascii=False)) < 20_000 for one in (run, ended))
    assert (ended["output"]["title"], ended["shortened"]) == ("Q3", ["inputs", "output"])
    assert read == text


def test_refusals_reach_the_agent_with_a_code_and_the_server_goes_on(cluster, tmp_path):
    add_shout(cluster)

    async def talk(call, client):
        answers = [
            await call("submit_run"),
            await call("submit_run", skills=["shout"], inputs={"file": "a.txt"}, request=None),
            await call("submit_run", skills=["shout"], files={"file": str(tmp_path / "none")}),
            await call("submit_run", skills=["shout"], files={"file": "a\0b"}),
            await call("get_run", run_id="nothing"),
            await call("get_skill", name="shuot"),
        ]
        assert (await client.call_tool("get_run", {"run_id": "a", "wait_seconds": -1})).is_error
        assert await call("list_runs") == {"runs": []}
        cluster.redis.kill()
        return [answer["error"] for answer in (*answers, await call("list_runs"))]

    errors = converse(cluster, talk)
    assert all(error["suggestion"] for error in errors)
    assert [errors[n]["code"] for n in (0, 2, 4, 6)] == [
        "INVALID_INPUT",
        "FILE_NOT_FOUND",
        "RUN_NOT_FOUND",
        "REDIS_UNAVAILABLE",
    ]
    assert '{"files": {"file": "PATH"}}' in errors[1]["suggestion"]
    assert "shout" in errors[5]["message"] + errors[5]["suggestion"]


def test_standard_output_is_only_protocol_while_a_private_stack_starts(cluster):
    cluster.add_skill("noisy", "print('loading')\ndef run(params): print('hi'); return {}")
    private = {"SKILLRAIL_REDIS_URL": ""}
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    submit = {"name": "submit_run", "arguments": {"skills": ["noisy"]}}
    server = subprocess.Popen(
        [sys.executable, "-m", "skillrail", "mcp"],
        env=os.environ | cluster.env | private,
        text=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())["result"] if "id" in message else None

    try:
        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        run = send(id=2, method="tools/call", params=submit)["structuredContent"]
        rest, remarks = server.communicate(timeout=90)
        assert (rest, server.returncode) == ("", 0)
        assert "Started a private" in remarks
        assert cluster.cli_json("status", run["id"], "--wait", **private)["state"] == "succeeded"
    finally:
        server.kill()
        cluster.cli("down", **private)


def test_an_agent_starts_a_run_later_and_signals_it(cluster):
    cluster.add_skill("gate", main_workflow=[{"wait_for": "open"}])
    cluster.start_worker("-Q", "default", "-c", "1")

    async def talk(call, _):
        later = await call("submit_run", skills=["gate"], delay="1d")
        assert (later["state"], later["waiting_for"][0]["reason"]) == ("sleeping", "start")
        run = await call("submit_run", skills=["gate"])
        wrong = await call("send_signal", run_id=run["id"], name="opne")
        assert wrong["error"]["code"] == "UNKNOWN_SIGNAL"
        await call("send_signal", run_id=run["id"], name="open", data={"by": "Bo"})
        return await call("get_run", run_id=run["id"], wait_seconds=50)

    assert converse(cluster, talk)["output"] == {"received": True, "data": {"by": "Bo"}}
