"""Each tracker's exports, in invented files of their real shapes."""

import base64
import gzip
import io
import json
import subprocess
import sys

import pytest
from export_parts import bug, bugzilla, picture
from hypothesis import given, settings
from hypothesis import strategies as st
from observing import Notes, downloaded

from issuefold.backlog import Backlog, IssuefoldError
from issuefold.text import reader
from issuefold.trackers import html_markup, jira_document, markup, xml_stream


def displayed(markdown):
    return " ".join(sentence.text for block in reader.read(markdown) for sentence in block.sentences)


def test_bugzilla_marks_tell_who_and_when_and_leave_the_text(imported):
    resolved = "<bug_status>RESOLVED</bug_status><resolution>DUPLICATE</resolution>"
    mark = "Same cause.\n\n*** This bug has been marked as a duplicate of bug 1 ***"
    back = "*** Bug 2 has been marked as a duplicate of this bug. ***"
    wish = "<product>Plot</product><bug_severity>enhancement</bug_severity><version>2.1</version><op_sys>Linux</op_sys>"
    issues = imported(bugzilla(bug(1, "First", back, more=wish), bug(2, "Second", mark, more=resolved)), "bugs.xml")
    link = {"target": "1", "by": "user1", "known": "2026-03-02T09:00:00Z", "via": "field"}
    assert (issues["2"]["duplicate_links"][0], issues["2"]["comments"][0]["body"]) == (link, "Same cause.")
    first = issues["1"]
    assert (first["ref"], first["type"], first["labels"]) == ("bugs.example.org#1", "enhancement", ())
    assert (first["environment"], first["comments"][0]["role"]) == ("Version 2.1 on Linux", "bot")


def test_bugzillas_inline_pictures_are_kept_unless_private(backlog, saved):
    data = base64.encodebytes(picture()).decode()
    attachments = "".join(
        f'<attachment isprivate="{private}"><attachid>{number}</attachid><filename>../x.png</filename>'
        f'<type>image/png</type><data encoding="base64">{content}</data></attachment>'
        for number, private, content in ((7, 0, data), (8, 1, data), (9, 0, data[:5]))
    )
    file = saved(bugzilla(bug(1, "See", more=attachments)), "bugs.xml")
    for _ in range(2):
        assert backlog.import_(file).problems == []
        ((name, path),) = downloaded(backlog).items()
        assert (name, path.read_bytes()) == ("attachment.cgi?id=7", picture())
        path.unlink()


@pytest.mark.parametrize("stray", ["\x0c", "\x00", "&#x1B;[31m", "\x1b[0m", "&#8;", "\uffff"])
def test_a_stray_control_character_costs_nothing(imported, stray):
    assert imported(bugzilla(bug(1, f"Be{stray}ep")), "bugs.xml")["1"]["body"] == "Beep"


@pytest.mark.parametrize(
    "broken",
    [
        bug(2, "this & that").encode(),
        bug(2, "caf\xe9").encode("latin-1"),
        bug(2, "no end").replace("</bug>", "").encode(),
        bug(2, "&secret;").encode(),
    ],
)
def test_a_broken_xml_record_is_named_and_no_entity_is_expanded(backlog, saved, broken):
    secret = saved("the secret", "secret.txt")
    doctype = f'<!DOCTYPE bugzilla [<!ENTITY secret SYSTEM "{secret.as_uri()}">]>'
    whole = bugzilla(bug(1, "<![CDATA[a </bug> b]]>"), "BROKEN", bug(3, "Fine"), doctype=doctype)
    done = backlog.import_(saved(whole.encode().replace(b"BROKEN", broken), "bugs.xml"))
    assert "line 4: it is not valid XML" in done.problems[0]
    assert [issue.body for issue in backlog.issues()] == ["a </bug> b", "Fine"]


