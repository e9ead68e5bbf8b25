"""People's words stay words, in a comment and in a spreadsheet."""

import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from issuefold.backlog import Brief, IssuefoldError, Member, markdown
from issuefold.backlog.writeback import comments
from issuefold.summarize.brief import Quote, Section

JOINER = "\u2060"
URL = "https://github.com/acme/writer/issues/1"
hostile = st.lists(
    st.sampled_from(
        ["@lee", "@", "acme/core", "#12", "#", "gh-7", URL, "www.example.org", "/close", "/", "`", "``", "```", "~~~",
         "\\", "(", ")", "[a]", "![b]", "<img src=x>", "<!--", "&commat;", "*", "_", "$", "|", "- ", "1. ", "> ", "===",
         " ", "\n", "\r", "\u2028", "\x01", "\u202e", ".", "word", "日本語"]
    ),
    min_size=1,
    max_size=10,
).map("".join)  # fmt: skip


def brief_of(words, is_code):
    ref = "acme/writer#1"
    quote = Quote(words, "1", ref, URL, "kim", None, None, "body", 0, len(words), is_code=is_code)
    member = Member("1", ref, words, URL, "open", None, "kim", None, False)
    return Brief("1", ref, words, "bug", words, 1, [member], "fold", False, words, [Section("problem", [quote])])


@given(hostile)
def test_words_are_displayed_as_they_were_written(words):
    tokens = MarkdownIt().enable(["strikethrough", "table"]).parse(f"- {markdown.inert(words)}")
    assert len(tokens) in (4, 7), "one list item, with a paragraph at most"
    shown = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in shown} <= {"text", "code_inline"}
    assert (
        "".join(child.content for child in shown).replace(JOINER, "").split()
        == re.sub("[\x01\u202e]", "", words).split()
    )


@given(hostile, st.booleans())
def test_no_quote_pings_links_or_commands(words, is_code):
    body = comments.of_brief(brief_of(words, is_code))
    tokens = MarkdownIt().parse(body)
    inline = [child for token in tokens for child in token.children or ()]
    prose = "\0".join(child.content for child in inline if child.type == "text")
    assert not re.search(r"@\w|#\d|gh-\d|://|www\.", prose)
    links = [child.attrs["href"] for child in inline if child.type == "link_open"]
    assert links == ["https://redirect.github.com/acme/writer/issues/1"] * 2
    assert [child.content for child in inline if child.type in ("html_inline", "image")] == ["<sub>", "</sub>"]
    # As a bot reads it.
    assert not re.search(r"(?<![a-zA-Z0-9])@\w|(?:^|[\s`(])/close(?![\w-]*/)", body)
    assert not any(line.strip().startswith("/") for line in body.split("\n"))


def test_ordinary_code_is_quoted_exactly():
    code = "npm i left-pad@1.3.0\n  at save (/usr/lib/writer/pdf.js:7)\n</div>"
    assert f"```\n{code}\n```" in markdown.as_markdown(brief_of(code, True))


def exported(backlog, path, *keys):
    backlog.export_accepted(path, *keys)
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_the_csv_holds_what_was_accepted_and_still_stands(backlog, imported, tmp_path):
    imported([{"key": f"AC-{number}", "title": f"Größe {number}"} for number in range(1, 9)])
    backlog.decide("duplicate", "AC-3", of="AC-2", by="ada")
    backlog.decide("duplicate", "AC-2", of="AC-1", by="ada")
    backlog.decide("label", "AC-4", labels=["ui"], by="ada")
    backlog.decide("ask", "AC-5", note="Which version?\nThank you.", by="ada")
    backlog.decide("regression", "AC-6", of="AC-1", by="ada")
    backlog.decide("duplicate", "AC-7", of="AC-1", by="ada")
    backlog.decide("not-duplicate", "AC-7", of="AC-1", by="lee")
    backlog.decide("label", "AC-8", labels=["ui"], by="ada")
    backlog.take_back(by="ada")
    path = tmp_path / "accepted.csv"
    rows = exported(backlog, path)
    assert [(row["key"], row["action"], row["original"] or row["label"] or row["note"]) for row in rows] == [
        ("AC-2", "close as duplicate", "AC-1"),
        ("AC-3", "close as duplicate", "AC-1"),
        ("AC-4", "label", "ui"),
        ("AC-5", "ask", "Which version? Thank you."),
        ("AC-6", "check for regression", "AC-1"),
    ]
    assert (rows[0]["title"], rows[0]["by"]) == ("Größe 2", "ada")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert [row["key"] for row in exported(backlog, path, "AC-4")] == ["AC-4"]
    plan = backlog.apply(yes=True)
    assert [(change.status, "--csv" in change.reason) for change in plan] == [("skipped", True)] * 3


@pytest.mark.parametrize("words", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "＝1", "a;=1", 'a;"=1', "a\n=1", "a,=1"])
def test_no_cell_is_a_formula(backlog, imported, tmp_path, words):
    imported([{"key": 1, "title": words}, {"key": "=2", "title": "Other"}])
    backlog.decide("duplicate", "1", of="=2", note=words, by="=cmd")
    backlog.decide("label", "=2", labels=["-Zflag"], by="@ada")
    assert len(exported(backlog, tmp_path / "out.csv")) == 2
    text = (tmp_path / "out.csv").read_text("utf-8-sig")
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@＝"))]


def test_the_csv_overwrites_nothing_else(backlog, imported, saved, tmp_path):
    imported([{"key": 1, "title": "Crash"}])
    for path in (saved("key,title\n1,Crash\n", "issues.csv"), tmp_path / "issues.db"):
        before = path.read_bytes()
        with pytest.raises(IssuefoldError, match="name another file"):
            backlog.export_accepted(path)
        assert path.read_bytes() == before
    with pytest.raises(IssuefoldError, match="Cannot write"):
        backlog.export_accepted(tmp_path)
