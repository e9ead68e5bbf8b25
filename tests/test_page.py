"""The review page, in a real browser."""

import sqlite3
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from browsing import browser, put_demo, serving  # noqa: F401
from invented import burst, catch_all, closed, repeat
from playwright.sync_api import expect

from issuefold.backlog.markdown import as_markdown
from issuefold.backlog.review import stock
from issuefold.backlog.review.stock import Reading
from issuefold.duplicates import ranker

expect.set_options(timeout=30_000)
DEMO = "the demo"
CLIPBOARD = ["clipboard-read", "clipboard-write"]


@pytest.fixture
def opened(browser, put_demo, backlog, tmp_path):  # noqa: F811
    """Serves a source, and checks afterwards that the page asked no other server and threw nothing."""
    noise = []
    with ExitStack() as stack:

        def show(source, path="", **options):
            if source == DEMO:
                put_demo(tmp_path / "issues.db")
            elif source:
                backlog.import_(source)
            url = stack.enter_context(serving(tmp_path / "issues.db", **options))
            context = browser.new_context(base_url=url, permissions=CLIPBOARD, reduced_motion="reduce")
            page = stack.enter_context(context).new_page()
            page.on("request", lambda request: request.url.startswith(url) or noise.append(request.url))
            page.on("console", lambda said: "Failed to load" in said.text or noise.append(said.text))
            page.on("pageerror", noise.append)
            page.goto(f"/{path}")
            return page

        yield show
    assert noise == []


def press(page, key):
    page.keyboard.press(key)
    page.evaluate("async () => { while (document.body.ariaBusy) await new Promise((go) => setTimeout(go, 5)); }")


def standing(backlog):
    return [said.text for said in backlog.decisions() if said.state == "saved" and not said.undoes]


def keys(backlog, key):
    return [member.key for member in backlog.brief(key).members]


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()").replace("\r\n", "\n")


def test_a_pair_shows_its_evidence_and_its_brief_and_keys_decide(opened, backlog):
    page = opened(DEMO, "?key=371")
    question = page.locator("#card h1")
    expect(question).to_have_text("Is #371 a duplicate of #271?")
    for side in page.locator(".side").all():
        expect(side.locator("mark.is-error").first).to_contain_text("reflow limit exceeded")
        expect(side.locator("mark.is-word").first).to_be_visible()
    expect(page.locator(".side").first).to_contain_text("Windows 11")
    expect(page.locator(".side").first).not_to_contain_text("Thank you for helping")
    expect(page.locator("#together h2")).to_contain_text("#271 Updating the table of contents")
    press(page, "s")
    expect(question).not_to_contain_text("#371")
    press(page, "k")
    assert standing(backlog) == []

    press(page, "r")
    assert standing(backlog) == ["#371 is not a duplicate of #271"]
    expect(question).not_to_contain_text("#371")
    press(page, "u")
    expect(question).to_have_text("Is #371 a duplicate of #271?")
    assert standing(backlog) == []

    press(page, "c")
    expect(page.locator("#together h2")).to_contain_text("#371 Not responding")
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("#371 is a duplicate of #271")
    assert keys(backlog, "271") == ["371", "271"]
    assert {said.by for said in backlog.decisions()} == {"kim"}


def test_a_burst_comes_first_and_is_accepted_at_once_but_for_the_unticked(opened, backlog, saved):
    page = opened(saved([*burst(), *catch_all()]))
    expect(page.locator("#card h1")).to_have_text("Close 11 reports of one burst against #101?")
    page.get_by_label("#102 belongs").uncheck()
    expect(page.locator("#together h2")).to_contain_text("11 reports")
    press(page, "a")
    assert keys(backlog, "101") == [str(key) for key in (101, *range(103, 113))]
    assert "#102 is not a duplicate of #101" in standing(backlog)
    expect(page.locator(".burst")).to_have_count(0)
    press(page, "u")
    expect(page.locator(".burst li")).to_have_count(11)
    assert standing(backlog) == []
    page.goto("/group?key=61")
    page.locator(".parts summary", has_text="PermissionError").click()
    expect(page.locator(".parts li:visible .key")).to_have_text(["#63", "#64"])


def test_a_fixed_match_can_be_called_a_regression_where_the_inbox_did_not_dare(opened, backlog, saved, monkeypatch):
    monkeypatch.setattr(ranker, "LIKELY", 2)
    page = opened(saved([*catch_all(), closed(resolution="fixed", fixed_in=["4.1"]), repeat()]), "?key=90")
    expect(page.locator(".reason")).to_contain_text("may be related to #80, which was fixed in 4.1")
    press(page, "g")
    assert "#90 is a regression of #80" in standing(backlog)


