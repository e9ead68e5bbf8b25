"""The default classifier and `train`, on real labels.  Usage: python -m benchmarks.labels DATA"""

import re
from dataclasses import replace

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

from benchmarks.multimodal import resampled_scores, with_interval
from benchmarks.tables import share, table
from issuefold.backlog import Backlog
from issuefold.backlog.training import Course, Tutor
from issuefold.classify import kinds, learning
from issuefold.classify.families import Family
from issuefold.classify.names import KINDS
from issuefold.classify.trained import Sample
from issuefold.evaluate.labels import baseline, baseline_text
from issuefold.text.encoder import Encoder
from training import kind_data
from training.kind_data import NLBSE_TEST, NLBSE_TRAIN, labelled
from training.kinds import Phrases
from training.stores import arguments, shelved

TYPE_LINE = re.compile(r"^.{0,6}(?:Issue )?Type\W{1,8}(?:<b>)?(?:Bug|Feature|Performance).*$", re.I | re.M)
JUNK = re.compile("spam|invalid|info-needed")
FAMILIES = {"rust": "A-*", "titanium": "components"}


def f1(examples, guesses):
    return f1_score([example.kind for example in examples], guesses, average="weighted")


def verdicts(examples, stores, with_encoder=True):
    intents = kind_data.intents(examples, stores) if with_encoder else [None] * len(examples)
    pairs = zip(examples, intents, strict=True)
    return [kinds.shipped().classify(example.report, intent) for example, intent in pairs]


def bug_or_feature(said):
    return [KINDS[verdict.odds[:2].argmax()] for verdict in said]


def trained(taught, tested, stores, shipped=None):
    """The guesses of `train`'s model, then those of the linear baseline."""
    names = tuple(sorted({example.kind for example in taught}))
    both = [*taught, *tested]
    vectors = kind_data.encodings(both, stores)
    rows = zip(both, vectors, Encoder().intent(vectors), strict=True)
    samples = [Sample.of(example.report, vector, intent, shipped) for example, vector, intent in rows]
    truth = np.array([[example.kind == name for name in names] for example in taught])
    family = Family("kind", "labels", names, (), is_exclusive=True)
    model = learning.learn(learning.Lessons(family, samples[: len(taught)], truth, is_dated=False), 0.9)
    texts = [baseline_text(example.report.issue) for example in both]
    plain = baseline(texts[: len(taught)], truth, texts[len(taught) :])
    return [np.array(names)[chances.argmax(axis=1)] for chances in (model.probabilities(samples[len(taught) :]), plain)]


def nlbse(data, stores):
    splits = [
        list(zip(labelled(data, name), kind_data.nlbse_rows(data, name), strict=True))
        for name in (NLBSE_TRAIN, NLBSE_TEST)
    ]
    scores, phrases = {}, Phrases(data)
    for repository in dict.fromkeys(row["repo"] for _, row in splits[0]):
        taught, tested = ([example for example, row in split if row["repo"] == repository] for split in splits)
        # As for a user's own project, the shipped model that it builds on has not seen this one.
        shipped = replace(kinds.shipped(), **phrases.vocabulary._asdict(), weights=phrases.weights(without=repository))
        scores[repository] = [f1(tested, guesses) for guesses in trained(taught, tested, stores, shipped)]
    scores["mean"] = np.mean(list(scores.values()), axis=0)
    table(("NLBSE'24", "`train`", "Linear baseline"), ((name, *map(share, row)) for name, row in scores.items()))


def vscode(data, stores):
    rows = []
    whole = labelled(data, "vscode")
    bare = [example.changed(body=TYPE_LINE.sub("", example.report.issue.body)) for example in whole]
    for name, examples in {"as filed": whole, 'without the "Type: Bug" line': bare}.items():
        taught, tested = train_test_split(examples, test_size=0.2, stratify=[e.kind for e in examples], random_state=0)
        guesses = [*trained(taught, tested, stores), bug_or_feature(verdicts(tested, stores))]
        errors = (sum(example.kind != guess for example, guess in zip(tested, one, strict=True)) for one in guesses)
        rows.append((name, *(f"{share(f1(tested, one))}, {count}" for one, count in zip(guesses, errors, strict=True))))
    table(("`vscode`, 80/20: F1, errors", "`train`", "Linear baseline", "Default, untrained"), rows)


