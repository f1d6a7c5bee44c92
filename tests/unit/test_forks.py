"""A pool child can import what a thread of its parent was importing when it was wanted."""

import subprocess
import sys

FORK_DURING_AN_IMPORT = """
import os, signal, threading
from skillrail_worker.supervisor.forks import fork_only_between_imports

fork_only_between_imports()
has_begun, may_end = threading.Event(), threading.Event()
os.register_at_fork(before=may_end.set)
threading.Thread(target=__import__, args=["slow"]).start()
has_begun.wait()
if not os.fork():
    signal.alarm(20)
    threading.Thread(target=lambda: print(__import__("slow").value)).start()
else:
    os.wait()
"""
SLOW = """
import __main__, time
__main__.has_begun.set()
__main__.may_end.wait()
time.sleep(0.2)
value = "whole"
"""


def test_a_fork_waits_for_an_import(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW)
    command = [sys.executable, "-c", FORK_DURING_AN_IMPORT]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "whole\n"
