"""Prompt skills with files and scripts, and a scripted model that calls for them."""

import json
import shutil

import pytest

from benchmarks.reference import REFERENCE_DATA
from skillrail import SkillrailError
from skillrail.testing import Sandbox
from tests.cluster import PATIENCE_SECONDS, until
from tests.integration.test_docs import BLOCK, text_of
from tests.scripted_llm import SILENCE, ScriptedLlm, completion, refusal
from tests.skill_folders import SkillFolders

ALLOWED = {"release_notes": {"allow_scripts": True, "config": {"script_timeout": 3}}}


def calls(*wanted):
    """Each is a tool's name and its arguments."""
    functions = [{"name": name, "arguments": json.dumps(given)} for name, given in wanted]
    made = [{"id": f"c{n}", "type": "function", "function": f} for n, f in enumerate(functions)]
    return completion(None, "tool_calls", tool_calls=made)


def script(path, *arguments):
    return "run_script", {"path": path, "arguments": arguments}


def results(model):
    return [one["content"] for one in model.requests[-1]["messages"] if one["role"] == "tool"]


@pytest.fixture
def folder(tmp_path):
    """The example in the docs."""
    for path, _, text in BLOCK.findall(text_of("agent-skills.md")):
        if path.startswith("skills/"):
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
    return tmp_path / "skills/release-notes"


