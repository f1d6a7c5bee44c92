"""The command line with no Redis configured, as a newcomer meets it."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
from functools import partial

import httpx
import psutil
import pytest

from skillrail.local.append_only_file import newest_file
from skillrail.local.redis_server import socket_path
from tests.chat_server import ChatServer
from tests.cluster import Process, free_port, until

SLOW = """
import pathlib, time

def run(params, ctx):
    ctx.progress(1, 4, "Chewing")
    while not pathlib.Path(params["until"]).exists():
        time.sleep(0.05)
    return {"text": "chewed"}
"""
AFTER_A_RESTART = b"*2 $6 SELECT $1 0 *1 $5 MULTI *2 $3 DEL $1 x *1 $4 EXEC ".replace(b" ", b"\r\n")


class Shell:
    def __init__(self, folder):
        self.folder = folder
        # Too long a path for a Unix socket, as a home can well be.
        self.home = folder / ("home" * 25)
        self.env = os.environ | {
            "SKILLRAIL_HOME": str(self.home),
            "SKILLRAIL_BUILTIN_SKILLS": "false",
        }
        self.add("hello", "def run(params, ctx): return {'text': ctx.config.get('say', 'hi')}")
        self.add("slow", SLOW)

    def add(self, name, code, queue="default"):
        (skill := self.folder / "skills" / name).mkdir(parents=True)
        manifest = f"name: {name}\ndescription: Tests.\nqueue: {queue}"
        (skill / "SKILL.md").write_text(f"---\n{manifest}\n---\n")
        (skill / "main.py").write_text(code)

    def command(self, *arguments):
        return [sys.executable, "-m", "skillrail", *map(str, arguments)]

    def __call__(self, *arguments, cwd=None, **env):
        return subprocess.run(
            self.command(*arguments),
            env=self.env | env,
            cwd=cwd or self.folder,
            capture_output=True,
            text=True,
        )

    def processes(self):
        """Redis, and the private workers with all that they started."""
        state = json.loads((self.home / "stack.json").read_text())
        roots = [psutil.Process(started["pid"]) for started in [state["redis"], *state["workers"]]]
        return [*roots, *(child for root in roots for child in root.children(recursive=True))]


def are_gone(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    shell("down")


def test_it_starts_on_demand_stays_warm_and_keeps_runs_over_a_stop(shell):
    first = shell("run", "--skill", "hello", "--json")
    assert "Started a private Redis and worker" in first.stderr
    again = shell("run", "--skill", "hello")
    assert (again.returncode, again.stdout, "Started" in again.stderr) == (0, "hi\n", False)
    processes = shell.processes()
    assert shell("down").stderr == "Stopped.\n"
    until(lambda: are_gone(processes))
    run = json.loads(first.stdout)
    assert run["id"] in shell("runs").stdout
    assert "outcome=succeeded" in shell("logs", run["id"]).stdout


def test_a_new_worker_takes_over_when_the_settings_change(shell):
    assert shell("run", "--skill", "hello").stdout == "hi\n"
    old_worker = shell.processes()[1:]
    (shell.folder / "skillrail.yaml").write_text("skills: {hello: {config: {say: 你好}}}")
    assert shell("run", "--skill", "hello").stdout == "你好\n"
    until(lambda: are_gone(old_worker))


def test_a_skill_sees_the_variables_of_the_command_that_submits(shell):
    shell.add("env", "import os\ndef run(): return {'text': os.environ['ACCOUNT']}")
    assert shell("run", "--skill", "env", ACCOUNT="live").stdout == "live\n"
    assert shell("run", "--skill", "env", ACCOUNT="test").stdout == "test\n"
    assert "Started" not in shell("run", "--skill", "env", ACCOUNT="test", SHLVL="9").stderr


@pytest.fixture
def other(shell):
    """Another project with the same home, whose `hello` says something else."""
    (folder := shell.folder / "other").mkdir()
    other = Shell(folder)
    other.env = shell.env
    (folder / "skills/hello/main.py").write_text("def run(): return {'text': 'other'}")
    return other


def test_projects_keep_to_their_own_skills_keys_and_lists(shell, other):
    gate = shell.folder / "gate"
    chain = ["--skill", "slow", "--skill", "hello", "-i", f"until={gate}", "--key", "night"]
    mine, theirs = (project("submit", *chain).stdout.strip() for project in (shell, other))
    gate.touch()
    for run, said in ((mine, "hi"), (theirs, "other")):
        shown = json.loads(other("status", run, "--wait", "--json").stdout)
        assert shown["output"] == {"text": said}
    assert [run["id"] for run in json.loads(shell("runs", "--json").stdout)] == [mine]
    assert len(json.loads(shell("runs", "--json", cwd=shell.home).stdout)) == 2

    shell("down")
    again = ("retry", mine, "--from", "hello", "--force")
    refused = other(*again)
    assert (refused.returncode, str(shell.folder) in refused.stderr) == (2, True)
    shell("runs")
    until(lambda: json.loads(shell("workers", "--json").stdout))
    other(*again)
    shown = json.loads(other("status", mine, "--wait", "--json").stdout)
    assert (shown["output"], shown["steps"][1]["attempts"]) == ({"text": "hi"}, 2)


KEEPS = """
def run(params, ctx):
    before = ctx.kept("who")
    ctx.keep("who", ctx.config["who"].encode())
    return {"before": before and before.decode()}
