"""A small repository on the local GitHub, synced into the store."""

import pytest
from writable_github import writable

PROBLEM = "The last page is missing from the exported PDF when it holds only a table."
WORKAROUND = "As a workaround, you can add an empty paragraph after the table."


@pytest.fixture
def github(monkeypatch, needs):
    with writable(monkeypatch, needs) as server:
        server.add_issue("Export to PDF drops the last page", PROBLEM, labels=["bug"])
        second = server.add_issue("Invoice is one page short", "My exported invoice lacks its final page.", author="mo")
        server.add_comment(second, WORKAROUND)
        server.add_issue("Thesis chapter is cut off", "The exported chapter stops before its last table.", author="pat")
        server.add_issue("Add a dark theme", "Please add a dark theme for the editor.", labels=["question"])
        yield server


@pytest.fixture
def synced(github, backlog):
    backlog.import_("acme/writer", images=False)
    return backlog


@pytest.fixture
def decided(synced):
    synced.decide("duplicate", "2", of="1", by="ada")
    synced.decide("label", "4", labels=["Enhancement"], by="ada")
    return synced


def told(changes):
    return [(change.key, change.action, change.status) for change in changes]


def picture_of(github):
    """All that a reader of the repository sees, but for its history."""
    return [
        (issue["state"], github.labels(issue), [comment["body"] for comment in issue["comments"]])
        for issue in github.repositories["acme/writer"]["issues"]
    ]
