"""The report, in a real browser."""

import pytest
from browsing import browser  # noqa: F401
from playwright.sync_api import expect

from issuefold.web.report import write_report


@pytest.fixture
def opened(browser, backlog, tmp_path):  # noqa: F811
    """Opens a source's report, and checks afterwards that it made no request and logged no error."""
    page = browser.new_page()
    noise = []
    page.on("request", lambda request: request.url.endswith("report.html") or noise.append(request.url))
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)

    def show(source):
        backlog.import_(source)
        write_report(backlog.triage(), tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert noise == []


def test_the_inbox_comes_first_and_search_narrows_both_lists(opened, demo):
    page = opened(demo)
    assert [section.get_attribute("id") for section in page.locator("section").all()] == ["inbox", "trends", "groups"]
    first = page.locator(".group").first
    expect(first.locator("h3 a")).to_have_attribute("href", "https://git.example.org/acme/writer/issues/212")
    assert first.locator("img").evaluate("image => image.naturalWidth") > 0
    page.keyboard.press("/")
    page.keyboard.type("WAYLAND blank")
    expect(page.locator(".group:visible")).to_have_count(1)
    page.keyboard.type(" zzz")
    expect(page.locator(".empty:visible")).to_have_count(2)


def test_light_and_dark(opened, demo):
    page = opened(demo)
    for scheme, is_dark in (("light", False), ("dark", True)):
        page.emulate_media(color_scheme=scheme)
        red = page.evaluate(r"() => +getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
        assert (red < 128) == is_dark


def test_a_thousand_groups_are_paged_and_all_searched(opened, saved):
    issues = [
        {"key": key, "title": f"Fault{key // 2}x", "state": "closed", "duplicate_of": key // 2 * 2}
        for key in range(2000)
    ]
    page = opened(saved(issues))
    expect(page.locator(".group:visible")).to_have_count(40)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".group:visible")).to_have_count(90)
    page.get_by_role("searchbox").fill("fault999x")
    expect(page.locator(".group:visible h3")).to_contain_text(["Fault999x"])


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
