"""What the engine's benchmarks share: a scratch cluster with four-step chains on it."""

import gc
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.cluster import Cluster

#: The steps of a run with effects, and how idempotent each is.
EFFECTS = {"read": True, "ticket": "keyed", "post": False, "mail": False}
NOOPS = ["noop"] * 4
NAPS = ["nap"] * 4

_EFFECT = """
import time
from skillrail import SkillError, TransientError
from .effects import PAUSE_SECONDS, has_applied, visit

def effect_of(params):
    return f"{{params['n']}} {{params.get('called', '{name}')}}"

def run(params, ctx):
    if params.get("refuses"):
        time.sleep(PAUSE_SECONDS)
        raise SkillError("It is refused.", code="REFUSED")
    key = ctx.idempotency_key if {is_keyed} else ""
    visit(params["receiver"], effect_of(params), key, ctx.idempotency_key)
"""
_RECONCILE = """
def reconcile(params, ctx):
    if has_applied(params["receiver"], effect_of(params), ctx.idempotency_key):
        return {}
    raise TransientError("The receiver does not have it.", applied=False)
"""


@contextmanager
def rig(
    appendfsync: str = "always", reconciles: bool = False, **settings: Any
) -> Iterator[Cluster]:
    with (
        tempfile.TemporaryDirectory(prefix="skillrail-bench-") as folder,
        Cluster(
            Path(folder), {"appendfsync": appendfsync}, **{"lease_seconds": 15} | settings
        ) as cluster,
    ):
        number = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
        contract: dict[str, Any] = {
            "idempotent": True,
            "input_schema": number,
            "output_schema": number,
        }
        cluster.add_skill("noop", "def run(params): return params", **contract)
        cluster.add_skill("nap", "import time\ndef run(p): time.sleep(0.2); return p", **contract)
        for name, idempotent in EFFECTS.items():
            code = _EFFECT.format(name=name, is_keyed=idempotent == "keyed")
            code += _RECONCILE if reconciles and idempotent is not True else ""
            cluster.add_skill(name, code, idempotent=idempotent, reconcile_after=2)
            shutil.copy(Path(__file__).with_name("effects.py"), cluster.skills / name)
        yield cluster
        gc.collect()  # a Celery result that outlives its Redis blocks in its finaliser
