"""The console, driven in Chromium."""

import re

from playwright.sync_api import expect

from skillrail.client.details.timeline import MAX_ITEMS
from skillrail.web.console.runs import RUNS_PER_PAGE
from tests.cluster import until
from tests.web.site import TOKENS

MARKUP = '</textarea>"><script>alert(1)</script><img src=x onerror=alert(1)>'


def card_of(page, run, place):
    page.goto(f"/console/{place}")
    return page.locator(f'[data-run="{run.id}"]')


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def submit_and_follow(page, within, name):
    with page.expect_navigation():
        press(within, name)


def test_a_file_goes_from_its_plan_to_a_report_and_a_download(page):
    text = f"# 周会纪要\n\n{MARKUP}\n\n[link](javascript:alert(1)) ![pixel](/pixel.png)"
    text += "\n\n| Sum |\n|--:|\n| 1 |"
    page.goto("/console/new")
    page.locator("[name=request]").fill(MARKUP)
    page.locator("[name=skill]").select_option("report")
    expect(page.get_by_label("copies")).to_be_visible()
    press(page, "Run")
    expect(page.locator("[data-field='in.file'] .error")).to_have_text("Choose a file.")
    assert "-f" not in page.locator("main").inner_text()
    upload = {"name": "<b>周会.txt", "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("file").set_input_files(upload)
    page.get_by_label("copies").fill("2")
    press(page, "Show the plan")
    expect(page.locator("#plan")).to_contain_text("<b>周会.txt")
    expect(page.locator("#plan .step")).to_have_count(1)
    expect(page.locator(".problem")).to_have_count(0)
    page.locator("[name=request]").press_sequentially(" ")
    expect(page.locator("#plan .step")).to_have_count(0)

    submit_and_follow(page, page, "Run")
    expect(page.locator(".report h1")).to_have_text("周会纪要")
    expect(page.locator(".report")).to_contain_text(MARKUP)
    expect(page.locator(".head h1")).to_have_text(MARKUP)
    page.locator("[data-step=report] summary").click()
    expect(page.locator("[data-loaded]")).to_contain_text(MARKUP)
    assert page.locator("main :is(script, img, [href^=javascript])").count() == 0
    with page.expect_download() as saving:
        page.locator("#result").get_by_text("纪要.html").click()
    assert saving.value.suggested_filename == "纪要.html"
    assert saving.value.path().read_text() == text
    page.goto("/")
    expect(page.locator(".runs .name").first).to_have_text(MARKUP)


def test_a_refusal_keeps_what_was_typed(page):
    page.goto("/console/new?skill=double")
    page.locator("[name='in.n']").fill("many")
    press(page, "Run")
    expect(page.locator("[data-field='in.n'] .error")).to_have_text("Enter a number.")
    expect(page.locator("[name='in.n']")).to_have_value("many")


def test_the_timeline_follows_a_run_by_itself(page, site, world):
    world.close_gate("slow")
    run = site.cluster.client.submit(skills=["slow", "double"], inputs={"n": 4})
    page.goto(f"/console/runs/{run.id}")
    slow = page.locator("[data-step=slow]")
    expect(slow).to_contain_text("Listening 25%")
    slow.locator("summary").click()
    expect(slow).to_contain_text("Attempt 1 is running")
    world.open_gates()
    expect(page.locator(".facts .badge")).to_have_text("Succeeded")
    expect(slow.locator("[data-loaded]")).to_contain_text("Output")
    expect(slow.locator("[data-loaded]")).to_be_visible()
    task = next(line["task"] for line in site.cluster.client.logs(run.id) if "task" in line)
    flower = slow.get_by_role("link", name="Flower")
    expect(flower).to_have_attribute("href", f"http://127.0.0.1:5555/task/{task}")
    expect(page.locator("#log")).to_contain_text("A quarter is done")


def test_a_reviewer_corrects_one_field_and_the_rest_is_untouched(page, site, world):
    text = f"\n王芳\r\n{MARKUP}\n"
    run = site.run("reviewed", text=text, to="Ana")
    card = card_of(page, run, "approvals")
    expect(card.locator("textarea")).to_have_value(text.replace("\r", ""))
    card.get_by_label("to", exact=True).fill("李明")
    page.keyboard.press("Enter")
    card.get_by_text("Not set: urgency").click()
    card.get_by_label("urgency").fill("high")
    press(card, "Approve")
    expect(card.locator("[data-field='in.urgency'] .error")).to_be_visible()
    assert world.effects[run.id] == 0
    card.get_by_label("urgency").fill("2")
    submit_and_follow(page, card, "Approve")
    assert site.settled(run.id).output == {"sent": text, "to": "李明"}
    expect(card).to_have_count(0)


def test_one_item_of_many_is_corrected(page, site):
    run = site.run("post_each", review=True, all=[{"text": t, "to": "Ana"} for t in "ab"])
    card = card_of(page, run, "approvals")
    card.get_by_role("group", name="Item 2 of 2").get_by_label("to", exact=True).fill("Bo")
    submit_and_follow(page, card, "Approve")
    assert [item["to"] for item in site.settled(run.id).output["items"]] == ["Ana", "Bo"]
    page.goto(f"/console/runs/{run.id}")
    second = page.locator('[data-step="post[1]"]')
    second.locator("summary").click()
    expect(second.locator(".values").first).to_contain_text("Bo")


def test_only_what_the_page_showed_can_be_approved(page, site, world):
    run = site.run("reviewed", text="shown")
    card = card_of(page, run, "approvals")
    card.get_by_label("text").focus()
    site.cluster.client.retry(run.id, inputs={"text": "swapped"}).wait()
    press(card, "Approve")
    expect(card.locator(".refusal")).to_contain_text("has changed")
    page.reload()
    submit_and_follow(page, card, "Reject")
    assert site.settled(run.id).state == "cancelled" and world.effects[run.id] == 0


def test_a_forced_retry_says_what_may_happen_twice(page, site, world):
    run = site.run("post", text="hi", to="silent")
    card = card_of(page, run, "dead-letters")
    expect(card).to_contain_text("may or may not have taken effect")
    card.get_by_text("Retry…", exact=True).click()
    warning = card.get_by_role("checkbox", name=re.compile("twice.*Posts a message to a chat"))
    press(card, "Force the retry")
    expect(warning).to_be_focused()  # the browser asks for the tick
    warning.check()
    submit_and_follow(page, card, "Force the retry")
    assert site.settled(run.id).state == "succeeded" and world.effects[run.id] == 2


def test_a_dead_letter_is_retried_then_edited(page, site):
    run = site.run("post", text="hi", to="down")
    submit_and_follow(page, card_of(page, run, "dead-letters"), "Retry")
    assert site.settled(run.id).steps[0]["attempts"] == 2
    card = card_of(page, run, "dead-letters")
    card.get_by_text("Edit and retry…").click()
    card.get_by_label("to", exact=True).fill("team")
    submit_and_follow(page, card, "Retry with these inputs")
    assert site.settled(run.id).output == {"sent": "hi", "to": "team"}


def test_all_safe_dead_letters_are_retried_at_once_and_no_other(page, site, world):
    down, silent = {"text": "a", "to": "down"}, {"text": "b", "to": "silent"}
    runs = [site.run("post", **down), site.run("post", **silent)]
    runs += [site.run("post_each", all=items) for items in ([down, down], [down, silent])]
    page.goto("/console/dead-letters")
    submit_and_follow(page, page, "Retry all that are safe")
    assert [site.settled(run.id).steps[-1]["attempts"] for run in runs] == [2, 1, 2, 1]
    assert [world.effects[run.id] for run in runs] == [0, 1, 0, 1]


def test_a_run_that_stopped_shows_the_report_that_it_had_written(page, site, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("# Billing sync")
    inputs = {"file": notes, "text": "hi", "to": "down"}
    run = site.settled(site.cluster.client.submit(skills=["report", "post"], inputs=inputs).id)
    page.goto(f"/console/runs/{run.id}")
    expect(page.locator("#result h2")).to_have_text("Result so far")
    expect(page.locator("#result .report h1")).to_have_text("Billing sync")
    expect(page.locator("#result .file")).to_contain_text("纪要.html")


def test_dead_letters_are_resolved_and_discarded(page, site, world):
    run = site.run("post_each", all=[{"text": "a"}, {"text": "b", "to": "silent"}])
    card = card_of(page, run, "dead-letters")
    card.get_by_text("Resolve…").click()
    press(card, "Record it and go on")
    expect(card.locator(".error")).to_have_text("Fill this in.")
    card.get_by_label("sent").fill("b")
    submit_and_follow(page, card, "Record it and go on")
    assert site.settled(run.id).output["items"][1] == {"sent": "b"}
    assert world.effects[run.id] == 2

    run = site.run("post", text="hi", to="silent")
    submit_and_follow(page, card_of(page, run, "dead-letters"), "Discard")
    assert site.settled(run.id).state == "cancelled"


def test_a_failed_run_is_mended_on_its_own_page(page, site):
    run = site.run("post", text="hi", to="nobody")
    card = card_of(page, run, f"runs/{run.id}")
    expect(card).to_contain_text("There is no such chat.")
    card.get_by_text("Edit and retry…").click()
    card.get_by_label("to", exact=True).fill("team")
    submit_and_follow(page, card, "Retry with these inputs")
    expect(page.locator("#result")).to_contain_text("team")


def test_runs_that_no_worker_takes_are_listed_explained_and_cancelled(page, site):
    made = [site.cluster.client.submit(skills=["elsewhere"]).id for _ in range(RUNS_PER_PAGE + 1)]
    page.goto("/console/workers")
    expect(page.locator("[data-queue=gpu]")).to_contain_text(re.compile(r"None\s+26\s+0\s+\d"))
    page.goto("/console/runs")
    page.get_by_role("link", name="Queued").click()
    with page.expect_navigation():
        page.get_by_label("Skill").select_option("elsewhere")
    expect(page.locator(".tabs .badge")).to_have_text([str(len(made))])
    expect(page.locator(".runs tbody tr")).to_have_count(RUNS_PER_PAGE)
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".runs tbody tr")).to_have_count(1)
    page.locator(".runs .name").click()
    expect(page.locator(".notice")).to_contain_text("No worker takes the queue gpu")
    press(page, "Cancel run")
    until(lambda: site.cluster.client.get(made[0]).state == "cancelled")


