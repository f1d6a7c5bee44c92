"""The console's forms from schemas, its lists, and pages that change under the person at them."""

import re
import uuid

import pytest
from playwright.sync_api import expect

from tests.cluster import Cluster, until
from tests.web.site import Site, add_skills, schema
from tests.web.test_console import card_of, press, submit_and_follow

LINE = schema(["what"], what="string", count="integer", note={"type": ["string", "null"]})
ORDER = schema(
    ["lines"],
    size={"enum": ["small", "large"]},
    due={"type": "string", "format": "date"},
    rush="boolean",
    tags={"type": "array", "items": {"type": "string"}},
    names={"type": "object", "additionalProperties": {"type": "string"}},
    lines={"type": "array", "items": LINE},
    api_token="string",
)
FILE = {"type": "object", "format": "file"}
NODE = schema(["name"], name="string", **{side: {"$ref": "#/$defs/node"} for side in "abcd"})
PETS = [
    schema(["kind", "lives"], kind={"const": "cat"}, lives="integer"),
    schema(["kind", "bark"], kind={"const": "dog"}, bark="string"),
]
COMPOSED = schema(
    to={"type": ["string", "array"], "items": {"type": "string"}},
    papers={"anyOf": [FILE, {"type": "array", "items": FILE}]},
    pet={"oneOf": PETS},
    place={"allOf": [schema(city="string"), schema(floor="integer")]},
    tree={"$ref": "#/$defs/node"},
) | {"$defs": {"node": NODE}}
SET_UP = """
from pydantic import BaseModel
class Config(BaseModel):
    host: str
def run(params, ctx): return {"host": ctx.config_as(Config).host}
"""


@pytest.fixture(scope="module", autouse=True)
def skills(web_cluster):
    web_cluster.add_skill("order", "def run(params): return {'got': params}", input_schema=ORDER)
    web_cluster.add_skill("composed", "def run(params): return params", input_schema=COMPOSED)
    web_cluster.add_skill("reviewed_order", main_workflow=[{"use": "order", "approval": True}])
    web_cluster.add_skill("needs_config", SET_UP, examples=["Use my host"])
    halves = "from skillrail import TransientError\ndef run(params, ctx):\n"
    halves += " ctx.checkpoint('part-1', int)\n ctx.checkpoint('part-2', lambda: 1 / 0)"
    web_cluster.add_skill("halves", halves)
    picky = "from skillrail import TransientError\ndef run(params):\n"
    picky += " if params['file']['name'] == 'old.txt': raise TransientError('No.', applied=False)"
    file = schema(["file"], file={"type": "object", "format": "file"})
    web_cluster.add_skill("picky", picky + "\n return {'a': 1}", input_schema=file, max_retries=0)


def shown_run(page, site):
    return site.settled(page.url.rpartition("/")[2])


def test_every_kind_of_field_is_filled_in_and_run_again(page, site):
    page.goto("/console/skills/order")
    page.get_by_label("size").select_option("large")
    page.get_by_label("due").fill("2027-01-31")
    page.get_by_label("rush").select_option("Yes")
    page.get_by_label("api token").fill("hunter2-secret")
    for group, texts in {"tags": ["a, b"], "names": ["S1", "王芳"], "lines": ["3"]}.items():
        (within := page.get_by_role("group", name=group, exact=True)).get_by_text("Add").click()
        for control, text in zip(within.get_by_role("textbox").all(), texts, strict=False):
            control.fill(text)
    page.get_by_text("Priority, labels and start").click()
    page.get_by_label("Priority").select_option("high")
    press(page, "Run")
    expect(page.get_by_label("what")).to_be_focused()
    page.keyboard.type("Tea")
    submit_and_follow(page, page, "Run")
    given = {"size": "large", "due": "2027-01-31", "rush": True, "api_token": "hunter2-secret"}
    given |= {"tags": ["a, b"], "names": {"S1": "王芳"}, "lines": [{"what": "Tea", "count": 3}]}
    assert (first := shown_run(page, site)).output["got"] == given

    page.get_by_role("link", name="Run again").click()
    expect(page.get_by_label("api token")).to_have_value("***")
    page.get_by_label("count").fill("4")
    submit_and_follow(page, page, "Run")
    again = shown_run(page, site)
    assert again.id != first.id and again.to_dict()["priority"] == "high"
    assert again.output["got"] == given | {"lines": [{"what": "Tea", "count": 4}]}


