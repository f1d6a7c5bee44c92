"""The built-in jobs from start to end in the console, and every page under axe-core."""

import io
import re
import shutil
import subprocess
import wave

import docx
import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from skillrail.settings import BUNDLED
from tests.cluster import Cluster, free_port, share_vectors, until
from tests.integration.test_flower import answers
from tests.scripted_llm import ScriptedLlm
from tests.ticket_server import TicketServer
from tests.web.site import Site, add_skills, schema
from tests.web.test_console import MARKUP, press, submit_and_follow

EXAMPLES = BUNDLED / "examples"
MEETING = f"""\
[00:00:01] Ana: Good. We have decided to ship on the first of April.
[00:00:09] Speaker 2: I will fix the payment problem by Friday.
[00:00:15] Speaker 3: I will update the budget. {MARKUP}
"""
#: Takes the place of a speech model, so that a recording is quick to make and to hear.
HEARD = """
def run(params):
    said = ["Hello.", "I will fix the payment problem by Friday."]
    segments = [{"start": 9.0 * n, "end": 9.0 * n + 5, "text": t, "speaker": "Ana"} for n, t in enumerate(said)]
    return {"segments": segments, "is_recording": True}
"""  # noqa: E501


@pytest.fixture(scope="module")
def tracker():
    with TicketServer() as server:
        yield server


@pytest.fixture(scope="module")
def web_cluster(tmp_path_factory, world, tracker):
    skills = {"create_ticket": {"config": {"url": tracker.url}}}
    flower = f"http://127.0.0.1:{free_port()}"
    folder = tmp_path_factory.mktemp("jobs")
    with Cluster(
        folder, builtin_skills=True, lease_seconds=30, skills=skills, flower_url=flower
    ) as cluster:
        share_vectors(folder / "home")
        add_skills(cluster, world)
        cluster.start_worker("-c", "2")
        yield cluster


@pytest.fixture
def meeting(tmp_path):
    (file := tmp_path / "meeting.txt").write_text(MEETING)
    return file


def start(page, skill, file):
    page.goto(f"/console/skills/{skill}")
    page.locator("[name='in.file:file']").set_input_files(file)


def downloaded(page, name):
    with page.expect_download() as saving:
        page.get_by_role("link", name=name).first.click()
    return saving.value.path()


def test_minutes_are_reviewed_approved_and_corrected_again(page, site, meeting):
    meeting.write_text(f"Title: Zoom call\n\n{MEETING}")
    start(page, "meeting_minutes", meeting)
    page.get_by_label("review").select_option("Yes")
    page.get_by_label("title").fill("Launch")
    submit_and_follow(page, page, "Run")
    expect(page.locator(".case")).to_contain_text("Fix the payment problem")
    expect(page.locator(".case [data-field]")).to_have_count(0)
    expect(page.locator("h1")).to_have_text("Launch")
    page.locator(".case").get_by_role("link", name="Review the minutes").click()
    expect(page.locator(".segments")).to_contain_text(MARKUP)
    page.get_by_role("button", name="fix the payment").click()
    expect(page.locator(".segments [aria-current]")).to_contain_text("payment problem")
    page.get_by_label("Speaker 2").fill("David")
    page.get_by_label("Speaker 3").fill("David")
    page.get_by_label("Date", exact=True).fill("2027-03-01")
    submit_and_follow(page, page, "Save")
    expect(page.locator(".segments b")).to_have_text(["Ana", "David", "David"])
    run_id = page.url.split("/")[-2]
    assert site.settled(run_id).state == "waiting"

    actions = page.locator("#action_items")
    actions.get_by_role("button", name="Drop").last.click()
    actions.get_by_role("button", name="Add").click()
    actions.get_by_label("Owner").last.fill("王芳")
    press(page, "Approve")
    expect(actions.locator(".error")).to_have_text("Fill this in.")
    page.keyboard.type("Order cake")
    submit_and_follow(page, page, "Approve")
    expect(page.locator(".report")).to_contain_text("Order cake")
    items = site.settled(run_id).output["action_items"]
    assert [item["owner"] for item in items] == ["David", "王芳"]
    assert items[0]["deadline"] == "2027-03-05"

    page.locator("#head").get_by_role("link", name="Review the minutes").click()
    stale = page.context.new_page()
    stale.goto(page.url)
    page.get_by_label("Deadline").first.fill("2027-05-04")
    submit_and_follow(page, page, "Save")
    word = docx.Document(io.BytesIO(downloaded(page, "minutes.docx").read_bytes()))
    assert "2027-05-04" in word.element.xml
    stale.get_by_label("Title").fill("Late")
    press(stale, "Save")
    expect(stale.locator(".refusal")).to_contain_text("has changed")
    page.get_by_role("link", name="The run").click()
    expect(page.locator("#notices")).to_contain_text("corrected later")