@pytest.mark.parametrize(
    ("declared", "encoding"), [("ISO-8859-1", "latin-1"), ("UTF-8", "utf-16"), ("UTF-8", "utf-8-sig")]
)
def test_xml_encodings(imported, declared, encoding):
    content = bugzilla(bug(1, "Größe")).replace('"1.0"', f'"1.0" encoding="{declared}"').encode(encoding)
    assert imported(content, "download")["1"]["body"] == "Größe"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bugzilla(bug(1, "a"), bug(2, "b"))[:-30], "cut short"),
        (bugzilla(bug(1, "a")).removesuffix("</bugzilla>"), "cut short"),
        ('<?xml version="1.0"?><project><id>1</id></project>', "neither Jira's nor Bugzilla's"),
        ('<?xml version="1.0"?><Workbook></Workbook>', "as CSV"),
        ("<rss><channel><item><title>A blog</title></item></channel></rss>", "no issues"),
        ('{"id": "a1", "at": "2026-03-01", "by": "kim", "verdict": "ask", "issue": {"key": "1"}}', "decide import"),
    ],
)
def test_refusals(backlog, saved, content, message):
    with pytest.raises(IssuefoldError, match=message):
        backlog.import_(saved(content, "download"))
    assert list(backlog.issues()) == []


@given(st.lists(st.text("ab<>/!-[]\n", max_size=9), min_size=1, max_size=4), st.integers(1, 40))
@settings(max_examples=60)
def test_xml_records_are_found_wherever_chunks_end(texts, chunk):
    class Dribbling(io.StringIO):
        def read(self, size):
            return super().read(chunk)

    bugs = [bug(1, f"<![CDATA[</bug>{text.replace(']]>', '')} ]]>") for text in texts]
    lines = [3 + "".join(bugs[:at]).count("\n") for at in range(len(bugs))]
    found = xml_stream.records(Dribbling(bugzilla(*bugs)), "bugzilla", "bug")
    assert list(found) == [(line, one.strip()) for line, one in zip(lines, bugs, strict=True)]


def test_jira_xml_keeps_restricted_comments_private_and_links_attachments(imported):
    item = """<rss><channel><item><link>https://jira.example.org/browse/AC-1</link><key id="5">AC-1</key>
    <title>[AC-1] Only a title</title><reporter accountid="x1">Kim Oda</reporter><labels><label>ui</label></labels>
    <comments><comment id="1" author="x1" level="Staff">&lt;p&gt;Quiet&lt;/p&gt;</comment></comments>
    <attachments><attachment id="9" name="my shot.png"/></attachments></item></channel></rss>"""
    issue = imported(item, "search.xml")["AC-1"]
    assert (issue["title"], issue["labels"], issue["author"]) == ("Only a title", ("ui",), "Kim Oda")
    assert [(one["author"], one["body"], one["private"]) for one in issue["comments"]] == [("Kim Oda", "Quiet", True)]
    assert issue["images"] == ("https://jira.example.org/secure/attachment/9/my%20shot.png",)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<p>Use <tt>a_b</tt> &amp; <b>stop </b>now<br>Next</p>", "Use `a_b` & **stop** now  \nNext"),
        ("<ol><li>One<ul><li>detail</li></ul></li><li>Two</li></ol>", "1. One\n   * detail\n2. Two"),
        (
            "<table><tr><th>OS</th></tr><tr><td>a|b</td><td>c</td></tr></table>",
            "| OS | |\n| --- | --- |\n| a\\|b | c |",
        ),
        ('<div class="syntaxplugin"><table><tr><td><pre>a</pre><tr><td><pre> b</pre></table></div>', "```\na\n b\n```"),
        ('See <a href="/browse/AC-2"><del>AC-2</del></a><script>x</script>', "See [AC-2](/browse/AC-2)"),
        ("<pre>```\ncode</pre>after", "````\n```\ncode\n````\n\nafter"),
        ("", ""),
    ],
)
def test_rendered_html(html, markdown):
    assert html_markup.from_rendered(html) == markdown


def node(kind, *content, **attrs):
    children = [{"type": "text", "text": child} if isinstance(child, str) else child for child in content]
    return {"type": kind, "content": children, "attrs": attrs}


