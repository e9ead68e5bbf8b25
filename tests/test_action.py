"""The GitHub Action: its own steps, run on payloads that GitHub's webhook schema accepts."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import jsonschema
import pytest
import yaml
from fake_github import TOKEN, rest_comment, rest_issue
from invented import BODY, TITLE, burst
from local_server import Reply
from msgspec.structs import replace
from writable_github import writable

from issuefold.backlog import Backlog, IssuefoldError, action
from issuefold.backlog.results import Suggestion

ROOT = Path(__file__).parents[1]
WEBHOOKS = ROOT / ".ci/tools/node_modules/@octokit/openapi-webhooks/generated/api.github.com.json"
ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
BOTH = {"label": True, "comment": True}


@cache
def components():
    return json.loads(WEBHOOKS.read_text("utf-8"))["components"]


def filled(schema, given):
    """What is `given`, with a stand-in for everything else that the schema requires."""
    if "$ref" in schema:
        return filled(components()["schemas"][schema["$ref"].rpartition("/")[2]], given)
    if parts := schema.get("allOf"):
        return filled(parts[0], given)
    kinds = schema.get("type", "null")
    if isinstance(given, list):
        return [filled(schema["items"], item) for item in given]
    if isinstance(given, dict) or (given is None and kinds == "object"):
        fields = dict.fromkeys(schema.get("required", ())) | (given or {})
        return {name: filled(schema.get("properties", {}).get(name, {}), value) for name, value in fields.items()}
    if given is not None or "null" in kinds:
        return given
    if options := schema.get("oneOf"):
        return filled(options[0], None)
    plain = {"string": "", "integer": 0, "boolean": False, "array": []}
    return schema["enum"][0] if "enum" in schema else plain[kinds if isinstance(kinds, str) else kinds[0]]


@pytest.fixture
def github(monkeypatch, needs):
    with writable(monkeypatch, needs) as server:
        server.login = "github-actions[bot]"
        server.add_issue(TITLE, BODY, labels=["bug"])
        for line in (ROOT / "examples/demo/issues.jsonl").read_text("utf-8").splitlines():
            if "PDF" not in line and (record := json.loads(line)):
                server.add_issue(record["title"], record["body"], author=record["author"], labels=record["labels"])
        yield server


@pytest.fixture
def payload(github, saved, needs):
    if not WEBHOOKS.exists():
        needs("GitHub's webhook schemas are not installed; .ci/run does that")

    def write(issue, happened="opened", comment=None, **fields):
        name = f"webhook-{'issue-comment' if comment else 'issues'}-{happened}"
        home = {"full_name": "acme/writer", "html_url": issue["repository"]["url"]}
        event = {"issue": rest_issue(issue) | {"locked": False, "assignee": None} | fields, "repository": home}
        event |= {"comment": rest_comment(comment, issue)} if comment else {}
        event = filled(components()["schemas"][name], event)
        jsonschema.Draft202012Validator({"$ref": f"#/components/schemas/{name}", "components": components()}).validate(
            event
        )
        return saved(json.dumps(event), "event.json")

    return write


@pytest.fixture
def answered(github, payload, tmp_path):
    """Runs the scheduled job once, and each issue's job on a copy of its store, as the cache gives one."""
    with Backlog(tmp_path / "cached.db", encoder=None) as backlog:
        assert action.sync(backlog, "acme/writer", images=False).problems == []

    def run(issue, happened="opened", event=None, **options):
        with Backlog(shutil.copy(tmp_path / "cached.db", tmp_path / "job.db"), encoder=None) as backlog:
            return action.on_event(backlog, "acme/writer", event or payload(issue, happened), images=False, **options)

    return run


@pytest.fixture
def repeat(github, answered):
    return github.add_issue(TITLE + " again", BODY, author="mo")


def bodies(issue):
    return [comment["body"] for comment in issue["comments"]]


def test_by_default_it_only_writes_the_summary(github, answered, repeat):
    summary, problems = answered(repeat)
    assert "**Kind**: bug" in summary
    assert f"- [`#1`](<{github.url}/acme/writer/issues/1>) {TITLE} (open)" in summary
    assert problems == github.writes == []


def test_it_catches_up_with_what_the_cache_lacks(github, answered):
    words = (
        "Spell check freezes on Welsh text",
        "With the Welsh dictionary on, typing an apostrophe freezes spell check.",
    )
    first = github.add_issue(*words)
    assert f"[`#{first['number']}`]" in answered(github.add_issue(*words, author="mo")).summary


