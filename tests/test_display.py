"""A post laid out for review, with its evidence or a quote marked."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from issuefold.backlog.review.display import Evidence, passages
from issuefold.issue import Issue, Ref
from issuefold.text.report import Report


def post(body):
    return Report(Issue(Ref("", "", "1"), body=body)).description


def lines(found):
    return [f"{one.marker} {''.join(piece.text for piece in one.pieces)}".strip() for one in found]


def marked(found, mark):
    return [piece.text for passage in found for piece in passage.pieces if piece.mark == mark]


def test_a_form_keeps_its_answers_and_loses_its_hints():
    body = "### Version\n\n4.2\n\n### Steps\n\n<!-- Be brief -->\n_No response_\n\n### To do\n\n- [x] Sort\n- [ ] Print"
    assert lines(passages(post(body))) == ["Version 4.2", "To do", "☑ Sort", "☐ Print"]


@pytest.mark.parametrize(
    ("evidence", "body", "mark", "expected"),
    [
        ("shared words: freezes, PDF", "It was freezing on two **pdf** files.", "word", ["freezing", "pdf"]),
        ("shared words: 印刷", "保存すると印刷できません。", "word", ["印刷"]),
        (
            "same error: IOError: page 7 lost",
            "```\nstart\n  IOError: page 12 lost\n```",
            "error",
            ["IOError: page 12 lost"],
        ),
        ("same frames: Toc.refresh, paint", "```\nat Toc.refresh (a.js:1)\n```", "word", ["Toc.refresh"]),
    ],
)
def test_evidence_is_marked_however_it_is_spelled(evidence, body, mark, expected):
    assert marked(passages(post(body), Evidence([evidence, "differs: version"])), mark) == expected


@pytest.mark.parametrize("filler", ["Some words here.\n\n", "word ", "é"])
def test_a_quote_deep_in_a_huge_post_is_shown_with_a_bounded_context(filler):
    padding = filler * (200_000 // len(filler))
    found = passages(post(f"{padding} It crashed. {padding}"), quoted=(len(padding) + 1, len(padding) + 12))
    assert marked(found, "quote") == ["It crashed."]
    assert (found[0].kind, found[-1].kind) == ("cut", "cut")
    assert len("".join(lines(found))) < 80_000


PARTS = [
    "It fails. ",
    "**Bold words** ",
    "`code.x` ",
    "naïve 🙂 ",
    "&amp; ",
    "[a link](b) ",
    "\n\n",
    "\n1. ",
    "\n# Log\n",
]


@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_the_marked_words_are_the_quoted_sentence(body):
    read = post(body)
    for sentence in (sentence for block in read.blocks for sentence in block.sentences):
        found = "".join(marked(passages(read, quoted=(sentence.start, sentence.end)), "quote"))
        assert "".join(found.split()) == "".join(sentence.text.split())