@pytest.mark.parametrize(
    ("block", "markdown"),
    [
        (node("somethingNew", node("paragraph", "Kept")), "Kept"),
        (
            node("orderedList", node("listItem", node("paragraph", "Go"), node("codeBlock", "x")), order=9),
            "9. Go\n\n   ```\n   x\n   ```",
        ),
        (node("taskList", node("taskItem", "Done", state="DONE")), "- [x] Done"),
        (node("paragraph", {"type": "text", "text": "Bold ", "marks": [{"type": "strong"}]}, "on"), "**Bold** on"),
        (node("paragraph", "On ", node("date", timestamp="1773480600000"), node("emoji", text="!")), "On 2026-03-14!"),
        (node("mediaSingle", node("media", id="a1", alt="shot.png")), "![](<shot.png>)"),
    ],
)
def test_jira_documents(block, markdown):
    assert jira_document.to_markdown(node("doc", block)) == markdown


@pytest.mark.parametrize("words", ["A <div> in List<T> &amp; more", r"Open \\server\share and 2*3*4", "# make all now"])
def test_plain_words_are_displayed_as_written(words):
    assert displayed(markup.from_plain(words)) == words
    assert displayed(jira_document.to_markdown(node("doc", node("paragraph", words)))) == words


@pytest.mark.parametrize("order", [1, -1])
def test_jiras_comments_join_their_issue_by_its_id(imported, order):
    api = "https://jira.example.org/rest/api/2/issue/77"
    issue = {"issues": [{"id": "77", "key": "AC-1", "self": api, "fields": {"summary": "One"}}]}
    thread = {"total": 1, "comments": [{"id": "3", "self": f"{api}/comment/3", "body": "*Seen* too"}]}
    for page in [issue, thread][::order]:
        issues = imported([page])
    assert [comment["body"] for comment in issues["AC-1"]["comments"]] == ["**Seen** too"]


def test_jiras_csv_names_commenters_and_pictures(imported):
    header = "Summary,Issue key,Reporter,Reporter Id,Attachment,Comment,Security Level\n"
    url = "https://a.atlassian.net/rest/api/3/attachment/content/1"
    row = f"One,AC-1,Kim Oda,x1,01/Mar/26 9:30 AM;x1;a.png;{url},01/Mar/26 12:05 AM;x1;Hello,Staff\n"
    issue = imported(header + row, "jira.csv")["AC-1"]
    (comment,) = issue["comments"]
    assert (issue["images"], issue["private"], comment["private"]) == ((url,), True, True)
    assert (comment["author"], comment["created"]) == ("Kim Oda", "2026-03-01T00:05:00Z")


@pytest.mark.parametrize("order", [1, -1])
def test_gitlabs_notes(imported, order):
    def note(number, body, **fields):
        return {
            "id": number,
            "noteable_id": 90,
            "noteable_iid": 2,
            "body": body,
            "author": {"username": "lee"},
        } | fields

    issue = {"id": 90, "iid": 2, "state": "closed", "web_url": "https://git.example.org/a/b/c/-/issues/2"}
    notes = [
        note(1, "changed the description", system=True),
        note(2, "marked this issue as a duplicate of d#1", system=True),
        {"id": "6a9c", "individual_note": True, "notes": [note(3, "For staff", internal=True)]},
    ]
    for records in [[issue], notes][::order] * 2:
        issues = imported(records)
    assert [(link["target"], link["by"]) for link in issues["2"]["duplicate_links"]] == [("a/b/d#1", "lee")]
    assert [(comment["body"], comment["private"]) for comment in issues["2"]["comments"]] == [("For staff", True)]


def test_pages_of_graphql(imported):
    def page(number):
        issue = {"number": number, "title": "T", "labels": {"edges": [{"node": {"name": "bug"}}]}}
        issue["comments"] = {"totalCount": 1, "nodes": [{"body": "Spam", "isMinimized": True}]}
        pulls = {"nodes": [{"number": 9}]}
        return {"data": {"repository": {"nameWithOwner": "a/b", "issues": {"nodes": [issue]}, "pullRequests": pulls}}}

    issues = imported(json.dumps(page(1)) + json.dumps(page(2)), "pages.json")
    assert [(one["ref"], one["labels"], one["comments"][0]["hidden"]) for one in issues.values()] == [
        ("a/b#1", ("bug",), True),
        ("a/b#2", ("bug",), True),
    ]