def test_skills_show_their_health(page):
    page.goto("/console/skills")
    expect(page.locator("[data-skill=double] .badge")).to_have_text("Healthy")
    expect(page.locator("[data-skill=ailing]")).to_contain_text("no_such_module")


def test_signing_in_leads_to_the_page_that_was_asked_for(page, locked_site):
    page.goto(f"{locked_site.url}/console/dead-letters")
    page.get_by_label("API token").fill("wrong")
    press(page, "Sign in")
    expect(page.locator(".refusal")).to_contain_text("not one of")
    page.get_by_label("API token").fill(TOKENS["admin"])
    submit_and_follow(page, page, "Sign in")
    expect(page.locator("h1")).to_have_text("Dead letters")
    expect(page.locator(".side")).to_contain_text("Signed in as api_token")
    assert page.evaluate("document.cookie") == ""
    page.goto(f"{locked_site.url}/console/new")  # which no refresh would send to the sign-in
    submit_and_follow(page, page, "Sign out")
    expect(page.get_by_label("API token")).to_be_visible()
    assert page.goto(f"{locked_site.url}/console/sign-in").status == 200


def test_a_page_of_another_origin_cannot_send_a_form(page, site, locked_site):
    run = site.run("reviewed", text="hi")
    # Another port of this machine is another origin.
    form = f'<form method="post" action="{site.url}/runs/{run.id}/approve"><button>Win</button>'
    page.route(f"{locked_site.url}/", lambda r: r.fulfill(body=form, content_type="text/html"))
    page.goto(locked_site.url)
    press(page, "Win")
    expect(page.locator("body")).to_contain_text("FOREIGN_ORIGIN")
    assert site.settled(run.id).state == "waiting"


