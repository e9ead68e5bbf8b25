"""The report, in a real browser."""

import re

import pytest
from browsing import browser, put_demo  # noqa: F401
from invented import burst, catch_all, closed, repeat
from playwright.sync_api import expect

from issuefold.web.report import write_report


@pytest.fixture
def opened(browser, put_demo, backlog, tmp_path):  # noqa: F811
    """Opens a source's report, or the demo's. Afterwards it has made no request and logged no error."""
    page = browser.new_page()
    noise = []
    page.on("request", lambda request: request.url.endswith("report.html") or noise.append(request.url))
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)

    def show(source=None):
        backlog.import_(source) if source else put_demo(tmp_path / "issues.db")
        write_report(backlog.triage(), tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert noise == []


def test_the_inbox_comes_first_and_search_narrows_both_lists(opened):
    page = opened()
    assert [section.get_attribute("id") for section in page.locator("section").all()] == ["inbox", "trends", "groups"]
    first = page.locator(".group").first
    expect(first.locator("h3 a")).to_have_attribute("href", "https://git.example.org/acme/writer/issues/212")
    assert first.locator("img").evaluate("image => image.naturalWidth") > 0
    page.keyboard.press("/")
    page.keyboard.type("WAYLAND blank")
    expect(page.locator(".group:visible")).to_have_count(1)
    page.keyboard.type(" zzz")
    expect(page.locator(".empty:visible")).to_have_count(2)


def test_light_and_dark(opened):
    page = opened()
    for scheme, is_dark in (("light", False), ("dark", True)):
        page.emulate_media(color_scheme=scheme)
        red = page.evaluate(r"() => +getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
        assert (red < 128) == is_dark


def test_hundreds_of_groups_are_paged_and_all_searched(opened, saved):
    issues = [
        {"key": key, "title": f"Fault{key // 2}x", "state": "closed", "duplicate_of": key // 2 * 2}
        for key in range(400)
    ]
    page = opened(saved(issues))
    expect(page.locator(".group:visible")).to_have_count(40)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".group:visible")).to_have_count(90)
    page.get_by_role("searchbox").fill("fault199x")
    expect(page.locator(".group:visible h3")).to_contain_text(["Fault199x"])


def test_issue_text_stays_text(opened, saved):
    markup = '</script><img src="x.png" onerror="document.title=1"><script>document.title=1</script>'
    issue = {
        "title": markup,
        "body": f"It shows `{markup}` here.",
        "author": markup,
        "url": "javascript:document.title=1",
    }
    page = opened(
        saved([{"key": 1, "project": "<b>", **issue}, {"key": 2, "project": "<b>", "duplicate_of": 1, **issue}])
    )
    expect(page.locator(".group h3")).to_contain_text(markup)
    assert page.locator("main img, main script, main a, b").count() == 0
    assert page.title() == "<b> · issuefold"


def test_a_burst_leads_the_inbox_and_a_closed_match_a_reply_and_a_catch_all_are_shown(opened, saved):
    declined = closed(resolution="not planned")
    page = opened(saved([*burst(), *catch_all(), declined, repeat(), {"key": 95, "title": "Help"}]))
    expect(page.locator(".item").first).to_contain_text("it and 10 more report the same outage as #101")
    expect(page.locator(".item").first.locator("li")).to_have_count(10)
    page.get_by_label("Action").select_option("ask")
    expect(page.locator(".item:visible", has_text="#95")).to_contain_text(re.compile("near empty.*could you add", re.S))
    expect(page.locator(".item .match", has_text="#80").locator(".tag.closed")).to_have_text("declined")
    expect(page.locator(".group", has_text="catch-all").locator(".parts summary")).to_contain_text(["2 reports"] * 3)
    page.get_by_label("Groups to show").select_option("burst")
    expect(page.locator(".group:visible")).to_contain_text(["12 reports"])
