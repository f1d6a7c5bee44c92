"""What can be shown of the Dockerfile and docker-compose.yml with no Docker engine."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest
import yaml

from skillrail.catalog.catalog import Catalog
from skillrail.settings import Settings
from skillrail.store.sentinel import Sentinels
from tests.cluster import free_port, until
from tests.operations.servers import ROOT, Prometheus, run_program

pytestmark = pytest.mark.slow

SECRETS = {
    "REDIS_PASSWORD": "for-redis",
    "SKILLRAIL_API_TOKEN": "for-the-web-service",
    "FLOWER_BASIC_AUTH": "ana:for-flower",
    "GRAFANA_PASSWORD": "for-grafana",
}


@pytest.fixture
def compose(tmp_path):
    """`docker-compose config`, with these values filled into a copy of .env.example."""
    folder = tmp_path / "checkout"
    folder.mkdir()
    shutil.copy(ROOT / "docker-compose.yml", folder)

    def config(values, profile="monitoring"):
        written = (ROOT / ".env.example").read_text()
        for name, value in values.items():
            written = written.replace(f"\n{name}=\n", f"\n{name}={value}\n")
        if profile == "failover":
            written = written.replace("#REDIS_SENTINELS", "REDIS_SENTINELS")
        (folder / ".env").write_text(f"{written}SKILLRAIL_LLM__API_KEY=for-the-model\n")
        arguments = ("--profile", profile, "config", "--format", "json")
        return run_program("docker-compose", *arguments, cwd=folder, env={"HOME": str(folder)})

    return config


@pytest.fixture
def project(compose):
    done = compose(SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize("left_out", SECRETS)
def test_no_password_has_a_default(compose, left_out):
    done = compose({name: value for name, value in SECRETS.items() if name != left_out})
    assert done.returncode and left_out in done.stderr


def test_services_are_private_watched_and_given_what_they_mount(project):
    for name, service in project["services"].items():
        assert service["healthcheck"]["test"], name
        assert "container_name" not in service, "it would stop --scale"
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        for volume in service["volumes"]:
            source = volume["source"].partition("/checkout/")[2]
            assert volume["type"] == "volume" or (ROOT / source).exists()


def test_the_failover_profile_leads_every_service_to_the_sentinels(compose, project):
    services = json.loads(compose(SECRETS, "failover").stdout)["services"]
    for name in ("worker", "speech", "web", "flower"):
        assert project["services"][name]["environment"]["SKILLRAIL_REDIS_URL"] == (
            "redis://:for-redis@redis:6379/0"
        )
        sentinels = Sentinels(services[name]["environment"]["SKILLRAIL_REDIS_URL"])
        assert f"sentinel monitor {sentinels.service} " in (ROOT / "config/sentinel.sh").read_text()
        assert len({host for host, _ in sentinels.addresses} & services.keys()) == 3


def test_a_redis_of_compose_comes_back_in_the_role_that_it_had(tmp_path):
    (entry := tmp_path / "docker-entrypoint.sh").write_text('#!/bin/sh\ncat "$2"')
    entry.chmod(0o755)
    env = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "REDISCLI_AUTH": "x"}

    def role():
        command = ["sh", ROOT / "config/redis.sh", "replica", "redis"]
        written = subprocess.check_output(command, cwd=tmp_path, env=env, text=True)
        assert "appendfsync always" in written
        return re.findall("^replicaof .*", written, re.M)

    assert role() == role() == ["replicaof redis 6379"]
    (tmp_path / "role.conf").write_text("appendonly yes\n")  # as a promotion leaves it
    assert role() == []


def test_some_service_takes_each_built_in_queue(project, tmp_path):
    commands = [project["services"][name]["command"] for name in ("worker", "speech")]
    taken = {queue for command in commands for queue in command[2].split(",")}
    skills = Catalog(Settings(home=tmp_path)).skills.values()
    assert taken == {"planning", *(skill.manifest.queue for skill in skills)}


def test_the_commands_and_health_checks_work_outside_containers(project, cluster, tmp_path):
    ports = {"8000": str(free_port()), "5555": str(free_port()), "0.0.0.0": "127.0.0.1"}

    def here(words):
        return [re.sub(r"8000|5555|0\.0\.0\.0", lambda m: ports[m[0]], word) for word in words]

    def is_healthy(name):
        kind, *words = here(project["services"][name]["healthcheck"]["test"])
        command = ["sh", "-c", words[0].replace("$$", "$")] if kind == "CMD-SHELL" else words
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | cluster.env | {"PATH": path, "HOSTNAME": socket.gethostname()}
        return subprocess.run(command, env=env, capture_output=True).returncode == 0

    for name in ("speech", "web", "flower"):
        service = project["services"][name]
        assert not is_healthy(name)
        given = {k: v.replace("/data", str(tmp_path)) for k, v in service["environment"].items()}
        cluster.start(*here(service["command"]), **given | cluster.env)
        until(lambda name=name: is_healthy(name))

    flower = f"http://127.0.0.1:{ports['5555']}"
    assert httpx.get(flower).status_code == 401
    assert httpx.get(flower, auth=("ana", "for-flower")).status_code == 200

    metrics = f"http://127.0.0.1:{ports['8000']}/metrics"
    assert httpx.get(metrics).status_code == 401
    by_name = {"Host": "web:8000", "Authorization": f"Bearer {SECRETS['SKILLRAIL_API_TOKEN']}"}
    assert httpx.get(metrics, headers=by_name).status_code == 200
    settings = yaml.safe_load(project["configs"]["prometheus"]["content"])
    with Prometheus(tmp_path / "prometheus", settings, ports["8000"]) as prometheus:
        until(lambda: prometheus.values('skillrail_queue_workers{queue="speech"}') == [1])


def test_what_the_dockerfile_copies_is_enough_for_a_wheel(tmp_path):
    lines = re.findall(r"^COPY (?!--from)(.+) \S+$", (ROOT / "Dockerfile").read_text(), re.M)
    copied = " ".join(lines).split()
    assert set(copied) == set(re.findall("^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))
    source = tmp_path / "source"
    source.mkdir()
    for name in copied:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, source]
    subprocess.run(command, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert "skillrail/_bundled/skills/meeting_minutes/SKILL.md" in wheel.namelist()
        metadata = next(name for name in wheel.namelist() if name.endswith("/METADATA"))
        assert "Provides-Extra: s3" in wheel.read(metadata).decode()


def test_each_service_gets_only_its_own_passwords(project):
    holders = {
        name: {key for key, service in project["services"].items() if value in json.dumps(service)}
        for name, value in (SECRETS | {"a setting": "for-the-model"}).items()
    }
    assert holders == {
        "REDIS_PASSWORD": {"redis", "worker", "speech", "web", "flower"},
        "SKILLRAIL_API_TOKEN": {"web"},
        "FLOWER_BASIC_AUTH": {"flower"},
        "GRAFANA_PASSWORD": {"grafana"},
        "a setting": {"worker", "speech", "web"},
    }


def test_docker_makes_no_folder_as_root_and_the_host_has_a_name(project):
    worker = project["services"]["worker"]
    (site,) = (volume for volume in worker["volumes"] if volume["target"] == "/site")
    assert not site.get("bind", {}).get("create_host_path")
    assert "host.docker.internal" in str(worker["extra_hosts"])