def test_webhook_payloads_change_one_thing_each(imported):
    url = "https://github.com/a/b/issues/1"

    def deliver(action, comment=None):
        payload = {"action": action, "issue": {"number": 1, "html_url": url, "title": "One", "comments": 0}}
        if comment:
            payload["comment"] = {"html_url": f"{url}#issuecomment-{comment[0]}", "body": comment[1]}
        issues = imported([payload])
        return [comment["body"] for comment in issues["1"]["comments"]] if issues else None

    assert deliver("created", (1, "First")) == ["First"]
    assert deliver("created", (2, "Second")) == ["First", "Second"]
    assert deliver("edited", (2, "Edited")) == ["First", "Edited"]
    assert deliver("deleted", (1, "First")) == deliver("labeled") == ["Edited"]
    assert deliver("transferred") is None


def test_a_backup_folder_brings_only_its_issues(backlog, saved, tmp_path):
    home = "https://github.com/a/b"
    saved([{"number": 1, "html_url": f"{home}/issues/1", "title": "Issue"}], "backup/issues/1.json")
    saved([{"number": 1, "html_url": f"{home}/milestone/1", "title": "v1"}], "backup/milestones/1.json")
    saved([{"id": 1, "title": "A fixture of the code"}], "backup/repository/tests/a.json")
    saved([{"id": 5, "name": "bug", "color": "ff0000", "description": "Broken"}], "backup/labels.json")
    saved([{"version": 1, "last_backup": "2026-03-01"}], "backup/state.json")
    assert backlog.import_(tmp_path / "backup").problems == []
    assert [issue.title for issue in backlog.issues()] == ["Issue"]
    saved('{"number": 2, "tit', "backup/issues/2.json")
    assert "2.json" in backlog.import_(tmp_path / "backup").problems[0]


def test_columns_can_be_named(backlog, saved, imported):
    sheet = "Ref;What;Story;Summary\n7;Crash;On save;Other\n"
    with pytest.raises(IssuefoldError, match="--column title="):
        backlog.import_(saved(sheet, "a.csv"))
    with pytest.raises(IssuefoldError, match=r"no column 'Tale', only 'Ref', 'What'"):
        backlog.import_(saved(sheet, "a.csv"), columns={"title": "What", "body": "Tale"})
    issue = imported(sheet, "a.csv", columns={"ID": "ref", "title": "WHAT", "description": "Story"})["7"]
    assert (issue["title"], issue["body"]) == ("Crash", "On save")


def test_a_column_that_may_be_the_description_is_pointed_out(saved):
    with Backlog(None, progress=Notes()) as backlog:
        backlog.import_(saved("ID,Title,Story\n1,Crash,On save\n", "a.csv"))
        assert "'Story' holds it, add --column body=" in backlog._progress.said[0]


def test_standard_input_and_the_column_option(tmp_path, backlog):
    command = [sys.executable, "-m", "issuefold", "import", "-", "--column", "title=What", "--db", "issues.db"]
    subprocess.run(command, input=gzip.compress(b"ID,What\n7,Crash\n"), cwd=tmp_path, check=True, capture_output=True)
    assert [issue.title for issue in backlog.issues()] == ["Crash"]


def test_a_node_of_an_unknown_type_keeps_its_words(imported):
    words = [{"type": "newKind", "text": "It "}, {"type": "text", "text": "fails."}]
    body = {"type": "doc", "content": [{"type": "box", "content": words}]}
    fields = {"description": body, "comment": {"comments": [], "total": "0"}}
    assert imported([{"key": "AC-1", "fields": fields}])["AC-1"]["body"] == "It fails."


def test_a_file_of_lines_loads_no_network_client_and_no_general_parser(saved):
    file = saved([{"key": 1, "created": "2026-03-01T09:30:00Z"}])
    script = f"""import sys
from issuefold.backlog import Backlog
Backlog(None).import_({str(file)!r})
print(sorted(sys.modules.keys() & {{"httpx2", "lxml", "dateutil", "PIL"}}))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
