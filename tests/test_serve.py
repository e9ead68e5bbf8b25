"""`serve` and `decide` as commands, and the page's server without a browser."""

import json
import socket
import subprocess
import sys
import time

import httpx2
import pytest
from browsing import put_demo, serving  # noqa: F401
from typer.testing import CliRunner

from issuefold.backlog import Backlog, IssuefoldError
from issuefold.backlog.review import stock
from issuefold.backlog.review.desk import Desk
from issuefold.cli.main import app

VERDICT = {"verdict": "duplicate", "key": "371", "of": "271"}


@pytest.fixture(scope="module")
def client(put_demo, tmp_path_factory):  # noqa: F811
    store = put_demo(tmp_path_factory.mktemp("served") / "issues.db")
    with Backlog(store, encoder=None) as backlog:
        with serving(store) as url, httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client
        assert backlog.decisions() == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "[::1"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_a_request_from_elsewhere_is_refused(client, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/decide", json=VERDICT, headers=headers).status_code == 403


def test_a_link_from_elsewhere_opens_the_page_but_a_form_writes_nothing(client):
    followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/", headers=followed | {"Host": "localhost:9"}).status_code == 200
    assert client.post("/decide", json=VERDICT, headers=followed).status_code == 403
    plain = {"Content-Type": "text/plain"}
    assert client.post("/decide", content=json.dumps(VERDICT), headers=plain).status_code == 403
    assert client.get("/decide", params=VERDICT).status_code == 405


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/issue?key=9999", 404),
        ("/group", 404),
        ("/nowhere", 404),
        ("/groups?at=-1", 400),
        ("/groups?at=9999", 200),
        ("/picture?key=355&at=7", 404),
        ("/issue?key=212&part=comments[99]&start=900&end=3", 200),
        ("/issue?key=355&part=images[9]&end=999999", 200),
        ("/?key=%00&action=nothing", 200),
        ("/search?q=%ff%00http://[", 200),
    ],
)
def test_a_wrong_address_gets_a_page(client, path, status):
    answer = client.get(path)
    assert (answer.status_code, "<h1" in answer.text) == (status, True)


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("/decide", b"{", "makes no sense"),
        ("/decide", b"[" * 100_000, "makes no sense"),
        ("/decide", b'{"verdict": "duplicate", "key": "371"}', "needs the other issue"),
        ("/decide", b'{"verdict": "duplicate", "key": "212", "of": "340"}', "cycle"),
        ("/decide", b'{"verdict": "canonical", "key": "386"}', "no marked group"),
        ("/answer", b'{"key": "340"}', "asks nothing more"),
        ("/answer", b'{"key": "348", "answer": "duplicate"}', "No issue is suggested"),
        ("/undo", b"{}", "no decision left"),
        ("/examine", b'{"words": " "}', "Paste a report"),
        ("/examine", b'{"pictures": [{"name": "a", "data": ""}]}', "it is empty"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_request_gets_a_sentence(client, path, body, words):
    answer = client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert answer.is_client_error
    assert words in answer.json()["error"]


def test_serve_prints_its_loopback_address_and_keeps_the_teams_file(backlog, put_demo, tmp_path):  # noqa: F811
    put_demo(tmp_path / "issues.db")
    backlog.decide("dismiss", "386", by="lee")
    call = ["serve", "--port=0", "--json", "--encoder=none", "--by=kim", "--db=issues.db", "--decisions=team.jsonl"]
    with subprocess.Popen([sys.executable, "-m", "issuefold", *call], cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
                while not client.get("/status").json()["ready"]:
                    time.sleep(0.1)
                assert client.post("/decide", json=VERDICT).is_success
        finally:
            server.kill()
    assert url.startswith("http://127.0.0.1:")
    shared = [json.loads(line) for line in (tmp_path / "team.jsonl").read_text().splitlines()]
    assert [(said["by"], said["verdict"]) for said in shared] == [("lee", "dismiss"), ("kim", "duplicate")]
    assert [said.id for said in backlog.decisions()] == [said["id"] for said in shared]


def test_an_import_that_changes_no_records_length_is_taken_in(imported, tmp_path, monkeypatch):
    monkeypatch.setattr(stock, "_LOOK_SECONDS", 0.05)
    imported([{"key": 1, "title": "Crash on save"}])
    with Desk(tmp_path / "issues.db", encoder=None, by="kim") as desk:
        assert desk.ready.wait(60)
        desk.ready.clear()
        imported([{"key": 1, "title": "Crash on load"}])
        assert desk.ready.wait(30)
        assert [item.title for item in desk.queue().near] == ["Crash on load"]


@pytest.fixture
def command(put_demo, tmp_path):  # noqa: F811
    put_demo(tmp_path / "issues.db")

    def run(line, status=0):
        done = CliRunner().invoke(app, [*line.split(), "--db", str(tmp_path / "issues.db"), "--encoder", "none"])
        if isinstance(done.exception, IssuefoldError):
            raise done.exception
        assert done.exit_code == status, done.output
        return [json.loads(row) for row in done.stdout.splitlines()] if "--json" in line else done.output

    return run


def test_a_port_in_use_is_explained(command):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(IssuefoldError, match="--port"):
        command(f"serve --port {taken.getsockname()[1]}")


def test_decide_makes_lists_and_undoes_the_same_decisions(command):
    (made,) = command("decide accept 371 --by kim --json")
    assert (made["verdict"], made["key"], made["other"]) == ("duplicate", "371", "git.example.org/acme/writer#271")
    assert "#392 is not a duplicate of #295" in command("decide reject 392 --by kim")
    assert "People disagree" in command("decide not-duplicate 371 --of #271 --by lee")
    (conflict,) = command("decide conflicts --json")
    assert [said["by"] for said in conflict["decisions"]] == ["kim", "lee"]
    assert "(undone)" in command("decide undo --by lee")
    assert [said["state"] for said in command("decide list 271 --json")] == ["saved", "undone"]
    with pytest.raises(IssuefoldError, match="suggests nothing"):
        command("decide accept 371")


def test_decide_shares_a_file_and_a_bad_line_fails_the_run_but_loses_nothing(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("decide label 388 --label bug --label mail --by kim --decisions team.jsonl")
    (tmp_path / "team.jsonl").write_text("oops\n" + (tmp_path / "team.jsonl").read_text().replace('"id":"', '"id":"x'))
    (shared,) = command("decide import team.jsonl --json", status=1)
    assert (shared["added"], len(shared["problems"])) == (2, 1)


@pytest.mark.parametrize(
    "call", ["duplicate 1", "label 1", "ask", "ask 1 --of 2", "import", "canonical 1 2", "maybe 1"]
)
def test_a_wrong_call_of_decide_exits_with_2(call):
    assert CliRunner().invoke(app, ["decide", *call.split()]).exit_code == 2