"""


@pytest.mark.slow
def test_projects_have_their_own_schedules_alerts_and_kept_bytes(shell, other):
    def ask(project, *arguments):
        return json.loads(project(*arguments, "--json").stdout)

    with ChatServer() as first, ChatServer() as second:
        projects = {"mine": (shell, first), "theirs": (other, second)}
        for who, (project, chat) in projects.items():
            project.add("keeps", KEEPS)
            project.add("crash", "def run(): 1 / 0")
            settings = {
                "schedules": {"often": {"cron": "*/2 * * * * *", "skills": ["hello"]}},
                "channels": {"ops": chat.channel},
                "alerts_channel": "ops",
                "skills": {"keeps": {"config": {"who": who}}},
            }
            (project.folder / "skillrail.yaml").write_text(json.dumps(settings))
            assert ask(project, "run", "-s", "keeps")["output"] == {"before": None}
        for (who, (project, chat)), said in zip(projects.items(), ("hi", "other"), strict=True):
            assert ask(project, "run", "-s", "keeps")["output"] == {"before": who}
            fired = until(partial(ask, project, "runs", "--skill", "hello"))[0]
            assert ask(project, "status", fired["id"], "--wait")["output"] == {"text": said}
            dead = ask(project, "run", "-s", "crash")["id"]
            assert [letter["run_id"] for letter in ask(project, "dlq", "list")] == [dead]
            assert [dead in message for message in until(lambda c=chat: c.messages)] == [True]


def test_a_run_from_before_projects_is_listed_and_goes_to_the_one_that_resumes_it(shell, other):
    shell("runs"), other("runs")
    untagged = {"SKILLRAIL_REDIS_URL": f"unix://{socket_path(shell.home)}"}
    submit = ("submit", "--skill", "hello", "--key", "night")
    run = shell(*submit, **untagged).stdout.strip()
    assert shell("status", run, "--wait").returncode == 0
    assert run in shell("runs").stdout and run in other("runs").stdout
    assert other(*submit).stdout.strip() == run
    other("retry", run, "--from", "hello", "--force")
    assert json.loads(other("status", run, "--wait", "--json").stdout)["output"]["text"] == "other"
    assert run not in shell("runs").stdout


def test_a_project_that_moves_takes_its_runs_along(shell, other):
    run = json.loads(other("run", "--skill", "hello", "--json").stdout)["id"]
    shell("down")
    other.folder = other.folder.rename(shell.folder / "moved")
    other("retry", run, "--from", "hello", "--force")
    assert other("status", run, "--wait").returncode == 0


def test_a_worker_starts_a_killed_redis_again(shell):
    gate = shell.folder / "gate"
    shell("submit", "--skill", "slow", "-i", f"until={gate}")
    until(lambda: "running" in shell("runs").stdout)
    shell.processes()[0].kill()
    gate.touch()
    until(lambda: '"outcome": "succeeded"' in (shell.home / "worker.log").read_text())


@pytest.mark.parametrize(
    "tear",
    [
        "cut and zeros",
        *(pytest.param(t, marks=pytest.mark.slow) for t in ("cut", "zeros", "cut and restarted")),
    ],
)
def test_a_torn_file_is_mended_before_redis_starts(shell, tear):
    kept = json.loads(shell("run", "--skill", "hello", "--json").stdout)["id"]
    shell("submit", "--skill", "hello", "-i", "torn=yes")
    shell("down")
    file = newest_file(shell.home / "redis")
    content = file.read_bytes()
    if "cut" in tear:  # between two commands of the second submit
        content = content[: content.index(b"\r\n*", content.index(b'"torn"')) + 2]
    content += bytes(4096) if "zeros" in tear else b""
    file.write_bytes(content + (AFTER_A_RESTART if "restarted" in tear else b""))
    assert "unfinished write" in shell("doctor").stdout
    for _ in range(2):
        runs = json.loads(shell("runs", "--json").stdout)
        assert (runs[-1]["id"], len(runs)) == (kept, 1 if "cut" in tear else 2)
        shell("down")
    (copy,) = (shell.home / "redis").glob("*.damaged")
    assert copy.read_bytes().startswith(content)


def test_damage_in_the_middle_of_the_file_is_reported_and_left_alone(shell):
    shell("run", "--skill", "hello")
    shell("down")
    file = newest_file(shell.home / "redis")
    file.write_bytes(content := file.read_bytes().replace(b"$4\r\nZADD", bytes(8), 1))
    for command in ("doctor", "runs"):
        done = shell(command)
        assert (done.returncode, "--fix" in done.stdout + done.stderr) == (1, True)
    assert file.read_bytes() == content


@pytest.mark.parametrize("first", [["doctor"], ["skills", "list"]])
def test_only_its_owner_can_read_the_home_folder(shell, first):
    shell(*first)
    shell("run", "--skill", "hello", "-f", __file__)
    assert [p for p in [shell.home, *shell.home.rglob("*")] if p.stat().st_mode & 0o077] == []
    shell.home.chmod(0o755)
    shell(*first)
    assert not shell.home.stat().st_mode & 0o077


def test_the_worker_outlives_the_folder_that_it_was_started_in(shell):
    shell.add("where", "import os\ndef run(params): return {'text': os.getcwd()}", queue="speech")
    shell.env["SKILLRAIL_SKILLS_PATH"] = str(shell.folder / "skills")
    (passing := shell.folder / "passing").mkdir()
    shell("run", "--skill", "hello", cwd=passing)
    passing.rmdir()
    assert shell("run", "--skill", "where").stdout == "/\n"


def test_it_stops_by_itself_when_idle_and_comes_back(shell):
    shell.env["SKILLRAIL_IDLE_SECONDS"] = "3"
    shell("submit", "--skill", "hello")
    processes = shell.processes()
    until(lambda: are_gone(processes))
    assert "succeeded" in shell("runs").stdout


def test_it_stays_for_a_held_step_and_stops_for_a_paused_one(shell):
    shell.env["SKILLRAIL_IDLE_SECONDS"] = "3"
    shell.env["SKILLRAIL_SKILLS__HELLO__RATE_LIMIT"] = '{"limit": 1, "per": "8s"}'
    shell("pause", "slow")
    paused = json.loads(shell("submit", "-s", "slow", "-i", "until=/", "--json").stdout)["id"]
    for _ in range(2):
        shell("submit", "--skill", "hello")
    processes = shell.processes()
    until(lambda: are_gone(processes))
    assert (shell.home / "worker.log").read_text().count('"outcome": "succeeded"') == 2
    shell("resume", "slow")
    assert shell("status", paused, "--wait").returncode == 0


def test_it_recovers_from_being_killed(shell):
    shell("run", "--skill", "hello")
    for process in (processes := shell.processes()):
        process.kill()
    until(lambda: are_gone(processes))
    (shell.home / "stack.json").write_text("")
    assert shell("run", "--skill", "hello").stdout == "hi\n"


def test_a_terminal_gets_a_bar_and_ctrl_c_detaches(shell, tmp_path):
    screen, terminal = pty.openpty()
    command = shell.command("run", "--skill", "slow", "-i", f"until={tmp_path / 'go'}")
    env = shell.env | {"TERM": "xterm", "NO_COLOR": ""}
    running = subprocess.Popen(command, env=env, cwd=tmp_path, stdout=terminal, stderr=terminal)
    shown = bytearray()

    def shows(text):
        if select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 2**16))
        return text in shown

    try:
        until(lambda: shows(b"Chewing 25%"))
        assert "━".encode() in shown
        running.send_signal(signal.SIGINT)
        until(lambda: shows(b"--wait"))
        assert running.wait(90) == 130
    finally:
        running.kill()
        os.close(screen), os.close(terminal)

    (tmp_path / "go").touch()
    back = shown.decode().rpartition("skillrail ")[2].split()[:3]
    came_back = shell(*back)
    assert (came_back.returncode, came_back.stdout.split()[-1]) == (0, "chewed")


def test_submit_each_can_be_repeated(shell, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("the same bytes")
    batch = ("submit", "--skill", "hello", "--each", "*.txt", "--key", "night")
    first = shell(*batch).stdout.split()
    (tmp_path / "c.txt").write_text("new")
    second = shell(*batch).stdout.split()
    assert (len(set(second)), second[:2]) == (3, first)
    assert len(json.loads(shell("runs", "--json").stdout)) == 3


def test_up_runs_everything_in_the_foreground_until_it_is_stopped(shell, tmp_path):
    ports = free_port(), free_port()
    command = shell.command("up", "--workers", 2, "--port", ports[0], "--flower-port", ports[1])
    up = Process(command, tmp_path / "up.log", shell.env)

    def serves(port):
        try:
            return httpx.get(f"http://127.0.0.1:{port}/", trust_env=False).status_code < 400
        except httpx.TransportError:
            return False

    until(lambda: all(map(serves, ports)))
    until(lambda: len(json.loads(shell("workers", "--json").stdout)) == 2)
    ran = shell("run", "--skill", "hello")
    assert (ran.stdout, "Started" in ran.stderr) == ("hi\n", False)
    processes = psutil.Process(up.pid).children(recursive=True)
    up.signal_group(signal.SIGINT)
    assert up.popen.wait(90) == 0, up.log.read_text()
    until(lambda: are_gone(processes))


@pytest.mark.parametrize(
    ("arguments", "env", "exit_code", "code", "said"),
    [
        (["--skill", "helo"], {}, 2, "UNKNOWN_SKILL", "Did you mean hello"),
        (["--skill", "hello", "-f", "gone.m4a"], {}, 2, "FILE_NOT_FOUND", "gone.m4a"),
        (["--skill", "hello", "-f", "skills"], {}, 2, "INVALID_INPUT", "not a file"),
        (["--skill", "hello", "-i", "oops"], {}, 2, "INVALID_INPUT", "KEY=VALUE"),
        ([], {}, 2, "INVALID_INPUT", "nothing to run"),
        (["--skill", "hello"], {"PATH": ""}, 1, "REDIS_NOT_INSTALLED", "install"),
        (["--skill", "hello"], {"SKILLRAIL_LEASE_SECONDS": "x"}, 2, "INVALID_SETTINGS", "lease"),
        (["--skill", "hello"], {"SKILLRAIL_REDIS_URL": "db:1"}, 2, "INVALID_SETTINGS", "redis://"),
        (
            ["--skill", "hello"],
            {"SKILLRAIL_REDIS_URL": "unix:///no/such"},
            1,
            "REDIS_UNAVAILABLE",
            "/no",
        ),
    ],
)
def test_mistakes_get_a_clear_error_and_start_nothing(shell, arguments, env, exit_code, code, said):
    done = shell("run", *arguments, **env)
    assert (done.returncode, done.stdout) == (exit_code, "")
    assert code in done.stderr and said in done.stderr
    assert "Traceback" not in done.stderr and "Started" not in done.stderr
    assert json.loads(shell("run", *arguments, "--json", **env).stdout)["error"]["code"] == code
