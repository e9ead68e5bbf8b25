import json
import subprocess
import sys

import pytest


def test_the_demo_prints_groups_and_writes_a_report(cli, tmp_path):
    done = cli("demo")
    assert "4 reports" in done.stdout
    assert "demo-report.html" in done.stderr
    assert (tmp_path / ".issuefold" / "demo-report.html").exists()
    assert (tmp_path / ".issuefold" / ".gitignore").read_text() == "*\n"


def test_the_json_contract(cli, demo):
    assert (
        cli("import", demo, "--json").rows[0].items()
        >= {"added": 60, "updated": 0, "unchanged": 0, "skipped": 0}.items()
    )
    groups = cli("triage", "--json").rows
    assert groups[0].keys() >= {"id", "canonical", "keys", "status", "brief", "ref"}
    assert (groups[0]["canonical"], groups[0]["keys"]) == ("212", ["212", "301", "340", "355"])
    assert sum(group["status"] == "marked" for group in groups) == 7
    (brief,) = cli("brief", "https://git.example.org/acme/writer/issues/340", "--json").rows
    assert brief == groups[0]["brief"]
    assert brief["sections"][0]["quotes"][0].keys() >= {"text", "key", "url", "author", "created"}
    (similar,) = cli("similar", "acme/writer#364", "--top", "2", "--json").rows
    assert len(similar["matches"]) == 2
    assert similar["matches"][0].keys() >= {"key", "title", "url", "state", "probability", "tier", "evidence"}
    assert cli("classify", "#223", "--json").rows[0].keys() >= {"key", "label", "probability", "confident", "evidence"}
    assert cli("inbox", "--json").rows[0].keys() >= {"key", "label", "match", "missing", "action", "reason"}


def test_the_inbox_goes_on_from_the_last_look(cli, demo):
    cli("import", demo)
    first = cli("inbox", "--top", "10", "--json").rows
    rest = cli("inbox", "--json").rows
    assert first + rest == cli("inbox", "--since", "all", "--json").rows
    assert "Nothing new" in cli("inbox").stderr
    assert cli("inbox", "--since", first[2]["created"], "--json").rows == first[:3]


def test_files_need_no_store(cli, saved, tmp_path):
    report = saved("Crash on save\nThe editor crashes when I save a long file.", "a.txt")
    assert "Crash on save" in cli("brief", report).stdout
    assert cli("classify", report, "--json").rows[0]["label"] == "bug"
    assert not (tmp_path / ".issuefold").exists()


def test_a_draft_is_matched_but_not_stored(cli, saved, demo):
    cli("import", demo)
    draft = saved("Zeros vanish in mail merge\nPostcodes lose their leading zeros.", "draft.md")
    assert cli("similar", draft, "--json").rows[0]["matches"][0]["key"] in {"235", "364", "388"}
    assert len(cli("export").rows) == 60


def test_the_store_can_be_named_anywhere(cli, saved):
    cli("--db", "a.db", "import", saved([{"key": 1}]))
    assert cli("export", "--db", "a.db").rows == cli("export", ISSUEFOLD_DB="a.db").rows != []


def test_triage_of_one_source_leaves_out_the_others(cli, demo, saved):
    cli("import", demo)
    groups = cli("triage", saved([{"key": 1}, {"key": 2, "duplicate_of": 1}]), "--json").rows
    assert [group["keys"] for group in groups] == [["1", "2"]]


def test_a_bad_record_is_named_and_the_exit_status_is_1(cli, saved):
    done = cli("import", saved('{"key": 1}\n{"title": "x"}\n'), "--json", status=1)
    assert "line 2" in done.stderr
    assert done.rows[0]["added"] == 1


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (["brief", "12"], 1, "issuefold import"),
        (["brief", "absent.txt"], 1, "no file"),
        (["similar"], 2, "--text"),
        (["brief", "1", "--method", "guess"], 2, "mdns"),
        (["inbox", "--since", "whenever"], 2, "2026-03-01"),
        (["triage", "a.csv", "--html", "a.csv"], 2, "overwrite"),
    ],
)
def test_errors_say_what_to_type(cli, arguments, status, advice):
    assert advice in cli(*arguments, status=status).stderr


def test_issue_text_cannot_steer_the_terminal(cli, saved):
    title = "[red]Bell\x07 \x1b]0;owned\x9b2J[/] \ud83d"
    file = saved([{"key": 1, "title": title, "url": "https://example.org/\x1b[2J"}])
    for command in ("brief", "classify"):
        printed = cli(command, file).stdout
        assert "[red]Bell" in printed
        assert not set("\x07\x1b\x9b") & set(printed)


def test_a_closed_pipe_ends_quietly(cli, saved, tmp_path):
    cli("import", saved([{"key": key, "body": "words " * 200} for key in range(500)]))
    command = [sys.executable, "-m", "issuefold", "export", "--db", tmp_path / ".issuefold" / "issues.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["key"] == "0"
        process.stdout.close()
        assert process.stderr.read() == b""
