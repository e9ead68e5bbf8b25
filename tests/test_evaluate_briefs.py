import json
from itertools import pairwise
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy import stats

from issuefold.backlog import IssuefoldError
from issuefold.evaluate import baselines
from issuefold.evaluate.bootstrap import interval
from issuefold.evaluate.rouge import rouge
from issuefold.issue import Issue, Ref
from issuefold.summarize.brief import Settings
from issuefold.text.report import Report

REFERENCE = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
# Porter's variants disagree on several of these.
TRICKY = ["keys", "key", "dying", "died", "skies", "news", "was", "hopefully", "İs", "naïve", "a_b", "4.2", "x", "落"]
TEXTS = st.lists(st.sampled_from(TRICKY) | st.text(max_size=5), max_size=90).map(" ".join)
FILES = {
    "datasets/2/1.txt": "Export drops a page\nThe last page is missing from the PDF. Printing works well. I like tea.",
    "datasets/2/2.txt": "Short PDF\nAn empty paragraph after the table avoids it. Thanks for looking into this.",
    "annotated_summary/2/1.txt": "The last page is missing from the PDF.\nAn empty paragraph avoids it.",
    "annotated_summary/2/2.txt": "Export drops a page",
    "datasets/10/9.txt": "Crash on save\nThe editor crashes when saving long files. It began last week.",
    "datasets/10/10.txt": "Saving fails\nTurning off autosave stops the crashes. Nothing else helps.",
    "annotated_summary/10/1.txt": "The editor crashes when saving long files.",
    "annotated_summary/10/2.txt": "Crash on save\nTurning off autosave stops the crashes.",
}


@pytest.fixture
def gold(saved, tmp_path):
    for name, text in FILES.items():
        saved(text, f"gold/{name}")
    return tmp_path / "gold"


def reference(group, gold, summary):
    return REFERENCE.score(FILES[f"annotated_summary/{group}/{gold}.txt"], summary)


@given(TEXTS, TEXTS)
def test_rouge_equals_rouge_score(gold, summary):
    assert np.allclose(rouge(gold, summary), list(REFERENCE.score(gold, summary).values()), rtol=0, atol=1e-12)


def test_rouge_equals_rouge_score_on_reports(demo):
    bodies = [json.loads(line)["body"] for line in (demo / "issues.jsonl").read_bytes().splitlines()]
    for gold, summary in pairwise(bodies):
        assert np.allclose(rouge(gold, summary), list(REFERENCE.score(gold, summary).values()), rtol=0, atol=1e-12)


def test_the_interval_agrees_with_scipy():
    values = np.random.default_rng(1).beta(2, 5, 16)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=1).confidence_interval
    assert interval(values) == pytest.approx(tuple(expected), abs=0.005)
    assert interval([0.5]) == (0.5, 0.5)


def test_the_baselines_pick_what_their_names_say():
    bodies = [
        "Lemons are sour. Export is slow. Tables are wide.",
        "Tea is hot. Export drops tables and pages. Pages tear.",
    ]
    reports = [Report(Issue(Ref("", "p", str(key)), body=body)) for key, body in enumerate(bodies)]

    def picked(baseline, words):
        return [quote.text for quote in baseline(reports, Settings(words=words))[0].quotes]

    assert picked(baselines.first_sentences, 6) == ["Lemons are sour.", "Tea is hot."]
    assert picked(baselines.lexrank, 1) == ["Export drops tables and pages."]
    assert picked(baselines.at_random, 6) == picked(baselines.at_random, 6) != picked(baselines.first_sentences, 6)
    for baseline in baselines.BASELINES.values():
        assert baseline([Report(Issue(Ref("", "p", "1")))], Settings())[0].quotes == []