def test_unions_parts_and_recursion_all_have_fields(page, site, tmp_path):
    page.goto("/console/skills/composed")
    assert page.get_by_role("textbox").count() < 50
    for name in ("to", "papers"):
        page.locator(f"[data-field='in.{name}']").get_by_text("Add").click()
    for control, name in zip(page.locator("[type=file]").all(), "ab", strict=True):
        (tmp_path / name).write_text(name)
        control.set_input_files(tmp_path / name)
    for control, to in zip(page.locator("[name^='in.to']:visible").all(), "xy", strict=True):
        control.fill(to)
    page.get_by_label("kind").select_option("dog")
    page.get_by_label("lives").fill("9")
    press(page, "Run")
    expect(page.locator("[data-field='in.pet.bark'] .error")).to_have_text("Fill this in.")
    page.get_by_label("lives").fill("")
    page.get_by_label("bark").fill("woof")
    page.get_by_label("floor").fill("3")
    submit_and_follow(page, page, "Run")
    got = shown_run(page, site).output
    assert [file["name"] for file in got.pop("papers")] == ["a", "b"]
    assert got == {"to": ["x", "y"], "pet": {"kind": "dog", "bark": "woof"}, "place": {"floor": 3}}


def test_an_emptied_field_is_cleared_unless_it_is_required(page, site):
    lines = [{"what": "Tea", "count": 1, "note": None}, {"what": "Cake"}]
    run = site.run("reviewed_order", size="small", due="2027-01-31", lines=lines)
    card = card_of(page, run, "approvals")
    tea = card.get_by_role("group", name="Item 1 of 2")
    for field in (card.get_by_label("due"), tea.get_by_label("count"), tea.get_by_label("what")):
        field.fill("")
    card.get_by_label("size").select_option("")
    card.get_by_role("button", name="Remove").last.click()
    press(card, "Approve")
    expect(tea.locator(".error")).to_have_text("Fill this in.")
    tea.get_by_label("what").fill("Coffee")
    submit_and_follow(page, card, "Approve")
    assert site.settled(run.id).output["got"] == {"lines": [{"what": "Coffee", "note": None}]}
    page.goto(f"/console/new?like={run.id}")
    expect(page.get_by_label("what")).to_have_value("Coffee")
    expect(page.get_by_label("due")).to_have_value("")


def test_a_retry_from_a_stale_page_revives_nothing(page, site):
    run = site.run("post", text="hi", to="down")
    card = card_of(page, run, f"runs/{run.id}").first
    card.hover()
    site.cluster.client.discard(run.id)
    expect(page.locator(".facts .badge")).to_have_text("Cancelled")
    press(card, "Retry")
    expect(card.locator(".refusal")).to_contain_text("This run has changed")
    assert site.settled(run.id).state == "cancelled"


def test_a_live_page_keeps_focus_typing_and_selection(page, site, world):
    world.close_gate("slow")
    steps = [{"use": "slow"}, {"use": "post", "approval": True, "needs": []}]
    site.cluster.add_skill("beside", main_workflow=steps)
    run = site.cluster.client.submit(skills=["beside"], inputs={"text": "Dear"})
    page.goto(f"/console/runs/{run.id}")
    (text := page.get_by_label("text")).fill("Dear Ana")
    world.open_gates()
    expect(page.locator(".facts .badge")).to_have_text("Needs approval")
    expect(page.locator("#graph a")).to_have_text([re.compile("Succeeded"), re.compile("approval")])
    expect(text).to_be_focused()
    expect(text).to_have_value("Dear Ana")

    page.locator("h1").select_text()
    site.cluster.client.approve(run.id)
    expect(page.locator("#history")).to_contain_text("approved")
    assert page.evaluate("String(getSelection())").strip() == "beside"


def test_settling_one_card_keeps_what_was_typed_in_another(page, site):
    typed_in, other = (site.run("reviewed", text=text) for text in "ab")
    (card := card_of(page, typed_in, "approvals")).get_by_label("text").fill("Rewritten")
    press(settled := page.locator(f'[data-run="{other.id}"]'), "Approve")
    expect(settled).to_have_count(0)
    submit_and_follow(page, card, "Approve")
    assert site.settled(typed_in.id).output["sent"] == "Rewritten"


def test_a_list_keeps_its_filters_through_a_decision_and_a_mistake(page, site):
    place = "dead-letters?reason=retries_exhausted"
    submit_and_follow(page, card_of(page, site.run("post", text="a", to="down"), place), "Discard")
    assert page.url.endswith(place)
    page.goto("/console/runs?search=teapot&label=acme")
    expect(page.locator(".problem")).to_contain_text("order=A-1042")
    expect(page.get_by_role("searchbox")).to_have_value("teapot")