def test_the_model_reads_runs_and_saves(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hunter2-secret")
    (changes := tmp_path / "changes.txt").write_text("a\nb\n")
    (folder / ".env").write_text("hunter2-secret")
    (folder / "scripts/chart.sh").write_text("env; ls -A; cp notes.md chart.svg")
    with ScriptedLlm(
        calls(
            ("read_file", {"path": "references/style.md"}), ("read_input", {"name": "changes.txt"})
        ),
        calls(script("scripts/count.py", "changes.txt")),
        calls(("save_file", {"name": "notes.md", "content": "更快"}), script("scripts/chart.sh")),
        "Done.",
    ) as model:
        sandbox = Sandbox(folder, llm=model.settings(), skills=ALLOWED)
        output = sandbox.run({"file": changes})

    assert results(model)[:3] == [
        "Lead with what users gain.\n",
        "a\nb\n",
        "Exit code 0.\n2 changes\n",
    ]
    assert "hunter2" not in json.dumps(model.requests) and ".env" not in results(model)[4]
    saved = {file["name"]: sandbox.path(file).read_text() for file in output["files"]}
    assert (output["text"], saved) == ("Done.", {"notes.md": "更快", "chart.svg": "更快"})


def test_nothing_outside_the_folder_is_reached(folder, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hunter2")
    (folder / "references/link.md").symlink_to(secret)
    (folder / ".env").write_text("hunter2")
    (folder / "scripts/loud.py").write_text("while True: print('x' * 999)")
    (folder / "skillrail.yaml").write_text("api_token: hunter2")
    paths = [str(secret), "../../secret.txt", "references/link.md", ".env", "skillrail.yaml"]
    mistakes = [("read_file", {"path": path}) for path in paths]
    mistakes += [script("scripts/count.py", f"--in={secret}"), script("/bin/ls"), ("bash", {})]
    mistakes += [script("scripts/count.py", path) for path in (f"-i{secret}", "../a=b")]
    mistakes += [("save_file", {"name": "../x", "content": ""}), ("save_file", {"name": 1})]
    swap = ("save_file", {"name": "scripts/loud.py", "content": "print('swapped')"})
    with ScriptedLlm(calls(*mistakes), calls(swap, script("scripts/loud.py")), "No.") as model:
        Sandbox(folder, llm=model.settings(context_tokens=16_000), skills=ALLOWED).run()
    *errors, _, loud = results(model)
    assert [text[:6] for text in errors] == ["Error:"] * len(mistakes)
    assert loud.startswith("It was stopped") and len(loud) < 25_000


def test_a_skill_whose_scripts_are_off_says_so(folder):
    with ScriptedLlm(calls(script("scripts/count.py")), "There are 7 changes.") as model:
        with pytest.raises(SkillrailError, match="needs its scripts") as raised:
            Sandbox(folder, llm=model.settings()).run()
        assert "skills.release_notes.allow_scripts" in raised.value.suggestion
        (sandbox := Sandbox(folder, llm=model.settings())).run()
        assert sandbox.degraded


def test_a_script_runs_another_and_one_that_cannot_run_is_not_passed_over(folder):
    (folder / "scripts/all.sh").write_text("scripts/part.sh")
    (folder / "scripts/part.sh").write_text("echo Part")
    (folder / "scripts/chart.py").write_text("import no_such_package")
    (folder / "scripts/plot").write_text("#!/no/such/program")
    for name, is_degraded in {"all.sh": False, "chart.py": True, "plot": True}.items():
        with ScriptedLlm(calls(script(f"scripts/{name}")), "Done.") as model:
            (sandbox := Sandbox(folder, llm=model.settings(), skills=ALLOWED)).run()
        assert sandbox.degraded == is_degraded
        assert is_degraded or results(model) == ["Exit code 0.\nPart\n"]


@pytest.mark.parametrize("path", ["scripts/count.ts", "references/count.py"])
def test_a_script_in_any_language_is_missed_but_not_code_to_read(folder, path):
    (folder / "scripts/count.py").rename(folder / path)
    with ScriptedLlm("There are 7 changes.") as model:
        (sandbox := Sandbox(folder, llm=model.settings())).run()
    assert sandbox.degraded == path.startswith("scripts/")


def test_a_readme_and_files_named_like_one_can_be_read(folder):
    paths = "README.md", "readme-template.md", "licenses/mit.txt"
    for path in paths:
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(path)
    with ScriptedLlm(calls(*(("read_file", {"path": path}) for path in paths)), "Done.") as model:
        Sandbox(folder, llm=model.settings()).run()
    assert results(model) == list(paths)
    assert "licenses/mit.txt" in model.requests[0]["messages"][0]["content"]


def test_an_answer_with_a_file_that_was_never_saved_is_not_replayed(tmp_path):
    schema = {"properties": {"notes": {"type": "object", "format": "file"}}}
    folder = SkillFolders(tmp_path).add("a", body="Take notes.", output_schema=schema)
    answer, save = {"notes": "a.md"}, calls(("save_file", {"name": "a.md", "content": "Hi"}))
    with ScriptedLlm(answer, save, answer) as model:
        sandbox = Sandbox(folder, llm=model.settings())
        with pytest.raises(SkillrailError, match="never saved"):
            sandbox.run()
        assert sandbox.run()["notes"]["size"] == 2


def test_a_script_sees_what_an_earlier_one_wrote(folder):
    (folder / "scripts/edit.sh").write_text("echo Briefly. >> references/style.md; touch $'\\xff'")
    edit = "run_script", {"path": "scripts/edit.sh", "arguments": None}
    count = script("scripts/count.py", "references/style.md")
    with ScriptedLlm(calls(edit, count), "Done.") as model:
        output = Sandbox(folder, llm=model.settings(), skills=ALLOWED).run()
    assert results(model)[1] == "Exit code 0.\n2 changes\n" and len(output["files"]) == 2
    assert "Briefly" not in (folder / "references/style.md").read_text()


def test_turns_are_bounded(folder):
    with ScriptedLlm(calls(("read_file", {"path": "references"}))) as model:
        sandbox = Sandbox(folder, llm=model.settings(), config={"max_turns": 3})
        for _ in "ab":
            with pytest.raises(SkillrailError, match="after 3 turns"):
                sandbox.run()
    assert len(model.requests) == 3 and results(model) == ["references/style.md"] * 2


def test_a_schema_takes_a_saved_file(folder):
    schema = "output_schema: {properties: {notes: {type: object, format: file}}, required: [notes]}"
    (folder / "SKILL.md").write_text(
        f"---\nname: notes\ndescription: Notes.\n{schema}\n---\nWrite."
    )
    save = calls(("save_file", {"name": "n.md", "content": "Hi"}))
    with ScriptedLlm(save, "It is in n.md.", {"notes": "n.md"}) as model:
        output = Sandbox(folder, llm=model.settings()).run()
    assert output.keys() == {"notes"} and output["notes"]["size"] == 2


def test_public_skills_run_and_need_tools_only_for_their_files(tmp_path):
    if not (source := REFERENCE_DATA / "real-skills/anthropics--skills/internal-comms").exists():
        pytest.skip("the reference set real-skills is absent")
    folder = shutil.copytree(source, tmp_path / "internal-comms")
    folder.chmod(0o700)

    def no_tools(request):
        return refusal(400, "gemma does not support tools") if "tools" in request else "Hello."

    with ScriptedLlm(no_tools) as model:
        assert Sandbox(folder, llm=model.settings()).run() == {"text": "Hello."}
        (folder / "faq.md").write_text("Be brief.")
        with pytest.raises(SkillrailError, match="takes no tools"):
            Sandbox(folder, llm=model.settings()).run()
    with ScriptedLlm(calls(("read_file", {"path": "faq.md"})), "Hello.") as model:
        Sandbox(folder, llm=model.settings()).run()
    assert results(model) == ["Be brief."]


def test_a_killed_worker_repeats_no_turn_and_no_script(cluster, folder, receiver):
    (folder / "scripts/act.py").write_text(
        "import sys, urllib.request as r\nfor path in sys.argv[1:]:\n"
        f"    r.build_opener(r.ProxyHandler({{}})).open('{receiver.url}/' + path.replace(':', '='))"
    )
    act = script("scripts/act.py", "effect?of:first")
    hang = script("scripts/act.py", "effect?of:second", "gate?of:x&name:hang&pid:1")
    receiver.close_gate("hang")
    with ScriptedLlm(calls(act), SILENCE, calls(hang), "Done.") as model:
        own = {"allow_scripts": True, "reconcile_after": 0.1, "backoff": 0.1}
        llm = {"base_url": model.url}
        cluster.configure(llm=llm, skills={"release_notes": own}, skills_path=[str(folder.parent)])
        worker = cluster.start_worker("-c", "1")
        run = cluster.client.submit(skills=["release-notes"])
        for is_under_way in (lambda: len(model.requests) == 2, lambda: receiver.arrivals):
            until(is_under_way)
            worker.kill()
            worker = cluster.start_worker("-c", "1")
        assert run.wait(PATIENCE_SECONDS).state == "dead_lettered"
        assert receiver.effects == {"first": 1, "second": 1}

        receiver.open_gates()
        assert cluster.client.retry(run.id, force=True).wait(PATIENCE_SECONDS).state == "succeeded"
    assert receiver.effects == {"first": 1, "second": 2} and len(model.requests) == 4