def test_a_run_with_no_plan_is_edited_and_run_again(page, site):
    run = site.cluster.client.submit(f"Do something {MARKUP}", inputs={"title": "old"})
    page.goto(f"/console/runs/{run.id}")
    expect(page.locator("main")).to_contain_text("Choosing the skills")
    submit_and_follow(page, page, "Cancel run")
    page.get_by_label("Request").fill("Do something else")
    page.get_by_label("title").fill(MARKUP)
    submit_and_follow(page, page, "Run")
    expect(page.locator(".facts .badge")).to_have_text("Planning")
    expect(page.locator("#given")).to_contain_text("Do something else")
    expect(page.locator(".values")).to_contain_text(MARKUP)


def test_a_retry_that_turns_out_to_need_force_asks_for_it(page, site, world):
    run = site.run("halfway", to="nobody")
    card = card_of(page, run, f"runs/{run.id}")
    card.get_by_text("Edit and retry…").click()
    card.get_by_label("to", exact=True).fill("team")
    press(card, "Retry with these inputs")
    card.get_by_role("checkbox", name="may happen twice").check()
    assert world.effects[run.id] == 1
    submit_and_follow(page, card, "Retry with these inputs")
    assert site.settled(run.id).state == "succeeded" and world.effects[run.id] == 2


def test_the_item_that_failed_is_among_those_shown(page, site):
    items = [{"text": "fine"}] * MAX_ITEMS + [{"text": "last", "to": "nobody"}]
    run = site.run("post_each", all=items)
    page.goto(f"/console/runs/{run.id}")
    expect(page.locator(f'[data-step="post[{MAX_ITEMS}]"]')).to_contain_text("no such chat")
    expect(page.locator(".step .step")).to_have_count(MAX_ITEMS)
