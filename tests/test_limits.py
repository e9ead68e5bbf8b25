"""The engines, on posts and groups far past real ones. docs/limits.md has the limits."""

import subprocess
import sys

import pytest

from issuefold.backlog import briefing
from issuefold.summarize.folding import passages
from issuefold.text import markdown, reader

SIZE = 3_000_000
WORKAROUND = "As a workaround, you can add an empty paragraph after the table."
# Each of these but the first once took minutes or gigabytes.
POSTS = {
    "a log on one line": lambda: "2026-03-01 10:00:00 ERROR at a.b(C.java:1) " * (SIZE // 43),
    "short lines": lambda: "a\n" * (SIZE // 2),
    "one table": lambda: "|a|b|\n|-|-|\n" + "|a|b|\n" * (SIZE // 6),
    "sentences without spaces": lambda: "落ちる。" * (SIZE // 4),
    "backticks": lambda: "".join("`" * length + "a" for length in range(1, 2450)),
    "nested tildes": lambda: "~a " * (SIZE // 6) + "b~ " * (SIZE // 6),
    "addresses in one word": lambda: "www." * (SIZE // 4),
}


@pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's limits")
@pytest.mark.parametrize("shape", POSTS)
def test_a_huge_post_stalls_nothing(saved, shape):
    # The caps are several times what it needs, and stop a stall from hanging the tests.
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from issuefold.backlog import Backlog
with Backlog(None, encoder=None) as backlog:
    backlog.import_(sys.argv[1])
    (group,), (similar,), (label,) = backlog.triage().groups, backlog.similar("1"), backlog.classify("1")
print(group.keys, len(group.brief.text) < 5000, similar.matches[0].key, label.key)
# ru_maxrss would count the peak of the process that started this one.
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) < 10**6 or "over a gigabyte")
"""
    file = saved([{"key": 1, "title": "Export fails", "body": POSTS[shape]()}, {"key": 2, "duplicate_of": 1}])
    done = subprocess.run([sys.executable, "-c", script, file], capture_output=True, text=True)
    assert done.stdout == "['1', '2'] True 2 1\nTrue\n", done.stderr


@pytest.mark.parametrize("dump", ["```\n" + "a\r\n" * 200_000 + "```", "word " * 200_000], ids=["fenced", "one line"])
def test_what_follows_a_dump_is_still_read(dump):
    assert reader.read(f"{dump}\n\n{WORKAROUND}")[-1].sentences[0].text == WORKAROUND


def test_a_post_is_read_up_to_its_most_parts(monkeypatch):
    monkeypatch.setattr(markdown, "MOST_PARTS", 100)
    assert reader.read("a\n" * 40 + "The end")[-1].text.endswith("The end")
    for line in ("a\n", "<p>a</p>"):
        assert 20 < sum(block.text.count("a") for block in reader.read(line * 1000)) < 100


@pytest.mark.parametrize("joint", [" ", "\n", "\n\n"])
def test_a_dump_of_prose_gives_only_whole_sentences_from_its_start(joint):
    said = [f"Page **{number}** of the export is lost." for number in range(10_000)]
    body = joint.join(said)
    found = [sentence for block in reader.read(body) for sentence in block.sentences]
    room = reader.MOST_PROSE if joint == "\n\n" else reader.LONGEST_PARAGRAPH
    assert [body[sentence.start : sentence.end] for sentence in found] == said[: len(found)]
    assert 0.95 * room < sum(len(sentence.text) for sentence in found) <= room


def test_a_huge_group_is_listed_whole_and_read_in_part(backlog, imported, monkeypatch):
    monkeypatch.setattr(briefing, "MOST_QUOTED", 3)
    repeats = [{"key": key, "body": "It is lost.", "duplicate_of": 1} for key in (2, 3)]
    imported([{"key": 1, "title": "Export drops a page"}, *repeats])
    assert "were read" not in backlog.brief("1").status
    imported([{"key": 4, "body": WORKAROUND, "duplicate_of": 1}])
    brief = backlog.triage().groups[0].brief
    assert (len(brief.members), brief.reporters, WORKAROUND in brief.text) == (4, 4, False)
    assert brief.status.endswith("only the first 3 reports were read")


def test_the_last_of_thousands_of_comments_is_read(backlog, imported, monkeypatch):
    imported([{"key": 1, "comments": [*(f"Same here on 4.{number}." for number in range(3000)), WORKAROUND]}])
    assert WORKAROUND in backlog.brief("1").text
    monkeypatch.setattr(passages, "MOST_PASSAGES", 100)
    assert WORKAROUND not in backlog.brief("1").text
