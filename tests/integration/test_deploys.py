"""A run finishes on the versions that it was planned with."""

import io
import os
import shutil
import zipfile

import pytest
from fastapi.testclient import TestClient

from skillrail import Refusal
from skillrail.catalog import archive
from skillrail.catalog.workflow.problems import BrokenSkill
from skillrail.runs.versions.saving import Saver
from skillrail.store.store import Store
from skillrail.web.app import create_app
from tests.cluster import until
from tests.skill_folders import SkillFolders

TELLS = """
from pathlib import Path
import _shared, helper

def run():
    asset = (Path(__file__).parent / "assets" / "a.txt").read_text()
    return {"said": " ".join([WORD, helper.WORD, _shared.WORD, asset])}
"""


def deploy(cluster, name, version, word=None, **manifest):
    word = word or version
    for path, text in {
        f"{name}/helper.py": f"WORD = {word!r}",
        f"{name}/assets/a.txt": word,
        "_shared/__init__.py": f"WORD = {word!r}",
    }.items():
        (cluster.skills / path).parent.mkdir(parents=True, exist_ok=True)
        (cluster.skills / path).write_text(text)
    cluster.add_skill(name, f"WORD = {word!r}\n{TELLS}", version=version, **manifest)


def said(word):
    return {"said": " ".join([word] * 4)}


def start(cluster, name, *steps, **manifest):
    """A run that waits for the signal `go` before its steps."""
    cluster.add_skill(name, main_workflow=[{"wait_for": "go"}, *steps], **manifest)
    return cluster.new_client().submit(skills=[name])


def finish(cluster, run):
    return cluster.client.signal(run.id, "go").wait(60)


def reason(cluster, run, words):
    return until(lambda: words in str(cluster.client.get(run.id).to_dict()["blocked_reason"]))


def store_of(cluster):
    return Store(cluster.client.settings, cluster.redis.url)


def saved_by_a_worker(cluster, version):
    store = store_of(cluster)
    return until(lambda: (c := store.versions.held().copies[version]) and c.rank > 0 and c)


def copies_in(cluster):
    return list((cluster.folder / "home" / "files").glob("kept/*"))


def test_old_runs_finish_on_a_fresh_worker_and_their_versions_go_with_them(cluster, tmp_path):
    for name in ("tell", "spare", "back", "gone"):
        deploy(cluster, name, "1")
    cluster.add_skill(
        "flaky",
        "from skillrail import DataError\ndef run(): raise DataError('no')",
        fallback=[{"when": "data", "then": "spare"}],
    )
    cluster.add_skill("stop", "from skillrail import SkillError\ndef run(): raise SkillError('no')")
    first = cluster.start_worker()
    plain = start(cluster, "plain", {"use": "tell"})
    upgraded = start(cluster, "plain", {"use": "tell"})
    fallen = start(cluster, "fallen", {"use": "flaky"})
    removed = start(cluster, "removed", {"use": "gone", "for_each": [1, 2]})
    steps = {"use": "tell", "undo": "back"}, {"use": "stop"}
    undone = start(cluster, "undone", *steps, on_failure="undo")
    saved_by_a_worker(cluster, "gone 1")
    first.popen.terminate(), first.popen.wait()

    for name in ("tell", "spare", "back"):
        deploy(cluster, name, "2")
    shutil.rmtree(cluster.skills / "gone")
    home, files = str(tmp_path / "fresh"), str(cluster.folder / "home" / "files")
    cluster.start_worker("-c", "1", SKILLRAIL_HOME=home, SKILLRAIL_STORAGE_URL=files)
    new = cluster.new_client().submit(skills=["tell"]).wait(60)
    assert new.output == said("2")
    assert finish(cluster, plain).output == finish(cluster, fallen).output == said("1")
    assert finish(cluster, removed).output == {"items": [said("1")] * 2}
    assert finish(cluster, undone).steps[-1]["result"] == said("1")
    listed = {skill["name"]: skill for skill in cluster.cli_json("skills", "list")}
    assert [(v["version"], v["runs"]) for v in listed["tell"]["old_versions"]] == [("1", 3)]

    assert cluster.cli_json("skills", "withdraw", "tell", "1")["withdrawn"]
    cluster.client.signal(upgraded.id, "go")
    reason(cluster, upgraded, "tell 1 was withdrawn")
    assert cluster.new_client().retry(upgraded.id, upgrade=True).wait(60).output == said("2")
    cluster.client.retry(plain.id, from_step="tell", force=True)
    reason(cluster, plain, "tell 1 was withdrawn")
    assert not cluster.client.restore("tell", "1")["withdrawn"]
    assert cluster.client.get(plain.id).wait(60).output == said("1")
    with pytest.raises(Refusal, match="only 1, 2"):
        cluster.client.withdraw("tell", "7")

    for run in (plain, upgraded, fallen, removed, undone, new):
        cluster.client.delete(run.id)
    assert cluster.client.versions() == [] == cluster.redis.client.keys("*versions*")
    until(lambda: not copies_in(cluster) and not list(tmp_path.glob("fresh/versions/*/*")))


def test_copies_that_no_worker_saw_or_that_must_not_run(cluster):
    names = ("early", "draft", "changed", "lost", "off", "needy")
    runs = {}
    for name in names:
        deploy(cluster, name, "2")
        if name == "needy":
            (cluster.skills / name / "requirements.txt").write_text("not-installed==1")
        before = set(copies_in(cluster))
        runs[name] = cluster.new_client().submit(skills=[name])
        [copy] = set(copies_in(cluster)) - before
        if name == "changed":
            copy.write_bytes(copy.read_bytes().replace(b"WORD = '2'", b"WORD = 'x'"))
        if name == "lost":
            copy.unlink()
    for name in names:
        deploy(cluster, name, "1" if name == "draft" else "3")
    (cluster.skills / "needy" / "requirements.txt").unlink()
    cluster.configure(skills={"off": {"enabled": False}})
    cluster.start_worker()
    assert runs["early"].wait(60).output == said("2")
    reason(cluster, runs["draft"], "a client cannot deploy")
    reason(cluster, runs["changed"], "does not match its hash")
    reason(cluster, runs["lost"], "not in the file store")
    reason(cluster, runs["off"], "disabled")
    reason(cluster, runs["needy"], "pip install not-installed==1")


