"""What `pip install` gives with no extra, in a fresh environment outside the checkout."""

import json
import os
import shutil
import subprocess
import venv

import httpx
import pytest

from skillrail.settings import BUNDLED
from tests.cluster import Cluster, Process, free_port, until

MEETING = BUNDLED / "examples/meeting"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    venv.create(folder, with_pip=True)
    install = ["install", "--quiet", "--constraint", BUNDLED / "constraints.txt", BUNDLED]
    subprocess.run([folder / "bin/pip", *install], check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def skillrail(environment, home):
    """Runs a command on one private stack, and returns its JSON."""
    env = os.environ | {"SKILLRAIL_HOME": str(home / "home")}

    def run(*arguments, exit_code=0):
        command = [environment / "bin/skillrail", *arguments, "--json"]
        done = subprocess.run(command, cwd=home, env=env, text=True, capture_output=True)
        assert done.returncode == exit_code, done.stdout + done.stderr
        return json.loads(done.stdout)

    yield run
    subprocess.run([environment / "bin/skillrail", "down"], cwd=home, env=env, check=True)


def test_it_is_small_and_typed(environment):
    [packages] = (environment / "lib").glob("*/site-packages")
    assert sum(path.lstat().st_blocks * 512 for path in environment.rglob("*")) < 350e6
    assert not (packages / "torch").exists()
    assert (packages / "skillrail/py.typed").exists()


def test_a_sentence_that_no_rule_knows_gives_minutes(skillrail, home):
    request = "who has to do what after this call"
    run = skillrail("run", request, "-f", MEETING / "meeting.txt", "--out", "minutes")
    assert "payment problem" in (home / "minutes/minutes.md").read_text()
    assert "pip install 'skillrail[planning]'" in json.dumps(run)


@pytest.mark.parametrize(
    ("extra", "job", "file"),
    [
        ("speech", "meeting_minutes", MEETING / "meeting.m4a"),
        ("pdf", "pdf_extractor", BUNDLED / "examples/pdf_extractor/quarterly.pdf"),
    ],
)
def test_on_the_private_stack_a_job_that_needs_an_extra_fails_at_once(skillrail, extra, job, file):
    error = skillrail("run", "--skill", job, "-f", file, exit_code=1)["error"]
    assert error["code"] == "MISSING_PACKAGES"
    assert f"pip install 'skillrail[{extra}]'" in error["suggestion"]


def test_building_an_environment_names_its_extra(skillrail, home):
    (folder := home / "skills/own").mkdir(parents=True)
    (folder / "SKILL.md").write_text(
        "---\nname: own\ndescription: Own.\nenvironment: isolated\n---"
    )
    (folder / "main.py").write_text("def run(): return {}")
    told = skillrail("skills", "install", exit_code=1)
    shutil.rmtree(folder)
    assert "pip install 'skillrail[isolated]'" in json.dumps(told)


def test_the_doctor_lists_absent_extras_and_passes(skillrail):
    assert "pip install 'skillrail[mcp]'" in json.dumps(skillrail("doctor"))


def test_elsewhere_it_waits_for_a_worker_that_has_the_extra(environment, tmp_path):
    with Cluster(tmp_path, builtin_skills=True, lease_seconds=15) as cluster:
        ports = free_port(), free_port()
        command = ["up", "--workers", "1", "--port", str(ports[0]), "--flower-port", str(ports[1])]
        up = Process(
            [environment / "bin/skillrail", *command], tmp_path / "up.log", os.environ | cluster.env
        )
        try:
            pdf = BUNDLED / "examples/pdf_extractor/quarterly.pdf"
            run = cluster.client.submit(skills=["pdf_extractor"], inputs={"file": pdf})
            until(lambda: "pip install 'skillrail[pdf]'" in str(run.to_dict()["blocked_reason"]))
            for port in ports:
                until(lambda port=port: is_serving(port))
            cluster.start_worker()
            assert run.wait().state == "succeeded"
        finally:
            up.popen.terminate()
            up.popen.wait()


def is_serving(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}", follow_redirects=True).is_success
    except httpx.TransportError:
        return False
