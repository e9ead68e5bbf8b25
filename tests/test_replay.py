"""`evaluate duplicates`, `similar --as-filed` and refitting: history as it was at each moment."""

import random
from xml.etree import ElementTree

import pytest
from invented import day, tracker

from issuefold.backlog import Backlog, IssuefoldError, replay
from issuefold.backlog.marked import Marked

ASKED = 40


def with_a_future(records, rng):
    """Everything that would give the answer away, but only after the asked issue was filed."""
    asked, later = records[ASKED - 1], day(ASKED + 0.5)
    for record in records:
        talk = {"role": "maintainer", "author": "lee", "created": later}
        record = record | {"comments": [talk | {"body": f"{asked['title']} {asked['body']}"}]}
        if "closed" not in record and rng.random() < 0.5:
            other = rng.choice([key for key in (ASKED, 1, 2, 3) if key != record["key"]])
            record["comments"].append(talk | {"body": f"Duplicate of #{other}"})
            record |= {"state": "closed", "closed": later, "resolution": "fixed", "fixed_in": ["9.0"]}
        yield record | {"labels": ["duplicate", "A-sync"]}


def as_filed(saved, records):
    with Backlog(None, encoder=None) as backlog:
        backlog.import_(saved(list(records)))
        shelf = backlog._shelf()
        finder = backlog._finder(shelf, Marked(shelf), "acme/writer")
        found, _ = next(replay.lessons(finder, [ASKED - 1], {}))
        return next(backlog.similar(str(ASKED), as_filed=True, top=20)).matches, found.features.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_later_comments_links_labels_and_closings_change_nothing(saved, seed):
    records = tracker(60, seed, repeats=0.3)
    assert as_filed(saved, with_a_future(records, random.Random(seed))) == as_filed(saved, records)


def test_an_earlier_comment_does_count(saved):
    records = tracker(60)
    before, _ = as_filed(saved, records)
    records[4]["comments"] = [{"created": day(10), "body": records[ASKED - 1]["body"]}]
    after, _ = as_filed(saved, records)
    chance = [next((match.probability for match in matches if match.key == "5"), 0) for matches in (before, after)]
    assert chance[1] > chance[0]


def test_a_replay_stands_beside_bm25(cli, saved, tmp_path):
    records = tracker(150, repeats=0.2)
    ours, plain = cli("evaluate", "duplicates", saved(records), "--plot", "plot.svg", "--json").rows
    assert (ours["method"], plain["method"]) == ("issuefold", "bm25")
    assert ours["queries"] == plain["queries"] == sum("duplicate_of" in record for record in records)
    assert 0.7 < ours["recall_at_1"] <= ours["mrr"] <= 1
    assert ours["wanted"]["precision"] >= 0.5
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")


def test_without_marks_there_is_nothing_to_replay_or_refit(backlog, imported):
    imported(tracker(30))
    with pytest.raises(IssuefoldError, match="nothing to replay"):
        backlog.evaluate_duplicates()
    with pytest.raises(IssuefoldError, match="Too few duplicates"):
        backlog.train(method="ranker")


@pytest.mark.parametrize("is_lasting", [True, False])
def test_a_refit_is_kept_only_if_it_wins_on_the_newest(backlog, imported, is_lasting):
    """This project's duplicates are its reporters' own earlier issues, whatever they say; or were, for a time."""
    records = tracker(400, repeats=0.4)
    for record in records[: None if is_lasting else 280]:
        if "duplicate_of" in record:
            original = records[record["key"] - 2 - record["key"] % 9]
            record |= {"duplicate_of": original["key"], "author": original["author"]}
    imported(records)
    before = next(backlog.similar("399", as_filed=True))
    (scores,) = backlog.train(method="ranker").rankers
    assert scores.kept == (scores.mrr_after > scores.mrr_before) == is_lasting
    assert (next(backlog.similar("399", as_filed=True)) != before) == is_lasting