def test_of_two_workers_edits_the_later_is_kept(cluster, tmp_path):
    store, sides = store_of(cluster), {}
    cluster.add_skill("a", "def run(): return {}")
    cluster.client.submit(skills=["a"])
    for side, edited in (("old", 1000), ("new", 2000)):
        folders = SkillFolders(tmp_path / side)
        for file in folders.add("a", f"def run(): return {side!r}", version="1.0.0").iterdir():
            os.utime(file, (edited, edited))
        sides[side] = folders, folders.catalog()

    def kept_after(*savers):
        for saver in savers:
            saver.follow()
        return store.versions.held().copies["a 1.0.0"]

    old, new = (Saver(store, catalog) for _, catalog in sides.values())
    later = until(lambda: (copy := kept_after(new, old)).rank == 2_000_000 and copy)
    folders, catalog = sides["old"]
    assert kept_after(old, new, old, Saver(store, catalog)) == later

    folders.write("a/main.py", "def run(): return 'mended'"), catalog.refresh()
    mended = until(lambda: (copy := kept_after(old, new)) != later and copy)
    folders.write("a/main.py", "def run(:"), catalog.refresh()
    cluster.outlast_leases(0.4)
    assert kept_after(old, new, Saver(store, catalog)) == mended


def test_an_edit_that_takes_back_idempotent_holds_for_runs_under_way(cluster):
    cluster.add_skill("pay", "def run(): return {}", idempotent=True)
    run = start(cluster, "later", {"use": "pay"})
    cluster.add_skill("pay", "import os\ndef run(): os._exit(1)", idempotent=False)
    cluster.start_worker("-c", "1")
    run = finish(cluster, run)
    assert (run.state, run.steps[-1]["attempts"]) == ("dead_lettered", 1)
    with pytest.raises(Refusal, match="May already have taken effect"):
        cluster.client.retry(run.id)


@pytest.mark.parametrize("is_effect", [False, True])
def test_after_an_upgrade_a_finished_step_reads_an_added_one_unless_it_is_an_effect(
    cluster, is_effect
):
    cluster.add_skill("pick", "def run(): return {'word': 'new'}", idempotent=True)
    cluster.add_skill("echo", "def run(params): return params", idempotent=not is_effect)
    cluster.add_skill("last", "def run(params): return {'said': params['word']}")
    last = {"use": "last", "approval": True, "with": {"word": "$steps.echo.word"}}
    cluster.add_skill("flow", main_workflow=[{"use": "echo", "with": {"word": "old"}}, last])
    cluster.start_worker("-c", "1")
    run = cluster.new_client().submit(skills=["flow"]).wait(60)
    echo = {"use": "echo", "with": {"word": "$steps.pick.word"}}
    cluster.add_skill("flow", main_workflow=[{"use": "pick"}, echo, last])
    assert cluster.new_client().retry(run.id, upgrade=True).wait(60).state == "waiting"
    assert cluster.client.approve(run.id).wait(60).output["said"] == ("old" if is_effect else "new")


def test_what_a_copy_holds(tmp_path, monkeypatch):
    folders = SkillFolders(tmp_path)
    folder = folders.add("a", body="Read references/说明.md.")
    kept = ["references/说明.md", "scripts/go"]
    for path in (*kept, ".env", ".git/config", "x/.venv/y", "tests/t.py", "skillrail.yaml"):
        folders.write(f"a/{path}", "text").chmod(0o755)
    (tmp_path / "secret").write_text("text")
    (folder / "link").symlink_to(tmp_path / "secret")
    (folder / "linked").symlink_to(tmp_path)
    (folder / "to_hidden").symlink_to(".env")
    (folder / "to_own").symlink_to(kept[0])
    skill = folders.catalog().get("a")
    packed = archive.pack(skill)
    names = zipfile.ZipFile(io.BytesIO(packed)).namelist()
    assert names == [f"skill/{name}" for name in ("SKILL.md", *kept, "to_own")]
    archive.unpack(packed, tmp_path / "out")
    assert archive.pack(copy := archive.read_unpacked(tmp_path / "out")) == packed
    assert copy.revision == skill.revision and os.access(copy.folder / kept[1], os.X_OK)
    monkeypatch.setattr(archive, "MAX_FILES", 2)
    with pytest.raises(BrokenSkill, match="over 2 files"):
        archive.pack(skill)


def test_withdrawing_over_http_takes_a_permission(cluster):
    cluster.add_skill("a", "def run(): return {}")
    tokens = {"ops": ["skills.withdraw"], "shop": []}
    cluster.configure(
        api_tokens={n: {"token": n * 12, "permissions": given} for n, given in tokens.items()}
    )
    with TestClient(create_app(cluster.client.settings, "127.0.0.1"), "http://127.0.0.1") as http:

        def post(token, action):
            headers = {"Authorization": f"Bearer {token * 12}"}
            return http.post(f"/skills/a/versions/1.0.0/{action}", headers=headers)

        assert post("shop", "withdraw").status_code == 403
        assert post("ops", "withdraw").json()["by"] == "ops"
        assert [one["withdrawn"] for one in cluster.client.versions()] == [True]
        assert not post("ops", "restore").json()["withdrawn"]
