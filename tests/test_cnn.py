"""The paper's models, trained on small invented trackers in which one modality tells the class."""

import io
import subprocess
import sys
from datetime import UTC, datetime
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from issuefold.classify.cnn import METHODS, Cnn, fit, paper_selection, training
from issuefold.errors import IssuefoldError
from issuefold.issue import Issue, Ref
from issuefold.text.report import Report
from issuefold.text.screenshot import Screenshot

VERBS = {"bug": "crashes", "feature": "wanted", "question": "unclear"}
THINGS = ["export", "print", "search", "undo", "spelling", "outline"]
COLOURS = {"bug": "red", "feature": "navy"}


def report(title="", body="", picture=None):
    shots = (Screenshot(picture.name, str(picture)),) if picture else ()
    return Report(Issue(Ref("", "", "1"), title=title, body=body), screenshots=shots)


def guesses(model, *reports):
    return [model.classes[best] for best in model.probabilities(reports).argmax(axis=1)]


def fit_titles(**options):
    pairs = [(report(f"The {thing} {verb}"), kind) for kind, verb in VERBS.items() for thing in THINGS]
    return fit(*zip(*pairs, strict=True), method="cnn-text", **options)


@pytest.fixture(scope="module")
def torch(needs):
    if not find_spec("torch"):
        needs("the neural extra is not installed")
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "_MOST_EPOCHS", 15)
        yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    for kind, colour in COLOURS.items():
        Image.new("RGB", (60, 40), colour).save(folder / f"{kind}.png")
    (folder / "corrupt.png").write_bytes(b"\x89PNG and no more")
    return {name: folder / f"{name}.png" for name in (*COLOURS, "corrupt", "gone")}


@pytest.fixture(scope="module")
def text_model(torch):
    return fit_titles()


@pytest.fixture(scope="module")
def fused_model(torch, pictures):
    """Each issue shows its class in one place only."""
    pairs = []
    for kind in COLOURS:
        for thing in THINGS[:4]:
            pairs += [
                (report(f"The {thing} {VERBS[kind]}"), kind),
                (report(f"The {thing}", picture=pictures[kind]), kind),
                (report(f"The {thing}", f"```\n{kind}_hook();\n```"), kind),
            ]
    return fit(*zip(*pairs, strict=True), method="cnn-multimodal", code=True)


def test_titles_tell_any_number_of_classes(text_model):
    reports = [report(f"The toolbar {verb}") for verb in VERBS.values()]
    assert guesses(text_model, *reports) == text_model.classes == list(VERBS)
    assert [text_model.evidence(each)[0] for each in reports] == list(VERBS.values())
    assert text_model.probabilities([]).shape == (0, 3)


def test_batch_mates_change_nothing(text_model):
    short, long = report("crashes"), report("The export and the search " * 200)
    assert text_model.probabilities([short, long])[0] == pytest.approx(text_model.probabilities([short])[0], abs=1e-5)


def test_a_report_with_no_input_gets_no_confident_guess(text_model):
    assert text_model.probabilities([report()])[0] == pytest.approx([1 / 3] * 3, abs=0.02)
    assert text_model.evidence(report()) == []


def test_the_seed_decides_the_model(text_model):
    weights = [model.arrays()["layers.title.1.weight"] for model in (text_model, fit_titles(), fit_titles(seed=1))]
    assert np.array_equal(weights[0], weights[1])
    assert not np.array_equal(weights[0], weights[2])


def test_training_stops_when_held_out_issues_gain_nothing(torch, monkeypatch):
    monkeypatch.setattr(training, "_PATIENT_STEPS", 0)
    calls = []
    fit(
        [report("The export")] * 12, ["bug", "feature"] * 6, method="cnn-text", advance=lambda *call: calls.append(call)
    )
    assert len(calls) < 10
    assert calls[-1] == ("Training", 15, 15)


def test_pictures_alone_tell_the_class(torch, pictures, monkeypatch):
    monkeypatch.setattr(training, "_PICTURE_BYTES_IN_MEMORY", 1)
    kinds = [*COLOURS] * 3
    model = fit([report(picture=pictures[kind]) for kind in kinds], kinds, method="cnn-image")
    assert guesses(model, *(report("crashes", picture=pictures[kind]) for kind in COLOURS)) == list(COLOURS)