def test_one_quiet_comment_is_kept_true(github, answered, repeat):
    for _ in range(2):
        answered(repeat, comment=True)
    assert (len(github.writes), repeat["state"]) == (1, "OPEN")
    assert f"{TITLE} (open)" in bodies(repeat)[0]
    github.edit(github.issue(1), title=f"{TITLE} @lee")
    answered(repeat, "edited", comment=True)
    assert [("lee" in body, "@lee" in body) for body in bodies(repeat)] == [(True, False)]
    github.edit(repeat, title="Offer a zebra theme", body="Stripes would be nice.")
    answered(repeat, "edited", comment=True)
    github.edit(repeat, title=TITLE, body=BODY)
    answered(repeat, "edited", **BOTH)
    assert (bodies(repeat), repeat["labels"]) == ([], [])


def test_it_is_silent_when_unsure(github, answered):
    summary, _ = answered(github.add_issue("Hmm"), **BOTH)
    assert "**Kind**: unsure" in summary
    assert "**Likely duplicates**: none found" in summary
    assert "- what you did, what you expected" in summary
    assert github.writes == []


def test_a_match_that_is_likely_but_not_sure_stays_in_the_summary(github, backlog, repeat):
    backlog.import_("acme/writer", images=False)
    key = str(repeat["number"])
    match = replace(next(backlog.similar(key)).matches[0], probability=0.6)
    assert f"{TITLE} (open), 60%" in backlog.respond(next(backlog.classify(key)), [match], comment=True).summary
    assert github.writes == []


def test_it_says_that_a_match_was_declined_and_that_an_issue_is_one_of_a_burst(github, answered, repeat):
    github.close(github.issue(1), reason="NOT_PLANNED")
    assert f"{TITLE} (declined)" in answered(repeat).summary
    github.skip_past_now()
    first, *_, last = [github.add_issue(one["title"], one["body"], author=one["author"]) for one in burst()]
    assert f"**Burst**: one of 12 reports of the same outage, led by [`#{first['number']}`]" in answered(last).summary


def test_the_sync_learns_the_labels_if_asked_and_says_when_there_are_too_few(github, backlog):
    assert "**Learned**" in action.sync(backlog, "acme/writer", train=True, images=False).summary
    github.add_repository("acme/new")
    github.add_issue("First", repository="acme/new")
    with Backlog(None, encoder=None) as other:
        summary, problems = action.sync(other, "acme/new", train=True, images=False)
    assert ("No labels were learned" in summary, problems) == (True, [])


def test_it_names_the_original_and_says_that_it_was_fixed(github, answered):
    original = github.add_issue("Pagination runs too early")
    github.close(github.issue(1), duplicate_of=original)
    github.close(original, closer={"__typename": "Commit", "oid": "abc1234def"})
    answered(new := github.add_issue(TITLE, BODY, author="mo"), comment=True)
    assert "Pagination runs too early (fixed by abc1234def; this may be a regression)" in bodies(new)[0]


def test_it_adds_only_labels_that_exist_and_that_nobody_refused(github, backlog, repeat):
    github.label(repeat, "question")
    github.unlabel(repeat, "question")
    backlog.import_("acme/writer", images=False)
    key = str(repeat["number"])
    backlog.decide("not-label", key, labels=["enhancement"], by="ada")
    kind = next(backlog.classify(key))
    kind.labels = [Suggestion(name, 0.99) for name in ("bug", "enhancement", "question", "retired")]
    changes = backlog.respond(kind, [], label=True).changes
    assert [(one.label, one.status) for one in changes] == [
        ("bug", "done"), ("question", "skipped"), ("retired", "skipped"),
    ]  # fmt: skip
    assert github.labels(repeat) == ["bug"]


@pytest.mark.parametrize(("verdict", "of"), [("not-duplicate", "1"), ("dismiss", None), ("duplicate", "2")])
def test_it_respects_the_teams_decisions(github, answered, repeat, backlog, tmp_path, verdict, of):
    backlog.import_("acme/writer", images=False)
    backlog.decide(verdict, str(repeat["number"]), of=of, by="ada")
    backlog.export_decisions(team := tmp_path / "team.jsonl")
    summary, problems = answered(repeat, decisions=team, comment=True)
    assert ("none found" in summary) == (verdict == "not-duplicate")
    assert problems == github.writes == []


def test_with_unreadable_decisions_or_a_stale_store_it_answers_but_does_not_write(github, answered, repeat, saved):
    broken = answered(repeat, decisions=saved("{", "team.jsonl"), **BOTH)
    github.once(Reply(403, {"message": "Forbidden"}))
    for summary, problems in (broken, answered(repeat, **BOTH)):
        assert problems
        assert "[`#1`]" in summary
        assert "Nothing was written" in summary
    assert github.writes == []


