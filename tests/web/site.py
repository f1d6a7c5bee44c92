"""A server under test, and skills that end in each state that it must handle."""

import uuid
from contextlib import suppress

import httpx
import psutil

from tests.cluster import PATIENCE_SECONDS, free_port, until

TOKENS = {name: f"{name}-0123456789abcdef" for name in ("admin", "poster", "reader", "till")}

TELL = """
import os, urllib.parse, urllib.request
from skillrail import SkillError, TransientError

def tell(path, **query):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(f"WORLD/{path}?{urllib.parse.urlencode(query)}").close()
"""
POST = """
def run(params, ctx):
    if params.get("to") == "down":
        raise TransientError("The chat is down.", applied=False)
    if params.get("to") == "nobody":
        raise SkillError("There is no such chat.", code="NO_SUCH_CHAT")
    tell("effect", of=ctx.run_id)
    if params.get("to") == "silent" and ctx.attempt == 1:
        raise TransientError("The chat gave no reply.")
    return {"sent": params["text"], "to": params.get("to")}
"""
HALFWAY = """
def run(params, ctx):
    ctx.checkpoint("first", lambda: tell("effect", of=ctx.run_id))
    if params["to"] == "nobody":
        raise SkillError("There is no such chat.")
    return {}
"""
SLOW = """
def run(params, ctx):
    ctx.progress(1, 4, "Listening")
    ctx.log.info("A quarter is done")
    tell("gate", of=ctx.run_id, name="slow", pid=os.getpid())
    return {"done": True}
"""
REPORT = """
def run(params, ctx):
    content = ctx.path(params["file"]).read_bytes()
    return {
        "name": params["file"]["name"],
        "copies": params.get("copies"),
        "markdown": content.decode(errors="replace"),
        "page": ctx.save("纪要.html", content),
    }
"""


def schema(required=(), **types):
    fields = {name: {"type": t} if isinstance(t, str) else t for name, t in types.items()}
    return {"type": "object", "properties": fields, "required": list(required)}


def add_skills(cluster, world):
    def add(name, code, **manifest):
        cluster.add_skill(name, TELL.replace("WORLD", world.url) + code, **manifest)

    doubling = "def run(params): return {'n': 2 * params['n']}"
    add("double", doubling, idempotent=True, input_schema=schema(["n"], n="integer"))
    add("elsewhere", "def run(params): return {}", queue="gpu")
    add("halfway", HALFWAY, input_schema=schema(to="string"))
    add("slow", SLOW, idempotent=True)
    add(
        "post",
        POST,
        description="Posts a message to a chat.",
        max_retries=0,
        required_permissions=["chat.post"],
        input_schema=schema(["text"], text="string", to="string", urgency="integer"),
        output_schema=schema(["sent"], sent="string"),
    )
    file = {"type": "object", "format": "file"}
    add(
        "report",
        REPORT,
        idempotent=True,
        input_schema=schema(["file"], file=file, copies="integer"),
    )
    cluster.add_skill("reviewed", main_workflow=[{"use": "post", "approval": True}])
    each = {
        "use": "post",
        "for_each": "$input.all",
        "with": {"text": "$item.text", "to": "$item.to"},
    }
    cluster.add_skill("post_each", main_workflow=[each | {"approval": "$input.review"}])
    cluster.add_skill("ailing", "import no_such_module\ndef run(params): return {}", max_retries=0)


class Site:
    def __init__(self, cluster, **env):
        self.cluster = cluster
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.uploads = cluster.folder / f"uploads-{self.port}"
        self.uploads.mkdir()
        env["TMPDIR"] = str(self.uploads)
        self.process = cluster.start("serve", "--port", str(self.port), **env)
        until(self._answers)

    def ask(self, method, path, token=None, headers=None, **request):
        bearer = {"Authorization": f"Bearer {TOKENS.get(token, token)}"} if token else {}
        return httpx.request(
            method,
            self.url + path,
            headers=bearer | (headers or {}),
            timeout=PATIENCE_SECONDS,
            trust_env=False,
            **request,
        )

    def run(self, skill, **inputs):
        """A run at rest, submitted with every permission."""
        return self.settled(self.cluster.client.submit(skills=[skill], inputs=inputs).id)

    def settled(self, run_id):
        return self.cluster.client.get(run_id).wait(PATIENCE_SECONDS)

    def connections(self):
        found = psutil.Process(self.process.pid).net_connections()
        return sum(one.laddr.port == self.port and bool(one.raddr) for one in found)

    def _answers(self):
        assert self.process.popen.poll() is None, self.process.log.read_text()
        with suppress(httpx.TransportError):
            return self.ask("GET", "/healthz").is_success


def refusal(response):
    """The status and the code of an error, which must have the documented shape."""
    error = response.json()["error"]
    assert error.keys() == {"code", "message", "suggestion"} and all(error.values())
    return response.status_code, error["code"]


def new_key():
    return {"Idempotency-Key": uuid.uuid4().hex}
