"""`train` and `evaluate labels`, on a project's own labels."""

import io
import json
import zipfile
from importlib.util import find_spec
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import day, tracker

from issuefold.backlog import Backlog, IssuefoldError
from issuefold.classify.learning import threshold
from issuefold.classify.vocabulary import encoded

NEW = {
    "key": 900,
    "project": "acme/writer",
    "created": day(900),
    "title": "toner crashes after printing",
    "body": "It fails with an error and the window freezes. I use the duplex and the tray in version 4.2.",
}


@pytest.mark.parametrize("encoder", ["default", None])
def test_a_project_learns_its_own_kinds_and_areas(saved, encoder):
    with Backlog(None, encoder=encoder) as backlog:
        backlog.import_(saved([*tracker(200), NEW]))
        scores = {(one.family, one.method): one for one in backlog.train(method="labels").labels}
        assert set(scores) == {(family, method) for family in ("C-*", "A-*") for method in ("trained", "baseline")}
        areas = scores["A-*", "trained"]
        assert (areas.split, areas.trained_on, areas.issues) == ("time", 160, 40)
        assert areas.f1 > 0.95
        label = next(backlog.classify("900"))
        assert (label.label, label.kind) == ("C-bug", "bug")
        assert [one.name for one in label.labels] == ["C-bug", "A-print"]
        assert [one.name for one in backlog.triage().inbox[0].labels] == ["C-bug", "A-print"]


def test_an_issue_may_get_two_areas(backlog, imported):
    imported([*tracker(200), NEW | {"body": "I use the duplex and the tray and the cell and the row and the border."}])
    backlog.train(labels=["A-*"])
    assert {one.name for one in next(backlog.classify("900")).labels} >= {"A-print", "A-table"}


def test_a_family_that_few_issues_bear_is_suggested_only_where_it_fits(backlog, imported):
    records = tracker(300)
    for record in records[::4]:
        system = "haiku" if record["key"] % 40 == 1 else "windows"
        record["body"] += f" This is only on {system}."
        record["labels"].append(f"O-{system}")
    imported([*records, NEW, NEW | {"key": 901, "body": NEW["body"] + " This is only on windows."}])
    backlog.train(labels=["O-*"])
    assert [[one.name for one in label.labels if one.family == "O-*"] for label in backlog.classify("900", "901")] == [
        [],
        ["O-windows"],
    ]


def test_a_family_that_fails_on_the_newest_issues_is_not_suggested(backlog, imported):
    records = tracker(200)
    for record in records[160:]:
        record["labels"][0] = "C-bug" if record["key"] % 2 else "C-feature"
    imported([*records, NEW])
    assert backlog.train(labels=["kind"]).labels[0].labelled_right < 0.7
    assert not next(backlog.classify("900")).labels


def test_a_label_that_the_project_lacks_is_not_suggested(backlog, imported, saved):
    imported([NEW, {"key": 1, "project": "acme/writer", "title": "Jam", "labels": ["A-print"]}])
    with Backlog(None, encoder=None) as elsewhere:
        elsewhere.import_(saved(tracker(100), "other.jsonl"))
        elsewhere.train(method="labels", into=backlog)
    assert [one.name for one in next(backlog.classify("900")).labels] == ["A-print"]


def test_without_dates_the_split_is_a_seeded_draw(backlog, imported):
    imported([record | {"created": None} for record in tracker(100)])
    first, second = (backlog.evaluate_labels(labels=["kind"], seed=3)[0] for _ in range(2))
    assert (first.split, first.issues) == ("stratified", 20)
    assert first == second


@pytest.mark.parametrize("records", [tracker(8), [record | {"labels": ["bug"]} for record in tracker(60)]])
def test_too_few_examples_or_one_class_get_a_message(backlog, imported, records):
    imported(records)
    with pytest.raises(IssuefoldError, match="Too few examples"):
        backlog.train()