@pytest.mark.parametrize("kind", COLOURS)
def test_any_one_channel_decides_and_is_named(fused_model, pictures, kind):
    reports = {
        VERBS[kind]: report(f"The export {VERBS[kind]}"),
        f"(the picture {kind}.png)": report("The export", picture=pictures[kind]),
        "(code)": report("The export", f"```\n{kind}_hook();\n```"),
    }
    assert guesses(fused_model, *reports.values()) == [kind] * 3
    assert [fused_model.evidence(each)[0] for each in reports.values()] == list(reports)


def test_an_unreadable_picture_counts_as_none(fused_model, pictures):
    reports = [report("The export crashes", picture=pictures.get(name)) for name in (None, "corrupt", "gone")]
    chances = fused_model.probabilities(reports)
    assert chances == pytest.approx(chances[[0, 0, 0]], abs=1e-6)
    assert fused_model.evidence(reports[1]) == fused_model.evidence(reports[0])


def test_a_model_comes_back_from_a_file_without_a_pickle(fused_model, pictures):
    np.savez(file := io.BytesIO(), version=1, **fused_model.arrays())
    loaded = Cnn.from_arrays(np.load(io.BytesIO(file.getvalue()), allow_pickle=False))
    reports = [report("The export crashes", "```\nbug_hook();\n```", pictures["feature"]), report("wanted")]
    assert loaded.classes == fused_model.classes
    assert np.array_equal(loaded.probabilities(reports), fused_model.probabilities(reports))


def test_damaged_arrays_are_refused(text_model):
    arrays = text_model.arrays()
    damaged = [{name: array for name, array in arrays.items() if name != lost} for lost in arrays]
    damaged += [arrays | {name: array[:-1]} for name, array in arrays.items() if array.ndim]
    damaged += [arrays | {"method": np.array(method)} for method in ("cnn-video", "cnn-image", 3)]
    damaged += [arrays | {"layers.classes.bias": np.full(3, np.nan)}]
    for each in damaged:
        with pytest.raises(IssuefoldError, match="damaged"):
            Cnn.from_arrays(each)


@pytest.mark.parametrize(
    ("classes", "options", "reason"),
    [
        ([], {}, "there are none"),
        (["bug"] * 6, {}, "all of these are bug"),
        (["bug"] * 6 + ["feature"], {}, "feature has 1"),
        (["bug", "feature"] * 3, {"method": "cnn-multimodal"}, "a picture that can be read"),
        (["bug", "feature"] * 3, {"code": True}, "leave out --code"),
        (["bug", "feature"] * 3, {"method": "cnn"}, "no method cnn"),
    ],
)
def test_what_cannot_be_learned_is_explained(torch, classes, options, reason):
    with pytest.raises(IssuefoldError, match=reason):
        fit([report("The export")] * len(classes), classes, **{"method": "cnn-text"} | options)


@pytest.mark.parametrize("method", METHODS)
def test_a_missing_extra_gives_the_command(monkeypatch, method):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(IssuefoldError, match=r'pip install "\.\[neural\]"'):
        fit([], [], method=method)


def test_importing_loads_no_torch():
    program = "import sys, issuefold.classify.cnn; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@given(st.lists(st.tuples(st.sampled_from(list(VERBS)), st.booleans(), st.integers(2000, 2030)), max_size=30))
def test_the_papers_selection_keeps_all_features_and_the_newest_bugs(records):
    labelled = [
        (Issue(Ref("", "", str(key)), created=datetime(year, 1, 1, tzinfo=UTC), images=("a.png",) * has_image), kind)
        for key, (kind, has_image, year) in enumerate(records)
    ]
    bugs, features = ({issue for issue, kind in labelled if issue.images and kind == name} for name in COLOURS)
    if not (bugs and features):
        with pytest.raises(IssuefoldError, match="bugs and features with an image"):
            paper_selection(labelled)
        return
    kept = {issue for issue, _ in paper_selection(labelled)}
    assert kept - bugs == features
    assert len(kept & bugs) == min(len(bugs), len(features))
    assert all(old.created <= new.created for old in bugs - kept for new in kept & bugs)