def test_the_whole_inbox_can_be_cleared_with_one_key(opened, backlog):
    page = opened(DEMO)
    for _ in range(60):
        if page.locator("#card").count():
            press(page, "a")
    expect(page.locator("main h1")).to_have_text("The inbox is clear")
    assert {"duplicate", "label", "ask", "dismiss"} <= {said.verdict for said in backlog.decisions()}


def test_an_unticked_label_is_refused_and_an_edited_reply_is_kept_and_copied(opened, backlog):
    page = opened(DEMO, "?action=label")
    name = page.locator(".labels input").first.input_value()
    press(page, "1")
    press(page, "a")
    assert [said.label for said in backlog.decisions() if said.verdict == "not-label"] == [name]
    page.goto("/?key=386")
    page.get_by_label("A draft reply").fill("Which printer? ")
    page.keyboard.type("a r s u")
    press(page, "Control+Enter")
    assert backlog.decisions("386")[-1].note == clipboard(page) == "Which printer? a r s u"


def test_a_suggestion_that_changed_since_it_was_shown_is_not_accepted(opened, backlog):
    page = opened(DEMO, "?key=371")
    backlog.decide("duplicate", "271", of="212", by="lee")
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("has changed")
    expect(page.locator("#card h1")).to_have_text("Is #371 a duplicate of #212?")
    assert backlog.decisions("371") == []


def test_a_group_opens_its_sources_loses_a_member_and_copies_as_markdown(opened, backlog):
    page = opened(DEMO, "group?key=340")
    page.get_by_role("link", name="The paginator takes its page count").click()
    source = page.locator("dialog article", has=page.locator("mark"))
    expect(source.locator("mark")).to_have_text(
        "The paginator takes its page count too early, because table layout only runs afterwards."
    )
    expect(source).to_contain_text("I found the cause.")
    press(page, "Escape")
    assert page.locator("#members img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    page.locator("#members li", has_text="#301").get_by_role("button", name="Remove").click()
    expect(page.locator("#members li")).to_have_count(3)
    page.locator("#members li", has_text="#340").get_by_role("button", name="Make canonical").click()
    expect(page.locator("main h1")).to_contain_text("#340")
    assert keys(backlog, "212") == ["340", "212", "355"]
    press(page, "m")
    assert clipboard(page) == as_markdown(backlog.brief("212"))


def test_search_finds_words_and_a_key_opens_its_issue(opened):
    page = opened(DEMO)
    for typed, where, found in (
        ("blank window wayland", ".found", "Wayland"),
        ("#340", "main h1", "#340"),
        ("zzzz", "main", "No issue has"),
    ):
        page.keyboard.press("/")
        page.keyboard.type(typed)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.locator(where).first).to_contain_text(found)


def test_a_pasted_report_gets_its_kind_and_duplicates_and_a_bad_picture_a_sentence(opened, demo):
    page = opened(DEMO, "check")
    page.get_by_label("The report").fill("Replace All crashes with Track Changes on\nWriter crashes at once.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#kind")).to_contain_text("a bug")
    expect(page.locator(".found").first).to_contain_text("#295")
    page.set_input_files("[type=file]", {"name": "notes.png", "mimeType": "image/png", "buffer": b"words"})
    expect(page.locator("#examined")).to_contain_text("Cannot read notes.png: it is not a PNG")
    page.get_by_title("Remove notes.png").click()
    expect(page.locator("#kind")).to_be_visible()
    page.get_by_label("The report").clear()
    page.set_input_files("[type=file]", demo / "shots" / "379.png")
    expect(page.locator(".found", has_text="#241")).to_contain_text("footnoteRef")


def test_a_conflict_is_shown_and_settled(opened, backlog):
    page = opened(DEMO, "?key=371")
    press(page, "a")
    backlog.decide("not-duplicate", "371", of="271", by="lee", note="Another hang.")
    page.reload()
    page.get_by_role("link", name="Decisions 1 conflict").click()
    expect(page.locator(".conflict")).to_contain_text("Another hang.")
    page.locator(".conflict li", has_text="kim").get_by_role("button", name="Keep this").click()
    expect(page.locator(".conflict")).to_have_count(0)
    assert standing(backlog) == ["#371 is a duplicate of #271"]