def test_the_page_of_a_deleted_run_says_so(page, site):
    page.goto(f"/console/runs/{(run := site.run('double', n=1)).id}")
    site.cluster.client.delete(run.id)
    expect(page.locator(".problem")).to_contain_text("There is no run")


def test_a_step_that_stopped_part_way_says_what_went(page, site):
    card = card_of(page, site.run("halves"), "dead-letters")
    expect(card.locator(".parts li")).to_have_text(
        ["part-1 went through", "part-2 may have gone through"]
    )
    card.get_by_text("Resolve…").click()
    expect(card.get_by_text("the rest will not be sent")).to_be_visible()


def test_the_item_that_failed_is_edited(page, site):
    run = site.run("post_each", all=[{"text": "a"}, {"text": "b", "to": "nobody"}])
    card = card_of(page, run, f"runs/{run.id}").first
    expect(card.locator("header")).to_contain_text('text="b"')
    card.get_by_text("Edit and retry…").click()
    card.get_by_label("to", exact=True).fill("team")
    submit_and_follow(page, card, "Retry with these inputs")
    assert [item["to"] for item in site.settled(run.id).output["items"]] == [None, "team"]


def test_a_replaced_file_is_named_everywhere(page, site, tmp_path):
    for name in ("old.txt", "new.txt"):
        (tmp_path / name).write_text(name)
    run = site.run("picky", file=tmp_path / "old.txt")
    card = card_of(page, run, f"runs/{run.id}")
    card.get_by_text("Edit and retry…").click()
    card.get_by_label("file").set_input_files(tmp_path / "new.txt")
    submit_and_follow(page, card, "Retry with these inputs")
    expect(page.locator("h1")).to_have_text("new.txt")
    expect(page.locator("#given")).to_contain_text("new.txt")
    page.goto("/console/runs?search=new.txt")
    expect(page.locator(".runs .name")).to_have_text("new.txt")


def test_runs_are_found_selected_and_deleted(page, site):
    batch, client = uuid.uuid4().hex, site.cluster.client
    order = {"skills": ["double"], "labels": {"batch": batch}}
    ended = client.submit(**order, inputs={"n": 1}).wait()
    asleep = client.submit(**order, inputs={"n": 1}, delay="1h")
    page.goto("/console/runs")
    page.get_by_label("Label").fill(f"batch={batch}")
    submit_and_follow(page, page, "Search")
    page.get_by_label("Select all").check()
    press(page, "Delete")
    expect(page.locator(".refusal")).to_contain_text(asleep.id)
    expect(page.locator(f"#run-{ended.id}")).to_have_count(0)
    press(page, "Cancel")
    expect(page.locator(".runs .badge")).to_have_text("Cancelled")


def test_a_skill_that_lacks_its_config_says_so_and_can_be_paused(page, site):
    page.goto("/console/skills/needs_config")
    expect(page.locator(".facts .badge")).to_have_text("Not set up")
    expect(page.locator(".setup")).to_contain_text("host: YOUR_HOST")
    submit_and_follow(page, page, "Pause")
    page.goto("/")
    submit_and_follow(page, page.locator("#paused"), "Resume")
    assert site.cluster.client.paused() == []


def test_the_overview_in_chinese_and_a_run_whose_worker_is_gone(browser, tmp_path, world):
    schedules = {"nightly": {"cron": "0 3 * * *", "timezone": "UTC", "skills": ["double"]}}
    with (
        Cluster(tmp_path, schedules=schedules) as cluster,
        browser.new_context(locale="zh-CN", timezone_id="Asia/Shanghai") as context,
    ):
        add_skills(cluster, world)
        worker, site, page = cluster.start_worker(), Site(cluster), context.new_page()
        site.run("post", text="hi", to="down")
        page.goto(site.url)
        expect(page.locator("#needy .badge")).to_have_text("死信")
        expect(page.locator("#schedules time")).to_contain_text("11:00:00")
        expect(page.locator(".chart")).to_have_accessible_name("最近一天共 1 次运行，1 次失败")

        world.close_gate("slow")
        run = cluster.client.submit(skills=["slow"])
        until(lambda: world.arrivals["slow", run.id])
        page.goto(f"{site.url}/console/runs/{run.id}")
        worker.kill()
        expect(page.locator("#notices")).to_contain_text("没有在线的工作进程")
        world.open_gates()
