import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import numpy as np
import pytest

from issuefold.backlog import Backlog, IssuefoldError, Progress
from issuefold.duplicates.groups import Grouping
from issuefold.issue import Issue, Ref

UNMARKED = {"364": "235", "371": "271", "379": "241", "383": "256", "392": "295"}


@pytest.fixture(params=["encoder", "none"])
def writer(request, demo):
    name = request.getfixturevalue("encoder").name if request.param == "encoder" else None
    with Backlog(None, encoder=name) as backlog:
        backlog.import_(demo)
        yield backlog


def test_unmarked_duplicates_are_in_the_top_two(writer):
    for found in writer.similar(*UNMARKED, as_filed=True, top=2):
        assert UNMARKED[found.key] in [match.key for match in found.matches]


def test_suggested_groups_hold_no_near_miss(writer):
    groups = writer.triage().groups
    suggested = [set(group.keys) for group in groups if group.status == "suggested"]
    real = [{"235", "364", "388"}, *map(set, UNMARKED.items())]
    assert len(suggested) >= 2
    assert all(any(group <= whole for whole in real) for group in suggested)
    assert not {match.key for group in groups for match in group.suggested} & {"289", "319", "367"}


def test_a_key_brings_its_suggested_group(writer):
    group = next(group for group in writer.triage().groups if group.status == "suggested")
    assert writer.brief(group.keys[-1]) == group.brief


def test_words_find_an_issue_with_evidence(writer):
    best = writer.similar_to_text("mail merge loses leading zeros", top=3).matches[0]
    assert best.key in {"235", "364", "388"}
    assert "zeros" in best.evidence[-1]


def test_as_filed_sees_nothing_later(backlog, imported):
    closed = {"state": "closed", "closed": "2026-06-01"}
    imported([{"key": key, "title": "Ruler drifts", "created": f"2026-0{key}-01", **closed} for key in (1, 2, 3)])
    assert [(match.key, match.state) for match in next(backlog.similar("2", as_filed=True)).matches] == [("1", "open")]
    assert len(next(backlog.similar("2")).matches) == 2


def test_issues_without_words_match_weakly(backlog, imported):
    imported([{"key": key} for key in range(3)])
    assert [match.tier for match in next(backlog.similar("2")).matches] == ["weak", "weak"]


def test_a_denied_pair_is_not_suggested(backlog, imported):
    same = {"title": "Ruler drifts left after zooming", "body": "Zoom to 200% and the ruler drifts off the margin."}
    imported([{"key": 1, **same}, {"key": 2, **same}])
    assert [group.status for group in backlog.triage().groups] == ["suggested"]
    imported([{"key": 2, "comments": [{"role": "maintainer", "body": "This is not a duplicate of #1."}]}])
    assert backlog.triage().groups == []


def test_guesses_do_not_chain_far():
    refs = [Ref("", "", str(key)) for key in range(6)]
    grouping = Grouping()
    assert [grouping.suggest(newer, older) for older, newer in pairwise(refs[:4])] == [
        True,
        True,
        False,
    ]


def test_vectors_are_the_same_whatever_their_batch_mates(encoder):
    together = encoder.encode(["The app crashes on start", "A much longer text " * 40, "It dies when launched"])
    assert np.array_equal(together[0], encoder.encode(["The app crashes on start"])[0])
    assert together[0] @ together[2] > together[0] @ together[1]


def test_only_a_new_issue_is_encoded(encoder, demo, saved):
    class Counting(Progress):
        def advance(self, task, done, total):
            encoded.extend([total] if task == "Encoding" and not done else [])

    encoded = []
    with Backlog(None, progress=Counting()) as backlog:
        for source in (demo, demo, saved([{"key": 999, "project": "acme/writer", "site": "git.example.org"}])):
            backlog.import_(source)
            backlog.triage()
    assert encoded == [60, 1]


def test_another_encoder_is_taken_by_name(demo, needs):
    with Backlog(None, encoder="Xenova/all-MiniLM-L6-v2") as backlog:
        backlog.import_(demo)
        try:
            assert next(backlog.similar("371")).matches[0].key == "271"
        except IssuefoldError as error:
            needs(str(error))
        assert next(backlog.classify("223")).label == "feature"


def test_a_failed_download_names_the_way_out(cli, demo, tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(404)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever).start()
        try:
            place = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path / "hub")}
            done = cli("triage", demo, status=1, ISSUEFOLD_ENCODER="acme/encoder", **place)
        finally:
            hub.shutdown()
    assert "--encoder none" in done.stderr


def test_a_draft_on_standard_input_is_asked_like_a_key(cli, demo):
    cli("import", demo)
    draft = "Leading zeros vanish in mail merge\n\nPostal codes such as 01234 are printed as 1234.\n"
    assert cli("similar", "-", "--json", stdin=draft).rows[0]["matches"][0]["key"] == "235"


def test_an_error_message_finds_the_issue_that_shows_it(writer):
    best = writer.similar_to_text("RangeError: page index 12 out of bounds").matches[0]
    assert (best.key, best.evidence[0][:10]) == ("355", "same error")


def test_a_file_with_a_stored_issues_key_does_not_take_its_marks(backlog, imported):
    imported([{"key": 1, "title": "Ruler drifts"}, {"key": 2, "title": "Ruler moves", "duplicate_of": 1}])
    found = next(backlog.similar(Issue(Ref("", "", "2"), title="Printing is slow")))
    assert [match.evidence for match in found.matches] == [["no words in common"]] * 2