def test_it_is_usable_from_a_cold_start_while_an_import_holds_the_lock(opened, backlog, put_demo, tmp_path):  # noqa: F811
    put_demo(tmp_path / "issues.db")
    with closing(sqlite3.connect(tmp_path / "issues.db", isolation_level=None)) as importer:
        importer.execute("BEGIN IMMEDIATE")
        page = opened(None, "?key=371")
        press(page, "a")
        assert standing(backlog) == ["#371 is a duplicate of #271"]
        page.goto("/search?q=wayland")
        expect(page.locator(".found").first).to_contain_text("Wayland")
    assert keys(backlog, "371") == ["271", "371"]


def test_it_shows_progress_goes_on_by_itself_and_takes_in_a_later_import(opened, backlog, saved, monkeypatch):
    monkeypatch.setattr(stock, "_LOOK_SECONDS", 0.2)
    may_end, rows = Event(), Reading.rows
    monkeypatch.setattr(Reading, "rows", lambda reading: may_end.wait(60) and rows(reading))
    page = opened(DEMO, wait=False)
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator("main")).to_contain_text("Groups and trends are ready")
    may_end.set()
    expect(page.locator("#card")).to_be_visible()
    backlog.import_(saved([{"key": "1", "project": "other", "title": "A newcomer"}]))
    for _ in range(120):
        if "A newcomer" in page.request.get("/?key=other%231").text():
            break
        page.wait_for_timeout(500)
    page.goto("/?key=other%231")
    expect(page.locator(".side h2").first).to_contain_text("A newcomer")


SCREENS = ["", "group?key=1", "groups", "trends", "decisions", "issue?key=1", "search?q=onerror+script", "check"]


def test_issue_text_stays_text_and_every_screen_fits_a_phone(opened, backlog, saved):
    markup = "'\"></textarea></script><img src=x onerror=alert(1)><script>alert(1)</script>{{ 7*7 }}" + "w" * 200
    body = f"It shows `{markup}`.\n\n{markup}\n\n[a](javascript:alert(1)) ![b](/x.png)\n\n```\nError: {markup}\n```"
    issue = {"project": "<b>", "title": markup, "body": body, "author": markup, "url": "javascript:alert(1)"}
    issue |= {"labels": [markup], "created": "2026-01-01", "comments": [{"author": markup, "body": body}]}
    saved("<script>alert(1)</script>", "shot.png")
    backlog.import_(saved([{"key": 1, **issue}, {"key": 2, "duplicate_of": 1, "images": ["shot.png"], **issue}]))
    backlog.decide("not-label", "1", labels=[markup[:200]], note=markup, by=markup[:200])
    page = opened(None)
    page.on("dialog", lambda _: pytest.fail("A script ran."))
    page.set_viewport_size({"width": 380, "height": 800})
    for screen in SCREENS:
        assert page.goto(f"/{screen}").ok
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert screen == "check" or markup[:70] in page.locator("main").text_content()
        assert page.locator("body script, img:not([src^='/picture']), [href^='javascript'], .brand b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), screen
    assert page.request.get("/picture?key=2&at=0").status == 404


class Elsewhere(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *_):
        pass


ATTEMPTS = """async (url) => {
  const body = JSON.stringify({verdict: "duplicate", key: "371", of: "271"});
  const worked = (promise) => promise.then((answer) => answer.ok, () => false);
  const picture = Object.assign(new Image(), {src: url + "picture?key=355"});
  const frame = Object.assign(document.createElement("iframe"), {src: url});
  await new Promise((loaded) => { frame.onload = loaded; document.body.append(frame); });
  return [
    await worked(fetch(url)),
    await worked(fetch(url + "decide", {method: "POST", mode: "no-cors", body})),
    await worked(fetch(url + "decide", {method: "POST", headers: {"Content-Type": "application/json"}, body})),
    await picture.decode().then(() => true, () => false),
  ];
}"""


def test_another_sites_page_can_neither_read_nor_write(browser, backlog, put_demo, tmp_path):  # noqa: F811
    put_demo(tmp_path / "issues.db")
    with serving(tmp_path / "issues.db") as url, ThreadingHTTPServer(("127.0.0.1", 0), Elsewhere) as elsewhere:
        Thread(target=elsewhere.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{elsewhere.server_port}/")
        assert page.evaluate(ATTEMPTS, url) == [False] * 4
        assert page.frames[1].locator("#screen").count() == 0
        page.close()
        elsewhere.shutdown()
    assert backlog.decisions() == []
