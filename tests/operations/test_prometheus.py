"""The shipped settings, rules and dashboard, against a real Prometheus."""

import json
import math
import re
from pathlib import Path

import httpx
import pytest
import yaml

from tests.cluster import free_port, until
from tests.operations.sample_skills import add_moody, run_moods
from tests.operations.servers import ROOT, Prometheus, answers, run_program

pytestmark = pytest.mark.slow

CONFIG = ROOT / "config"


def test_promtool_accepts_the_settings_and_the_rules_fire_as_meant():
    for arguments in (
        ("check", "config", CONFIG / "prometheus.yml"),
        ("test", "rules", Path(__file__).with_name("alerts_test.yml")),
    ):
        done = run_program("promtool", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_scrape_feeds_every_rule_and_every_panel(cluster, tmp_path):
    add_moody(cluster)
    cluster.start_worker("-c1")
    cluster.start("serve", "--port", str(port := free_port()))
    until(lambda: answers(f"http://127.0.0.1:{port}/healthz"))
    run_moods(cluster, "fine")
    cluster.add_skill("rare", "def run(): return {}", rate_limit={"limit": 1, "per": "1h"})
    cluster.client.pause("rare")
    held = cluster.client.submit(skills=["rare"])
    until(lambda: cluster.client.get(held.id).state == "sleeping")

    settings = yaml.safe_load((CONFIG / "prometheus.yml").read_text())
    with Prometheus(tmp_path / "prometheus", settings, port) as prometheus:
        attempts = "sum(skill_request_total)"
        until(lambda: prometheus.values(attempts) == [1])
        run_moods(cluster, "fine", "cross", "lost")
        until(lambda: prometheus.values(attempts) == [4])

        dashboard = json.loads((CONFIG / "grafana/dashboards/skillrail.json").read_text())
        for panel in dashboard["panels"]:
            for target in panel["targets"]:
                found = prometheus.api("query", query=target["expr"])["result"]
                assert found, panel["title"]
                labels = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
                for series in found:
                    assert math.isfinite(float(series["value"][1])), panel["title"]
                    assert labels == series["metric"].keys(), panel["title"]

        until(lambda: prometheus.values('ALERTS{alertstate="firing"}'))
        rules = prometheus.api("rules")["groups"][0]["rules"]
        assert {rule["health"] for rule in rules} == {"ok"}
        assert [r["name"] for r in rules if r["state"] == "firing"] == ["SkillrailDeadLetters"]
        for rule in rules:
            for metric in re.findall(r"\b(?:up|skill(?:rail)?_\w+)\b", rule["query"]):
                assert prometheus.values(metric), rule["name"]

        p95 = "histogram_quantile(0.95, skill_request_duration_seconds_bucket)"
        (stats,) = cluster.cli_json("skills", "stats")
        assert prometheus.values(p95) == [pytest.approx(stats["p95_ms"] / 1000, abs=0.001)]

        text = httpx.get(f"http://127.0.0.1:{port}/metrics").text
        linted = run_program("promtool", "check", "metrics", input=text)
        assert linted.returncode == 0, linted.stderr

        cluster.redis.kill()
        until(lambda: prometheus.values("up") == [0])
