import json
import os
import select
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from skillrail.catalog.checks.health import check_health
from tests.skill_folders import SkillFolders, schema


@pytest.fixture
def folders(tmp_path):
    return SkillFolders(tmp_path)


def answer(done, exit_code=0):
    assert done.returncode == exit_code, done.stderr
    return json.loads(done.stdout)


def test_a_new_skill_runs_checks_and_passes_its_tests(folders):
    assert folders.command("new", "Word-Count").returncode == 0
    called = answer(folders.command("call", "word_count", "-i", "text=a b c"))
    assert (called["result"], called["meta"]["version"]) == ({"words": 3}, "0.1.0")
    assert answer(folders.command("check", "--json")) == {"problems": []}
    pytest_run = [sys.executable, "-m", "pytest", "-q", "skills"]
    assert b"4 passed" in subprocess.check_output(pytest_run, cwd=folders.place)
    for name, code in (("word_count", "SKILL_EXISTS"), ("../up", "BAD_NAME")):
        assert answer(folders.command("new", name, "--json"), 2)["error"]["code"] == code


def test_a_broken_skill_is_named_and_stops_no_other(folders):
    folders.add("good-one", input_schema=schema("n", n="integer"))
    broken = folders.write("bad/SKILL.md", "---\nname: [\n---")
    listed = folders.command("list", "--json")
    assert [skill["name"] for skill in answer(listed)] == ["good_one"]
    assert str(broken) in listed.stderr
    assert "n (integer, required)" in folders.command("show", "good-one").stdout
    problem = answer(folders.command("check", "--json"), 1)["problems"][0]
    assert problem.keys() == {"path", "severity", "code", "message"}
    assert problem["path"] == str(broken)


def test_call_keeps_prints_and_secrets_off_standard_output(folders):
    code = """
        import os
        def run(params, ctx):
            print("printed", ctx.config["token"])
            os.write(1, b"written\\n")
            raise ValueError(ctx.config["token"])
    """
    folders.add("a", code)
    (folders.place / "skillrail.yaml").write_text("skills: {a: {config: {token: very-secret}}}")
    done = folders.command("call", "a")
    assert answer(done, 1)["error"]["code"] == "UNEXPECTED_ERROR"
    assert all(text in done.stderr for text in ("printed ***", "written", "Traceback"))
    assert "very-secret" not in done.stdout + done.stderr


def test_call_takes_and_saves_files(folders):
    code = "def run(p, ctx): return {'copy': ctx.save('b.txt', ctx.path(p['file']))}"
    folders.add("a", code)
    answer(folders.command("call", "a", "-f", folders.write("a.txt", "Hi"), "--out", "out"))
    assert (folders.place / "out/b.txt").read_text() == "Hi"


def test_call_stops_a_skill_at_its_time_limit_even_if_it_holds_the_gil(folders):
    code = """
        import os, re
        def run():
            open("pid", "w").write(str(os.getpid()))
            re.match("(a+)+$", "a" * 99 + "b")
    """
    folders.add("a", code, timeout=1)
    assert answer(folders.command("call", "a"), 1)["error"]["code"] == "TIMEOUT"
    assert not psutil.pid_exists(int((folders.place / "pid").read_text()))


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["nobody"], "UNKNOWN_SKILL"),
        (["a"], "INVALID_INPUT"),
        (["a", "-f", "absent.txt"], "FILE_NOT_FOUND"),
        (["a", "-i", "n=1"], "WORKER_LOST"),
    ],
)
def test_call_prints_an_error_and_exits_with_1(folders, arguments, code):
    folders.add("a", "import os\ndef run(): os._exit(9)", input_schema=schema("n", n="integer"))
    assert answer(folders.command("call", *arguments), 1)["error"]["code"] == code


def test_call_stops_at_a_breakpoint_for_longer_than_the_time_limit(folders):
    folders.add("a", "def run():\n    n = 6\n    breakpoint()\n    return {'n': n}", timeout=1)
    screen, terminal = os.openpty()

    def read_until(wanted):
        shown = b""
        while wanted not in shown:
            assert select.select([screen], [], [], 60)[0], shown
            shown += os.read(screen, 1024)
        return shown

    with ThreadPoolExecutor() as threads:
        calling = threads.submit(folders.command, "call", "a", terminal=terminal)
        try:
            assert b"main.py(" in read_until(b"(Pdb)")
            time.sleep(1.5)  # past the time limit
            os.write(screen, b"p n * 7\n")
            read_until(b"42")
        finally:
            os.write(screen, b"continue\n")
        assert answer(calling.result())["result"] == {"n": 6}


def test_call_tries_the_edit_and_not_the_last_good_version(folders):
    folders.add("a")
    folders.catalog()
    folders.write("a/main.py", "def run(:")
    assert "main.py, line 1" in answer(folders.command("call", "a"), 1)["error"]["message"]


def test_health(folders):
    checks = {
        "plain": None,
        "passes": "def check(ctx): return ctx.config == {}",
        "says_no": "def health_check(): return {'status': 'down'}",
        "raises": "def check(): raise OSError('no disk')",
        "script": "if __name__ == '__main__': raise SystemExit(2)",
        "exits": "def main(): return 1\nif __name__ == '__main__': raise SystemExit(main())",
        "lacks": None,
    }
    for name, check in checks.items():
        folders.add(name)
        if check:
            folders.write(f"{name}/health_check.py", check)
    folders.write("lacks/requirements.txt", "pydantic==0.1")
    folders.add("flow", main_workflow=[{"use": "plain"}, {"use": "raises"}])
    folders.write("broken/SKILL.md", "")
    found = {one["name"]: one for one in answer(folders.command("health", "--json"), 1)}
    assert {name for name, one in found.items() if one["healthy"]} == {"plain", "passes"}
    assert found.keys() == {*checks, "flow", "broken"}
    assert found["raises"]["message"] == "OSError: no disk"
    assert "pip install pydantic==0.1" in found["lacks"]["message"]
    assert folders.command("health", "passes").returncode == 0


def test_a_health_check_that_hangs_costs_only_its_own_result(folders):
    folders.add("a")
    folders.write("a/health_check.py", "import threading\ndef check(): threading.Event().wait()")
    folders.add("b")
    hung, fine = check_health(folders.catalog(), seconds=2)
    assert "stopped after 2 s" in hung.message
    assert fine.healthy