def test_other_events_write_nothing(github, answered, repeat, payload, saved):
    comment = github.add_comment(repeat, "Any news?")
    assert "[`#1`]" in answered(repeat, event=payload(repeat, "created", comment), **BOTH).summary
    assert "no issue" in answered(repeat, event=payload(repeat, "created", comment, pull_request={"url": "x"})).summary
    assert "no issue" in answered(repeat, "deleted", **BOTH).summary
    github.close(repeat)
    assert "dealt with" in answered(repeat, "closed", **BOTH).summary
    assert github.writes == []
    with pytest.raises(IssuefoldError, match="not the payload"):
        answered(repeat, event=saved("[1]", "event.json"))


@pytest.mark.parametrize(("number", "happened"), [(900, "opened"), (20_000, "opened"), (900, "edited")])
def test_without_a_cache_only_a_small_repository_is_read_whole(github, payload, backlog, number, happened):
    github.skip_past_now()
    event = payload(github.add_issue(TITLE, BODY, number=number, author="mo"), happened)
    summary, _ = action.on_event(backlog, "acme/writer", event, images=False)
    is_whole = (number, happened) == (900, "opened")
    assert ("[`#1`]" in summary, "no cached store" in summary) == (is_whole, not is_whole)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for uv is a shell script")
def test_the_actions_own_step_keeps_issue_text_from_the_shell(github, payload, saved, tmp_path):
    (step,) = [step for step in ACTION["runs"]["steps"] if "run" in step]
    assert "${{" not in step["run"]
    assert not re.search(r"github\.event\b", (ROOT / "action.yml").read_text("utf-8"))
    # In place of the installation, it runs this checkout.
    saved(f'#!/bin/sh\nfor last; do :; done\nexec "{sys.executable}" -m issuefold "$last"\n', "bin/uv").chmod(0o755)

    def run(event, path, **inputs):
        values = {f"inputs.{name}": inputs.get(name, known["default"]) for name, known in ACTION["inputs"].items()}
        values |= {"inputs.token": TOKEN, "runner.temp": str(tmp_path)}
        own = {name: re.sub(r"\$\{\{ (\S+) }}", lambda at: values[at[1]], text) for name, text in step["env"].items()}
        runner = {"REPOSITORY": "acme/writer", "EVENT_NAME": event, "EVENT_PATH": path, "ACTION_PATH": ROOT}
        runner |= {"STEP_SUMMARY": tmp_path / "summary.md", "TOKEN": ""}
        environment = os.environ | own | {f"GITHUB_{name}": str(value) for name, value in runner.items()}
        environment |= {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "ISSUEFOLD_ENCODER": "none"}
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=tmp_path, env=environment, stdout=-1)
        assert done.returncode == 0, done.stdout
        assert re.fullmatch(rb"::stop-commands::(\w{32})\n.*::\1::\n", done.stdout, re.S)
        return (tmp_path / "summary.md").read_text("utf-8")

    assert "**Synced** acme/writer" in run("schedule", saved("{}", "schedule.json"))
    assert TOKEN.encode() not in b"".join(path.read_bytes() for path in (tmp_path / "issuefold").glob("*.db*"))
    hostile = github.add_issue(f'{TITLE} "; touch made $(touch made) <img src=x>', BODY, author="mo")
    summary = run("issues", payload(hostile), comment="true")
    assert "\\<img src=x\\>" in summary
    assert (len(bodies(hostile)), (tmp_path / "made").exists()) == (1, False)


def test_actionlint_accepts_the_workflow_and_the_actions_steps(saved, tmp_path, needs):
    actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=ROOT / ".ci/tools/actionlint/bin")
    if not actionlint:
        needs("actionlint is not installed; .ci/run does that")
    metadata, workflow = ((ROOT / name).read_text("utf-8") for name in ("action.yml", "examples/workflow.yml"))
    workflow = workflow.replace("OWNER/issuefold@COMMIT", "./")
    assert all(re.fullmatch(r"\./|\S+@[0-9a-f]{40}", used) for used in re.findall(r"uses: (\S+)", metadata + workflow))

    def by_version(text):
        """It knows an action's inputs by its major version."""
        return re.sub(r"@[0-9a-f]{40} # (v\d+)\S*", r"@\1", text)

    # It reads no steps of an action, so they are put in a workflow.
    job = {"runs-on": "ubuntu-latest", "steps": yaml.safe_load(by_version(metadata))["runs"]["steps"]}
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    saved(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}), ".github/workflows/a.yml")
    saved(by_version(workflow), ".github/workflows/issuefold.yml")
    saved(metadata, "action.yml")
    (tmp_path / ".git").mkdir()
    done = subprocess.run([actionlint], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