def test_minutes_are_approved_alone_beside_another_waiting_step(page, site, meeting):
    post = {"use": "post", "with": {"text": "Hi"}, "approval": True, "needs": []}
    site.cluster.add_skill("both", main_workflow=[{"use": "meeting_minutes"}, post])
    run = site.run("both", file=meeting, review=True)
    page.goto(review := f"/console/runs/{run.id}/minutes")
    page.get_by_label("Task").first.fill("Fix\nit")
    submit_and_follow(page, page, "Approve")
    expect(page.locator(".report")).to_contain_text("Fix it")
    assert site.settled(run.id).state == "waiting"
    page.goto(review)
    expect(page.locator(".notices")).to_contain_text("may yet send these minutes")


def test_a_save_that_could_not_be_written_is_not_called_saved(page, site, meeting):
    client, run = site.cluster.client, site.run("meeting_minutes", file=meeting)
    page.goto(f"/console/runs/{run.id}/minutes")
    page.get_by_label("Title").fill("Lost")
    client.pause("render_minutes")
    submit_and_follow(page, page, "Save")
    client.cancel(client.minutes(run.id)["run_id"])
    client.resume("render_minutes")
    expect(page.locator(".notices")).to_contain_text("could not be written")
    expect(page.locator("#head")).not_to_contain_text("Saved")


def test_run_again_keeps_a_correction_of_what_the_request_said(page, site):
    site.cluster.add_skill(
        "greet", "def run(params): return params", input_schema=schema(["text"], text="string")
    )
    run = site.cluster.client.submit("text: 'Helo', I missed the call", skills=["greet"]).wait()
    site.cluster.client.approve(run.id, inputs={"text": "Hello"}).wait()
    page.goto(f"/console/new?like={run.id}")
    expect(page.get_by_label("text")).to_have_value("Hello")


