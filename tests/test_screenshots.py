"""Screenshots as evidence, with the real OCR models."""

import pytest
from invented import tracker
from test_github_sync import Notes
from test_ocr import drawn, encoded

from issuefold.backlog import Backlog, screenshots

ERROR = "SpoolError: cannot open the printer queue"
SHOT = encoded(drawn({(10, 40): ERROR}))
ORIGINAL = {"key": 500, "project": "acme/writer", "title": "Printing stops", "body": f"```\n{ERROR}\n```"}
WORDLESS = {"key": 501, "project": "acme/writer", "title": "See the picture", "images": ["shot.png"]}


@pytest.mark.parametrize("encoder", ["default", None])
def test_a_screenshot_alone_labels_an_issue_and_finds_its_duplicate(saved, encoder):
    saved(SHOT, "shot.png")
    with Backlog(None, encoder=encoder) as backlog:
        backlog.import_(saved([*tracker(40), ORIGINAL, WORDLESS, WORDLESS | {"key": 502, "images": []}]))
        seeing, blind = backlog.classify("501", "502")
        assert (seeing.label, seeing.confident, seeing.too_empty) == ("bug", True, False)
        assert seeing.evidence[0] == f"screenshot shot.png: {ERROR}"
        assert (blind.confident, blind.too_empty) == (False, True)
        seeing, blind = ({match.key: match for match in one.matches} for one in backlog.similar("501", "502", top=50))
        assert next(iter(seeing)) == "500"
        assert seeing["500"].evidence[0] == f"same error: {ERROR} (screenshot)"
        assert seeing["500"].tier != blind["500"].tier == "weak"


def test_a_file_brings_its_screenshot_to_similar(cli, saved):
    saved(SHOT, "new/shot.png")
    cli("import", saved([*tracker(20), ORIGINAL]))
    (found,) = cli("similar", saved([WORDLESS], "new/issue.jsonl"), "--json").rows
    assert found["matches"][0]["key"] == "500"


def test_what_is_no_picture_is_named_once_and_its_issue_classified(saved):
    saved(b"\0\0\0\x18ftypmp42" + bytes(50), "clip.png")
    saved(SHOT[:200], "cut.png")
    with Backlog(None, encoder=None, progress=(notes := Notes())) as backlog:
        backlog.import_(saved([{"key": 1, "title": "Printing crashes", "images": ["clip.png", "cut.png"]}]))
        assert [label.label for _ in range(2) for label in backlog.classify()] == ["bug", "bug"]
    assert notes.said == [
        "Passed over clip.png of #1: it is a video.",
        "Passed over cut.png of #1: it is corrupt or cut short.",
    ]


def test_open_issues_are_read_first_and_a_picture_only_once(saved, monkeypatch):
    from issuefold.text import ocr

    read, real = [], ocr.read_picture
    monkeypatch.setattr(ocr, "read_picture", lambda data: read.append(data) or real(data))
    monkeypatch.setattr(screenshots, "FOR_A_RUN", 1)
    pictures = {"old.png": encoded(drawn({(10, 40): "An old dialog"})), "shot.png": SHOT, "copy.png": SHOT}
    for name, data in pictures.items():
        saved(data, name)
    records = [
        {"key": name, "images": [name], "state": "open" if name == "shot.png" else "closed"} for name in pictures
    ]
    with Backlog(None, encoder=None, progress=(notes := Notes())) as backlog:
        backlog.import_(saved(records))
        backlog.triage()
        assert (read, notes.said) == ([SHOT], ["2 screenshots left unread; `issuefold ocr` reads them all."])
        assert (backlog.read_screenshots(), backlog.read_screenshots()) == (2, 0)
    assert read == [SHOT, pictures["old.png"]]