def test_scores_are_means_over_groups_and_gold_summaries(backlog, gold):
    mdns, *others = backlog.evaluate_briefs(gold, methods=["mdns"])
    assert [row.method for row in others] == ["random", "first-sentences", "lexrank", "gold"]
    assert [group.group for group in mdns.by_group] == ["2", "10"]
    by_gold = {name: [reference(one.group, name, one.text) for one in mdns.by_group] for name in "12"}
    assert mdns.rouge2.f == pytest.approx(fmean(score["rouge2"].fmeasure for score in by_gold["1"] + by_gold["2"]))
    assert mdns.by_gold["2"].rouge_l.recall == pytest.approx(fmean(score["rougeL"].recall for score in by_gold["2"]))
    assert mdns.rouge1.f_interval[0] <= mdns.rouge1.f <= mdns.rouge1.f_interval[1]
    assert mdns.words == fmean(len(group.text.split()) for group in mdns.by_group)
    assert mdns.share >= mdns.ratio == 0.25
    assert mdns.seconds > 0
    people = [reference(group, 2, FILES[f"annotated_summary/{group}/1.txt"]) for group in (2, 10)]
    assert others[-1].rouge1.f == pytest.approx(fmean(score["rouge1"].fmeasure for score in people))


@pytest.mark.parametrize("method", ["fold", "mdns", "kcms"])
def test_what_is_scored_is_what_brief_prints(backlog, gold, method):
    backlog.import_(gold / "datasets" / "2")
    scores = next(backlog.evaluate_briefs(gold, methods=[method], ratios=[0.5]))
    assert scores.by_group[0].text == backlog.brief(method=method, ratio=0.5).text


def test_the_first_report_alone_gets_the_whole_groups_length(backlog, gold):
    scores = next(backlog.evaluate_briefs(gold, methods=["first-sentences"], ratios=[0.4], first_only=True))
    assert scores.by_group[1].text == "Crash on save\nThe editor crashes when saving long files."


def test_a_researchers_own_summaries(backlog, gold, saved, tmp_path):
    saved(FILES["annotated_summary/2/1.txt"].encode("utf-16"), "mine/2.txt")
    saved("", "mine/10/summary.txt")
    (mine,) = (row for row in backlog.evaluate_briefs(gold, summaries=[tmp_path / "mine"]) if row.kind == "given")
    assert (mine.by_gold["1"].rouge2.f, mine.seconds) == (0.5, None)
    saved("A second one.", "mine/10/other.txt")
    with pytest.raises(IssuefoldError, match="mend 10"):
        backlog.evaluate_briefs(gold, summaries=[tmp_path / "mine"])


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("datasets/3/1.txt", "Lonely", r"annotated_summary.3 holds no text file"),
        ("annotated_summary/3/1.txt", "Lonely", r"datasets.3 holds no text file"),
        ("annotated_summary/2/1.txt", "\n", "no word that ROUGE can count"),
        ("annotated_summary/2/1.txt", b"caf\xe9 au lait", "not UTF-8"),
        ("datasets/2/1.txt", "", "holds no issues"),
    ],
)
def test_a_faulty_folder_is_explained(backlog, gold, saved, name, content, advice):
    saved(content, f"gold/{name}")
    with pytest.raises(IssuefoldError, match=advice):
        backlog.evaluate_briefs(gold)


def test_the_command(cli, gold, tmp_path):
    rows = cli("--json", "evaluate", "briefs", gold, "--method", "kcms", "--ratio", "0.2", "--ratio", "0.6").rows
    assert [(row["method"], row["ratio"]) for row in rows[::4]] == [("kcms", 0.2), ("kcms", 0.6), ("gold", None)]
    assert rows[0]["rouge_l"].keys() >= {"precision", "recall", "f", "f_interval"}
    printed = cli("evaluate", "briefs", gold, "--words", "10").stdout
    assert all(word in printed for word in ("2 groups", "fold", "lexrank", "ROUGE-L", "gold vs gold"))
    assert not (tmp_path / ".issuefold").exists()
    assert "datasets/G" in cli("evaluate", "briefs", tmp_path, status=1).stderr
    assert "mdns" in cli("evaluate", "briefs", gold, "--method", "guess", status=2).stderr
    assert "just one --method" in cli("evaluate", "briefs", gold, "--method", "mdns", "--model", "x", status=1).stderr