def test_a_click_on_a_quote_plays_from_there(page, site, tmp_path):
    with wave.open(str(file := tmp_path / "call.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000 * 30))
    outputs = {"properties": {"segments": {"type": "array"}, "is_recording": {"type": "boolean"}}}
    site.cluster.add_skill("heard", HEARD, idempotent=True, output_schema=outputs)
    chain = ["heard", "extract_actions", "render_minutes"]
    run = site.settled(site.cluster.client.submit(skills=chain, inputs={"file": file}).id)
    page.goto(f"/console/runs/{run.id}/minutes")
    page.locator("#action_items .quote").click()
    page.wait_for_function("() => document.querySelector('audio').currentTime > 9")
    expect(page.locator(".segments [aria-current]")).to_contain_text("payment")
    part = site.ask("GET", f"/runs/{run.id}/files/call.wav", headers={"Range": "bytes=0-3"})
    assert (part.status_code, part.content) == (206, b"RIFF")


def test_a_tickets_owner_is_corrected_at_approval(page, site, meeting, tracker):
    start(page, "meeting_tickets", meeting)
    page.get_by_label("review").select_option("Yes")
    submit_and_follow(page, page, "Run")
    page.locator(".case").get_by_role("link", name="Review the minutes").click()
    expect(page.locator(".later")).to_have_text("After approval: Open the tickets.")
    page.get_by_label("Owner").first.fill("Omar")
    submit_and_follow(page, page, "Approve")
    expect(page.locator("#result h2").first).to_have_text("Result")
    expect(page.locator("#result")).to_contain_text("Omar")
    assert "Omar" in [request.ticket.get("assignee") for request in tracker.requests]

    page.locator("#head").get_by_role("link", name="Review the minutes").click()
    (actions := page.locator("#action_items")).get_by_role("button", name="Add").click()
    page.keyboard.type("Order cake")
    actions.get_by_label("Open a ticket").check()
    submit_and_follow(page, page, "Save")
    page.get_by_role("link", name="Review the minutes").click()
    assert site.settled(page.url.split("/")[-2]).state == "succeeded"
    page.reload()
    expect(actions.locator(".tag")).to_have_text([re.compile(r"Ticket T-\d")] * 3)
    assert tracker.requests[-1].ticket["title"] == "Order cake"


def test_a_report_is_asked_for_in_words_and_its_attempt_opens_in_flower(page, site):
    flower = site.cluster.client.settings.flower_url
    site.cluster.start("flower", "--port", flower.rpartition(":")[2])
    until(lambda: answers(f"{flower}/healthcheck"))
    page.goto("/console/new")
    page.get_by_label("Request").fill("Write the weekly report")
    page.locator("[name='in.file:file']").set_input_files(EXAMPLES / "weekly_report/work_log.csv")
    expect(page.locator("#plan")).to_contain_text("weekly_report")
    submit_and_follow(page, page, "Run")
    expect(page.locator("#result h2").first).to_have_text("Result")
    (step := page.locator(".step.succeeded").last).locator("summary").click()
    address = step.get_by_role("link", name="Flower").get_attribute("href")
    run_id = page.url.rpartition("/")[2]
    until(lambda: page.goto(address).ok and run_id in page.content())


@pytest.mark.slow
def test_a_model_plans_and_writes_the_minutes(browser, tmp_path, meeting):
    decision = {"text": "Ship in April", "quote": "We have decided to ship on the first of April."}
    minutes = {"summary": "A model wrote this.", "decisions": [decision], "action_items": []}

    def reply(request):
        is_planning = request["messages"][0]["content"].startswith("You plan")
        return [{"skill": "meeting_minutes", "parameters": {}}] if is_planning else minutes

    with (
        ScriptedLlm(reply) as model,
        Cluster(
            tmp_path, builtin_skills=True, lease_seconds=30, llm={"base_url": model.url}
        ) as own,
        browser.new_context() as context,
    ):
        share_vectors(tmp_path / "home")
        own.start_worker("-c", "1")
        (page := context.new_page()).goto(f"{Site(own).url}/console/new")
        page.get_by_label("Request").fill("What came of this chat?")
        page.get_by_label("file").set_input_files(meeting)
        submit_and_follow(page, page, "Run")
        expect(page.locator(".report")).to_contain_text("Ship in April")
        assert own.client.get(page.url.rpartition("/")[2]).details.plan.layer == "llm"


@pytest.mark.parametrize("width", [1280, 375])
def test_every_page_fits_and_axe_finds_nothing_serious(page, site, meeting, width):
    page.set_viewport_size({"width": width, "height": 800})
    done, waiting = (site.run("meeting_minutes", file=meeting, review=r) for r in (False, True))
    dead, _ = site.run("post", text="hi", to="silent"), site.run("reviewed", text="hi")
    paths = ["new", "runs", "approvals", "dead-letters", "skills", "skills/table_report", "workers"]
    paths += [f"runs/{run.id}" for run in (done, dead)] + [f"runs/{waiting.id}/minutes"]
    page.emulate_media(color_scheme="dark" if width < 500 else "light")
    faults = []
    for path in ["/", *(f"/console/{path}" for path in paths)]:
        page.goto(path)
        for found in Axe().run(page).response["violations"]:
            if found["impact"] in ("serious", "critical"):
                faults.append((path, found["id"], found["nodes"][0]["html"][:120]))
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((path, "too wide"))
    assert not faults, yaml.safe_dump(faults)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_the_word_and_excel_files(page, site, meeting, tmp_path):
    def converted(name, to):
        file = shutil.copy(downloaded(page, name), tmp_path / name)
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [
            "soffice",
            profile,
            "--headless",
            "--convert-to",
            to,
            "--outdir",
            tmp_path / "out",
        ]
        subprocess.run([*command, file], check=True, capture_output=True)
        return (tmp_path / "out" / file.with_suffix(f".{to}").name).read_text("utf-8-sig")

    start(page, "meeting_minutes", meeting)
    submit_and_follow(page, page, "Run")
    assert "ship on the first of April" in converted("minutes.docx", "txt")
    start(page, "table_report", EXAMPLES / "table_report/sales.csv")
    page.get_by_label("group by").fill("region")
    submit_and_follow(page, page, "Run")
    name = page.get_by_role("link", name=re.compile(r"\.xlsx")).first.inner_text().split()[0]
    assert "region" in converted(name, "csv").lower()