@given(st.lists(st.tuples(st.floats(0, 1, width=32), st.booleans()), min_size=1, unique_by=lambda pair: pair[0]))
def test_a_threshold_keeps_the_precision_that_was_asked(pairs):
    chances, is_right = (np.array(column) for column in zip(*pairs, strict=True))
    limit = threshold(chances, is_right, 0.8)
    assert limit > 1 or limit == 0.5 or is_right[chances >= limit].mean() >= 0.8


def test_a_model_file_is_plain_arrays_with_a_version(cli, saved, tmp_path):
    source, new = saved(tracker(100)), saved([NEW], "new.jsonl")
    assert "baseline" in cli("train", source, "--out", "model").stdout
    assert cli("classify", new, "--model", "model", "--json").rows[0]["label"] == "C-bug"
    arrays = dict(np.load(tmp_path / "model", allow_pickle=False))
    assert json.loads(arrays["issuefold"].tobytes())["format"] == 1
    np.savez(tmp_path / "later.npz", **arrays | {"issuefold": np.frombuffer(b'{"format": 2}', np.uint8)})
    assert "newer issuefold" in cli("classify", new, "--model", "later.npz", status=1).stderr
    assert "overwritten" in cli("train", source, "--out", new, status=1).stderr


def test_a_pickle_is_no_model(backlog, imported, saved):
    imported([NEW])
    np.save(pickled := io.BytesIO(), np.array([{}], object))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("issuefold.npy", pickled.getvalue())
    with pytest.raises(IssuefoldError, match="not a model"):
        backlog.classify(model=saved(file.getvalue(), "model"))


def test_evaluate_labels_gives_a_confusion_matrix_and_a_plot(cli, saved, tmp_path):
    rows = cli("evaluate", "labels", saved(tracker(100)), "--plot", "plot.svg", "--json").rows
    kinds = next(row for row in rows if (row["family"], row["method"]) == ("C-*", "trained"))
    assert np.trace(kinds["confusion"]) == sum(band["count"] for band in kinds["reliability"]) == 20
    assert "shipped" in [row["method"] for row in rows]
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")


def test_a_papers_model_is_trained_and_used_like_any_other(backlog, imported, needs, tmp_path):
    if not find_spec("torch"):
        needs("the neural extra is not installed")
    imported([*tracker(80), NEW])
    done = backlog.train(method="cnn-text", labels=["kind"], out=tmp_path / "cnn")
    assert [one.method for one in done.labels] == ["cnn-text", "baseline"]
    assert next(backlog.classify("900", model=tmp_path / "cnn")).label == "C-bug"


def test_files_that_name_no_project_teach_the_stores_only_one(backlog, imported, saved):
    imported([NEW])
    with Backlog(None, encoder=None) as elsewhere:
        elsewhere.import_(saved([record | {"project": ""} for record in tracker(60)], "other.jsonl"))
        elsewhere.train(labels=["kind"], into=backlog)
    assert next(backlog.classify("900")).label == "C-bug"


def test_a_project_keeps_its_names_for_the_kinds_beside_a_larger_one(backlog, imported):
    small = {"project": "acme/reader"}
    imported([*tracker(60), NEW | small, small | {"key": 899, "title": "Jam", "labels": ["type: bug"]}])
    backlog.train(labels=["C-*"])
    label = next(backlog.classify("900"))
    assert (label.label, [one.name for one in label.labels]) == ("bug", ["type: bug"])


def test_a_model_file_holds_no_word_of_a_confidential_issue(backlog, imported, tmp_path):
    imported([*tracker(60), *(NEW | {"key": key, "labels": ["C-bug"], "private": True} for key in (901, 902))])
    backlog.train(labels=["kind"], out=tmp_path / "model")
    with np.load(tmp_path / "model") as arrays:
        assert np.isin(encoded(["term toner", "term version"]), arrays["0.hashes"]).tolist() == [True, False]


def test_a_seed_that_is_too_large_gets_a_message(backlog, imported):
    imported(tracker(60))
    with pytest.raises(IssuefoldError, match="seed"):
        backlog.train(seed=2**32)