def unseen(data, stores):
    rows, binary = [], []
    for source in (*kind_data.LEFT_OUT, NLBSE_TEST):
        examples = labelled(data, source)
        fused, plain = verdicts(examples, stores), verdicts(examples, stores, with_encoder=False)
        sure = [(v.probability, v.label == e.kind) for v, e in zip(fused, examples, strict=True) if v.confident]
        pairs = [f1(examples, bug_or_feature(said)) for said in (fused, plain)] if source != NLBSE_TEST else []
        binary += [pairs] if pairs else []
        said, right = np.mean(sure, axis=0)
        rest = (
            share(f1(examples, [v.label for v in fused])),
            f"{len(sure) / len(fused):.0%}",
            f"{said:.0%}, {right:.0%}",
        )
        rows.append((f"`{source}`", f"{len(examples):,}", *(map(share, pairs) if pairs else ("", "")), *rest))
    rows.insert(len(binary), ("mean", "", *map(share, np.mean(binary, axis=0)), "", "", ""))
    headings = "Bug or feature", "`--encoder none`", "Three kinds", "Confident", "Of those: said, right"
    table(("Project", "Issues", *headings), rows)


def gain(examples, before, after):
    is_bug = np.array([example.kind == "bug" for example in examples])
    old, new = (resampled_scores(is_bug, np.array(bug_or_feature(said)) == "bug")[:, 2] for said in (before, after))
    return f"{len(examples):,}", share(old[0]), share(new[0]), with_interval(new - old, "+")


def modalities(data, stores):
    whole = [e for source in ("vscode", NLBSE_TEST) for e in labelled(data, source) if e.kind != "question"]
    titles = [example.changed(body="") for example in whole]
    prose = [example.changed(body=example.report.description.text("prose", limit=5000)) for example in whole]
    by_title, by_prose, by_all = (verdicts(examples, stores) for examples in (titles, prose, whole))
    pairs = kind_data.pictured(data, stores)
    blind = verdicts([replace(pair, report=replace(pair.report, screenshots=())) for pair in pairs], stores)
    seeing = verdicts(pairs, stores)
    rows = [
        ("prose, to the title", *gain(whole, by_title, by_prose)),
        ("steps, code, logs and the form, to those", *gain(whole, by_prose, by_all)),
        ("screenshots, to all text", *gain(pairs, blind, seeing)),
    ]
    table(("Added", "Issues", "F1 before", "After", "Gain"), rows)


def empty_reports(data):
    with Backlog(None) as backlog:
        backlog.import_(data / "trackers" / "vscode-2026")
        is_junk = np.array([bool(JUNK.search(" ".join(issue.labels))) for issue in backlog.issues()])
        is_flagged = np.array([label.too_empty for label in backlog.classify()])
    flags = f"{is_flagged.sum()} of {len(is_junk)}", f"{is_junk[is_flagged].mean():.0%}", f"{is_junk.mean():.0%}"
    headings = "Flagged as near empty", "Of those, labelled spam, invalid or info-needed", "Of all", "Of such, flagged"
    table(headings, [(*flags, f"{is_flagged[is_junk].mean():.0%}")])


def foreign_reports(data):
    source = data / "trackers" / "vscode-multilingual" / "issues.csv.gz"
    said = []
    for columns in ({}, {"title": "gpt_src_lang", "body": "gpt_translation"}):
        with Backlog(None) as backlog:
            backlog.import_(source, columns=columns)
            said.append(list(backlog.classify()))
    agree = [own.label == translated.label for own, translated in zip(*said, strict=True) if own.confident]
    row = f"{len(said[0]):,}", len(agree), sum(agree)
    table(("Reports not in English", "Confident", "Of those, the same as for the translation"), [row])


def own_families(data, stores):
    rows = []
    for tracker, pattern in FAMILIES.items():
        _, (ours, plain) = Tutor(shelved(data, tracker, stores), Encoder(), Course([pattern])).train(keeps=False)
        reaches = f"{ours.reach:.1%}", f"{plain.reach:.1%}", f"{ours.reach / plain.reach:.2f}"
        kept = f"{ours.labelled:.1%}, {ours.labelled_right:.1%}"
        rows.append((f"{tracker}, `{pattern}`", f"{ours.issues:,}", *reaches, kept))
    table(("Family", "Issues", "`train`", "Linear baseline", "Ratio", "By its thresholds: labelled, right"), rows)


if __name__ == "__main__":
    options = arguments()
    for measure in (nlbse, vscode, unseen, modalities, own_families):
        measure(options.data, options.stores)
    empty_reports(options.data)
    foreign_reports(options.data)
