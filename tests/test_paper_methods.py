"""The paper's two extractive methods."""

import gzip
import struct

import pytest

from issuefold.backlog import Backlog, IssuefoldError, methods
from issuefold.issue import Issue, Ref
from issuefold.summarize import word2vec
from issuefold.summarize.brief import Settings, source_words
from issuefold.text.report import Report

EXTRACTIVE = ["mdns", "kcms"]
VECTORS = {"crash": (1.0, 0.0, 0.25), "Editor": (0.0, 1.0, -2.0), "größe": (0.5, 0.5, 0.5), "saving": (2.0, 0.0, 0.0)}


def report(body, title="", key="1"):
    return Report(Issue(Ref("", "p", key), title=title, body=body))


def quoted(method, reports, **settings):
    (section,) = methods.summarize(reports, method, Settings(**settings))
    return [quote.text for quote in section.quotes]


def as_text(vectors):
    rows = "".join(f"{word} {' '.join(map(str, vector))} \n" for word, vector in vectors.items())
    return f"{len(vectors)} 3\n{rows}".encode()


def as_binary(vectors, ending=b"\n"):
    rows = (word.encode() + b" " + struct.pack("<3f", *vector) + ending for word, vector in vectors.items())
    return f"{len(vectors)} 3\n".encode() + b"".join(rows)


@pytest.mark.parametrize("method", EXTRACTIVE)
@pytest.mark.parametrize("ratio", [0.1, 0.25, 0.4])
def test_quotes_are_verbatim_in_order_and_stop_at_the_length(backlog, demo, method, ratio):
    backlog.import_(demo)
    brief = backlog.brief("212", method=method, ratio=ratio)
    issues = {issue.ref.key: issue for issue in backlog.issues()}
    group = [Report(issues[member.key]) for member in brief.members]
    quotes = brief.sections[0].quotes
    lengths = [len(quote.text.split()) for quote in quotes]
    assert sum(lengths) - max(lengths) < ratio * source_words(group) <= sum(lengths)
    shown = "\n".join(
        "\n".join([one.issue.title, *(said.text for post in one.posts for b in post.blocks for said in b.sentences)])
        for one in group
    )
    at = 0
    for quote in quotes:
        at = shown.index(quote.text, at)
    assert backlog.brief("212", method=method, ratio=ratio) == brief


@pytest.mark.parametrize("method", EXTRACTIVE)
def test_code_logs_and_links_are_left_out(method):
    body = (
        "The editor crashes when saving a file.\n\n```js\nsave(file);\n```\n\n"
        "java.lang.IllegalStateException: closed\n\tat a.B.save(B.java:12)\n\nhttps://example.org/log"
    )
    assert quoted(method, [report(body), report(body, key="2")], ratio=1) == ["The editor crashes when saving a file."]


@pytest.mark.parametrize("method", EXTRACTIVE)
@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("", "", []),
        ("Crash", "", ["Crash"]),
        ("", "```\nx();\n```", []),
        ("保存すると落ちる", "", ["保存すると落ちる"]),
    ],
)
def test_the_smallest_reports(method, title, body, expected):
    assert quoted(method, [report(body, title)]) == expected


@pytest.mark.parametrize(
    ("title", "body", "winner"),
    [
        ("Printer", "Lemons taste rather sour. Printer looks rather grey.", "Printer looks rather grey."),
        ("", "Lemons taste sour. Pianos sound loud in all of the halls.", "Pianos sound loud in all of the halls."),
        ("", "Lemons taste sour. Pianos sound loud. Pianos look loud.", "Pianos sound loud."),
        ("", "Lemons taste sour. Pianos sound loud. Rivers run deep.", "Lemons taste sour."),
    ],
    ids=["headline", "length", "tf-idf", "position"],
)
def test_each_of_the_four_mdns_features_can_decide(title, body, winner):
    assert quoted("mdns", [report(body, title)], words=2)[-1] == winner


def test_kcms_says_a_thing_once_and_skips_short_sentences():
    body = (
        "The editor crashes when saving files. The editors crashed when saving the file. Editor crash again. "
        "Printing a table gives blank pages."
    )
    chosen = quoted("kcms", [report(body)], ratio=1)
    assert len(chosen) == 2
    assert chosen[1] == "Printing a table gives blank pages."


def test_word_vectors_decide_what_kcms_keeps(saved):
    fruit = ["apple", "banana", "cherry", "damson", "elder"]
    sentences = [f"It is all about the {name}." for name in fruit]
    for middle in ("banana", "damson"):
        others = iter([(-10, 0, 0), (10, 0, 0), (0, 10, 0), (0, -10, 0)])
        file = saved(as_text({name: (0, 0, 0) if name == middle else next(others) for name in fruit}), f"{middle}.vec")
        chosen = quoted("kcms", [report(" ".join(sentences))], words=1, model=str(file))
        assert chosen == [f"It is all about the {middle}."]


def test_kcms_takes_word_vectors_from_the_encoder(demo, encoder):
    with Backlog(None) as backlog:
        backlog.import_(demo)
        assert "PDF" in backlog.brief("212", method="kcms").text


@pytest.mark.parametrize(
    "content",
    [
        as_text(VECTORS),
        as_text(VECTORS).replace(b"\n", b"\r\n"),
        as_text(VECTORS).partition(b"\n")[2],
        as_binary(VECTORS),
        as_binary(VECTORS, b""),
        gzip.compress(as_binary(VECTORS), mtime=0),
        as_binary({f"filler{number}": (number, 10, 32) for number in range(300_000)} | VECTORS),
    ],
    ids=["text", "crlf", "no header", "binary", "binary without line breaks", "gzip", "several chunks"],
)
def test_every_word2vec_layout_is_read(saved, content):
    found = word2vec.read(saved(content, "vectors"), frozenset([*VECTORS, "absent"]))
    assert {word: tuple(vector) for word, vector in found.items()} == VECTORS


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"", "word2vec's text or binary format"),
        (b"<html>Sign in</html>", "word2vec's text or binary format"),
        (as_binary(VECTORS)[:-6], "cut short"),
        (as_text(VECTORS).rpartition(b"saving")[0], "cut short"),
        (gzip.compress(as_text(VECTORS), mtime=0)[:-12], "cut short"),
        (as_text({"unrelated": (1, 2, 3)}), "no word of these reports"),
    ],
    ids=["empty", "page", "binary", "text", "gzip", "other words"],
)
def test_unusable_word_vectors_are_explained(saved, content, advice):
    with pytest.raises(IssuefoldError, match=advice):
        quoted("kcms", [report("The Editor will crash when saving.")], model=str(saved(content, "vectors")))


def test_the_options_of_brief(cli, saved):
    file = saved("Crash on save\nThe Editor will crash when saving a long file.", "1.txt")
    vectors = saved(as_binary(VECTORS), "vectors.bin")
    (brief,) = cli("brief", file, "--method", "kcms", "--model", vectors, "--json").rows
    assert (brief["method"], brief["generated"]) == ("kcms", False)
    assert "Cannot read the word vectors" in cli("brief", file, "--method", "kcms", "--model", "x", status=1).stderr
    assert "kcms" in cli("brief", file, "--model", vectors, status=2).stderr
    assert cli("brief", file, "--markdown").stdout.startswith("### Crash on save\n")
    assert "not both" in cli("brief", file, "--markdown", "--json", status=2).stderr
    assert cli("brief", file, "--json").rows[0]["method"] == methods.DEFAULT_METHOD
    usage = cli("brief", "--help").stdout
    assert all(method in usage for method in methods.METHODS)
