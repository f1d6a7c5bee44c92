"""Workflows of steps that report to a receiver, for tests on a real worker."""

from itertools import count

from tests.cluster import until

ACT = """
import os, urllib.parse, urllib.request
from skillrail import SkillError, Snooze, TransientError

def visit(params, path, **query):
    query = urllib.parse.urlencode(query)
    urllib.request.urlopen(f"{params['receiver']}/{path}?{query}").close()

def run(params, ctx):
    of = params["of"] + str(params.get("n", ""))
    visit(params, "gate", of=of, name=of, pid=os.getpid())
    if ctx.attempt <= params.get("fails", 0) and params.get("n") == params.get("fails_at"):
        raise SkillError(f"{of} is refused.")
    if params.get("busy"):
        raise TransientError("Busy.", applied=False)
    visit(params, "effect", of=of, key=ctx.idempotency_key)
    visit(params, "gate", of=of, name=f"after {of}", pid=os.getpid())
    return {"last": of, "saw": params.get("last")}
"""
ASKS = f"""{ACT}
def reconcile(params, ctx):
    visit(params, "effect", of="asked")
    if params["answer"] == "look-up fails":
        ctx.http.get(params["down"])
    if params["answer"] == "yes":
        return {{"last": "found"}}
    raise TransientError("It is not there.", applied=False)
"""
names = (f"flow{number}" for number in count())


def act(of, use="act", given=None, **keys):
    return {"id": of, "use": use, "with": {"of": of, **(given or {})}, **keys}


def undo(of, **given):
    return {"use": "act", "with": {"of": f"undo {of}", "fails": 0, **given}}


def states(run):
    return {step["id"]: step["state"] for step in run.steps}


class Flows:
    def __init__(self, cluster, receiver):
        self.cluster, self.client, self.receiver = cluster, cluster.client, receiver
        cluster.add_skill("act", ACT)

    def define(self, *steps, **manifest):
        self.cluster.add_skill(name := next(names), main_workflow=list(steps), **manifest)
        return name

    def start(self, *steps, inputs=None, **manifest):
        inputs = {"receiver": self.receiver.url, **(inputs or {})}
        return self.client.submit(skills=[self.define(*steps, **manifest)], inputs=inputs)

    def reach(self, run, state):
        until(lambda: self.client.get(run.id).state == state)
        return self.client.get(run.id)

    def record(self, run):
        return self.client.get(run.id)._record

    def arrival(self, gate, of=None):
        return until(lambda: self.receiver.arrivals[gate, of or gate])[-1]

    @property
    def effects(self):
        return dict(+self.receiver.effects)
