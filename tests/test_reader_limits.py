"""Each limit of the readers: what lies just below it is kept whole, and what lies above is named."""

import gzip
import json

import pytest
from export_parts import bug, bugzilla, picture

from issuefold.backlog import IssuefoldError
from issuefold.store.image_cache import MAX_IMAGE_BYTES, ImageCache
from issuefold.text import reader, sentences
from issuefold.trackers import limits, sheet
from issuefold.trackers.limits import MAX_LIST_ITEMS, MAX_NESTING, MAX_POST_CHARACTERS


def jira(description):
    return {"key": "AC-1", "fields": {"description": description}}


def document(depth):
    node = {"type": "text", "text": "Deep"}
    for _ in range(depth - 1):
        node = {"type": "panel", "content": [node]}
    return node | {"type": "doc"}


@pytest.mark.parametrize(
    ("record", "limit"),
    [
        (lambda size: {"key": "AC-1", "body": "a" * size}, MAX_POST_CHARACTERS),
        (lambda size: jira("a" * size), MAX_POST_CHARACTERS),
        (lambda size: {"key": "AC-1", "comments": ["a"] * size}, MAX_LIST_ITEMS),
        (lambda size: {"number": 1, "node_id": "a", "comment_data": [{"body": "a"}] * size}, MAX_LIST_ITEMS),
        (lambda size: {"key": "AC-1", "labels": ["a"] * size}, MAX_LIST_ITEMS),
        (lambda size: jira(document(size)), MAX_NESTING),
    ],
    ids=["post", "jira-post", "comments", "github-comments", "labels", "document"],
)
def test_a_record_past_a_limit_costs_only_itself(backlog, saved, record, limit):
    done = backlog.import_(saved([{"key": "AC-2"}, record(limit + 1)]))
    assert (done.added, done.skipped) == (1, 1)
    assert "line 2" in done.problems[0]
    assert f"limit of {limit:,}" in done.problems[0]
    assert backlog.import_(saved([record(limit)])).added == 1


def test_comments_from_a_file_of_their_own_are_counted_too(backlog, saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LIST_ITEMS", 3)
    issue = {"number": 1, "html_url": "https://github.com/a/b/issues/1"}
    comments = [{"issue_url": issue["html_url"], "id": number, "body": "a"} for number in range(1, 5)]
    assert backlog.import_(saved([issue, *comments[:3]])).problems == []
    assert "comments of a/b#1 were left out" in backlog.import_(saved(comments[3:])).problems[0]
    assert len(next(backlog.issues()).comments) == 3


def test_markup_cannot_swell_past_the_limit_of_a_post(backlog, saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_POST_CHARACTERS", 2000)
    with pytest.raises(IssuefoldError, match="a post is longer"):
        backlog.import_(saved([jira("{html}" + "<blockquote>" * 20 + "a<br>" * 100)]))


@pytest.mark.parametrize("tag", ["<font>", "</body><div>", "\x0c<div><tr>", "<ul>", "<code>"])
def test_html_that_is_never_closed_keeps_its_words(imported, tag):
    assert imported([jira("{html}" + f"{tag}word " * 600)])["AC-1"]["body"].count("word") == 600


def test_html_too_deep_for_its_parser_is_not_cut_short_in_silence(backlog, saved):
    done = backlog.import_(saved([jira("{html}" + "<font>word " * 5000), jira("{html}" + "<p>word</p>" * 100)]))
    assert (done.added, done.skipped) == (1, 1)
    assert "nested too deeply" in done.problems[0]


@pytest.mark.parametrize(
    "content",
    [
        lambda words: json.dumps([{"key": 1, "body": words}]),
        lambda words: bugzilla(bug(1, words)),
        lambda words: f"id,title\n1,{words}\n",
        lambda words: "id,title\n1," + '"\n",' * (len(words) // 4),
    ],
    ids=["json", "xml", "csv", "csv-cells"],
)
def test_a_record_that_does_not_end_is_not_read_to_its_end(backlog, saved, monkeypatch, content):
    for module in (limits, sheet):
        monkeypatch.setattr(module, "MAX_RECORD_CHARACTERS", 600_000)
    assert backlog.import_(saved(content("a" * 599_000), "download")).added == 1
    with pytest.raises(IssuefoldError, match="is over the limit of 600,000 characters"):
        backlog.import_(saved(content("a" * 601_000), "download"))


def test_an_archive_that_swells_is_refused_before_any_record_is_read(backlog, saved):
    head, million = gzip.compress(b'{"key": 1}\n'), gzip.compress(b" " * 1_000_000)
    assert backlog.import_(saved(head + million * 10)).added == 1
    with pytest.raises(IssuefoldError, match="unpacks to over 200 times"):
        backlog.import_(saved(gzip.compress(b"id,title\n1,a\n") + gzip.compress(b"\n" * 1_000_000) * 5000))


def test_a_pictures_bytes(backlog):
    cache = ImageCache(backlog._db)
    assert cache.keep(picture().ljust(MAX_IMAGE_BYTES, b"\0"))
    assert cache.keep(picture().ljust(MAX_IMAGE_BYTES + 1, b"\0")) is None


@pytest.mark.parametrize("sentence", ["It fails in build 4.", "Die Größe ist falsch.", f"It is{' so' * 4000} long."])
def test_a_long_paragraph_is_split_in_windows_that_leave_no_trace(monkeypatch, sentence):
    sizes, split = [], sentences.sentencex.get_sentence_boundaries
    monkeypatch.setattr(
        sentences.sentencex, "get_sentence_boundaries", lambda *given: sizes.append(len(given[1])) or split(*given)
    )
    written = [sentence] * (19_000 // (len(sentence) + 1))
    (block,) = reader.read(" ".join(written))
    assert [one.text for one in block.sentences] == written
    assert max(sizes) <= 8000


def test_a_file_of_empty_lists_is_refused(backlog, saved):
    with pytest.raises(IssuefoldError, match="empty lists"):
        backlog.import_(saved('[{"key": 1},' + "[]," * 200_000 + "[]]", "issues.json"))
