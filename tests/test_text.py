from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from issuefold.issue import Issue, Ref
from issuefold.text import boilerplate
from issuefold.text.reader import read
from issuefold.text.terms import terms

REPORT = """<!-- Fill this in -->
### Before you start
- [x] I searched

### What happened?
Größe: the **export** of `a.b. C` fails. It worked
before &amp; after, see [the log](https://example.org).

> earlier words

1. Open it
   - twice
2. Export

```python
print(1)
```

It ends with:
2026-05-11 09:14:31 ERROR job failed
java.lang.IllegalStateException: no white point
	at org.example.Profile.load(Profile.java:88)
I can send a sample file if that helps.

OS version: Windows 11

![shot](a.png)

https://example.org/demo
"""


def kinds(markdown, *rest):
    return [block.kind for block in read(markdown, *rest)]


def sentences(markdown):
    return [sentence for block in read(markdown) for sentence in block.sentences]


def test_every_kind_of_block():
    assert [kind for kind in kinds(REPORT) if kind != "template"] == [
        "prose", "quote", "steps", "code", "prose", "log", "prose", "environment", "image", "link",
    ]  # fmt: skip


def test_sentences_are_as_displayed_and_keep_their_place():
    assert [(sentence.text, REPORT[sentence.start : sentence.end]) for sentence in sentences(REPORT)[:2]] == [
        ("Größe: the export of a.b. C fails.", "Größe: the **export** of `a.b. C` fails."),
        (
            "It worked before & after, see the log.",
            "It worked\nbefore &amp; after, see [the log](https://example.org).",
        ),
    ]


@pytest.mark.parametrize(
    "written", ["1. Open\n2. Save", "1.Open\n2.Save", "Step 1: Open\nStep 2: Save", "1- Open\n\n2- Save"]
)
def test_steps_however_they_are_numbered(written):
    assert [block.text for block in read(written) if block.kind == "steps"] == ["1. Open\n2. Save"]


def test_dotted_names_end_no_sentence_and_an_outcome_is_no_step():
    said = [sentence.text for sentence in sentences("Set Ti.UI.SIZE, e.g. here. Then:\n1. Open\n2. Tap\nResult: blank")]
    assert said == ["Set Ti.UI.SIZE, e.g. here.", "Then:", "Open", "Tap", "Result: blank"]


def test_code_in_prose_is_not_taken_for_markup():
    assert (
        sentences("Calling __init__ on Vec<T> with ~str~ fails.")[0].text
        == "Calling __init__ on Vec<T> with ~str~ fails."
    )


def test_a_pre_block_with_blank_lines_is_one_log():
    assert kinds("<details><summary>Logs</summary>\n<pre>\nTrace: one\n\nTrace: two\n</pre></details>\n\nAfter.") == [
        "template", "log", "prose",
    ]  # fmt: skip


def test_a_mailed_reply_loses_its_signature_and_history():
    mail = (
        "Restarting helps.\n\nKind regards,\nPat\n-- \nHead of Things\n\nOn Tue, 7 Apr 2026, Lee wrote:\n\n> Does it?"
    )
    assert [sentence.text for sentence in sentences(mail)] == ["Restarting helps."]


def test_unspaced_scripts_split_into_sentences_and_terms():
    assert [sentence.text for sentence in sentences("文字が二重になる。表だけです。")] == [
        "文字が二重になる。",
        "表だけです。",
    ]
    assert set(terms("输入法")) <= set(terms("用拼音输入法打字"))


def test_terms():
    assert terms("The getHTTPResponse crashes at 0x7fff12") == ["gethttprespons", "get", "http", "respons", "crash"]
    assert terms("İŞLEM हिन्दी") == [*terms("işlem"), "हिन्दी"]


def test_boilerplate_is_what_unrelated_reports_repeat():
    start = datetime(2026, 1, 1, tzinfo=UTC)
    form = "Please **describe** your setup below.\n\n"
    outage = "The language model is unavailable today."
    issues = [
        Issue(
            Ref("", "", str(day)),
            title="Model unavailable" if day % 2 else f"Fault {day}",
            body=form + (outage if day % 2 else f"Widget {day} is askew."),
            created=start + timedelta(days=day * 9),
        )
        for day in range(12)
    ]
    assert kinds(form + outage, boilerplate.learn(lambda: issues)) == ["template", "prose"]


pieces = st.sampled_from(
    [*"\n\n\n *_`>#|[]<", "```", "~~", "1. ", "- ", "    ", "\r\n", "é日本。",
     "Word. ", "<pre>", "</pre>", "<!--", "-->", "&amp;", "<br>",
     "<td>", "<img src=a>", "](x)", "![", "Steps:", "|-|", "Error: ", "\0", "\t", "2)"]
)  # fmt: skip


@given(st.lists(pieces, max_size=40).map("".join))
def test_any_markdown_gives_places_inside_it(markdown):
    for block in read(markdown):
        assert 0 <= block.start <= block.end <= len(markdown)
        for sentence in block.sentences:
            assert sentence.text
            assert block.start <= sentence.start <= sentence.end <= block.end


@given(
    st.lists(st.sampled_from(["Größe ", "日本語。", "😀 ", "It fails. ", "Why? ", "\n\n", "plain "]), max_size=20).map(
        "".join
    )
)
def test_plain_sentences_are_exact_slices(markdown):
    assert all(markdown[sentence.start : sentence.end] == sentence.text for sentence in sentences(markdown))


def test_an_indented_tag_keeps_its_place():
    assert [(block.start, block.end) for block in read(" <details> Some words")] == [(10, 21)]
