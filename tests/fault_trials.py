"""Small runs of the real commands, to be stopped at any moment and compared with a clean run."""

import io
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
import time
from collections import namedtuple
from contextlib import closing, contextmanager, suppress

import numpy as np
import pytest
from writable_github import is_write, writable
from write_fixtures import picture_of

from issuefold.backlog import Backlog

STORE = "issues.db"
_PARTS = "export printing search toolbar autosave footnote table spelling outline ruler clipboard preview"
_THINGS = "invoice thesis letter poster menu manual script resume brochure ticket memo chapter"
_KINDS = {
    "bug": ("{} crashes on a {}", "The {} fails when I open a long {}.\n\n1. Open it\n2. Wait\n\nTypeError: no page"),
    "enhancement": ("Add {} for each {}", "Please add an option to use the {} on a whole {}. It would save time."),
    "question": ("How do I use {} in a {}?", "Is there a way to turn on the {} for my {}? I cannot find it."),
}

# `seen` gives what the run did outside the store, and `site` is the server's address, which differs between runs.
Scene = namedtuple("Scene", "arguments seen site", defaults=(lambda: None, "no server"))
Ended = namedtuple("Ended", "status out err seconds")


def invented(count):
    """Every fifth is a duplicate of the one before it."""
    rng, records = random.Random(0), []
    for key in range(1, count + 1):
        if key % 5:
            kind, subject = rng.choice([*_KINDS]), (rng.choice(_PARTS.split()), rng.choice(_THINGS.split()))
        title, body = (words.format(*subject) for words in _KINDS[kind])
        records.append({
            "key": key, "title": title, "body": f"{body}\n\nVersion: 4.{key}", "labels": [kind], "author": f"u{key}",
            "created": f"{2000 + key // 300}-{1 + key // 25 % 12:02}-{1 + key % 25:02}",
            "state": "closed" if key % 10 > 1 else "open", "duplicate_of": None if key % 5 else key - 1,
        })  # fmt: skip
    return records


def export_file(folder, count):
    path = folder / f"first-{count}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in invented(count)), "utf-8")
    return path


def decided_store(folder, source):
    with Backlog(folder / STORE, encoder=None) as backlog:
        backlog.import_(source, images=False)
        backlog.decide("duplicate", "2", of="1", by="ada")
        backlog.decide("label", "4", labels=["enhancement"], by="ada")


@contextmanager
def _github(folder, needs):
    with pytest.MonkeyPatch.context() as patch, writable(patch, needs) as server:
        # A killed client hangs up in mid-request.
        server._server.handle_error = lambda *_: None
        for record in invented(4):
            server.add_issue(record["title"], record["body"])
        decided_store(folder, "acme/writer")
        yield server


@contextmanager
def importing(folder, _):
    decided_store(folder, export_file(folder, 4))
    yield Scene(["import", export_file(folder, 1500), export_file(folder, 3000)])


@contextmanager
def syncing(folder, needs):
    with _github(folder, needs) as server:
        for record in invented(120)[4:]:
            issue = server.add_issue(record["title"], record["body"])
            if record["duplicate_of"]:
                server.close(issue, duplicate_of=server.issue(record["duplicate_of"]))
        yield Scene(["import", "--no-images"], site=server.site)


@contextmanager
def triaging(folder, _):
    decided_store(folder, export_file(folder, 150))
    yield Scene(["triage", "--json", "--encoder", "default"], (folder / "issues-report.html").read_bytes)


@contextmanager
def training(folder, _):
    def models():
        with closing(sqlite3.connect(folder / STORE)) as db:
            files = [np.load(io.BytesIO(file)) for (file,) in db.execute("SELECT file FROM models ORDER BY name")]
        assert files
        return [{name: array.tobytes() for name, array in file.items()} for file in files]

    decided_store(folder, export_file(folder, 300))
    yield Scene(["train", "--json"], models)


@contextmanager
def applying(folder, needs):
    with _github(folder, needs) as server:
        serve = server.serve

        def serve_slowly(request):
            """The worst moment is between a write and its answer, so that is made a long one."""
            reply = serve(request)
            time.sleep(is_write(request))
            return reply

        server.serve = serve_slowly
        yield Scene(["apply", "--yes"], lambda: (picture_of(server), len(server.writes)), server.site)


SCENES = {"import": importing, "sync": syncing, "triage": triaging, "train": training, "apply": applying}


def start(folder, arguments, **options):
    """In a process group of its own, as a shell would start it."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ISSUEFOLD_")}
    return subprocess.Popen(
        [sys.executable, "-m", "issuefold", *map(str, arguments)],
        cwd=folder,
        env=inherited | {"ISSUEFOLD_ENCODER": "none", "ISSUEFOLD_DB": STORE, "ISSUEFOLD_BY": "ada"},
        encoding="utf-8",
        start_new_session=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def finish(process, seconds=120):
    """Workers share its pipes, so this also waits for the last of them to end."""
    began = time.monotonic()
    try:
        out, err = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    return Ended(process.returncode, out, err, time.monotonic() - began)


def wait_for(process, has_happened):
    while process.poll() is None and not has_happened():
        time.sleep(0.002)


def _at_work(folder, scene):
    """The command, once it has opened the store."""
    process = start(folder, scene.arguments)
    wait_for(process, (folder / f"{STORE}-wal").exists)
    return process


def _decisions(folder):
    with Backlog(folder / STORE, encoder=None) as backlog:
        return backlog.decisions()


def _outcome(folder, scene, ended):
    assert ended.status == 0, ended.err
    with Backlog(folder / STORE, encoder=None) as backlog:
        written = [(change.key, change.action) for change in backlog.writes() if change.status == "done"]
        parts = [list(backlog.export()), written, ended.out if "--json" in scene.arguments else None, scene.seen()]
    # A posted comment starts with a digest of its words, the server's address among them.
    return [re.sub(rf"{scene.site}|\b[0-9a-f]{{16}}\b", "", repr(part)) for part in parts]


def stopped_runs(name, folder, needs, *, seed, stop=signal.SIGKILL):
    """Without end: stops the command at a random moment, checks all, and gives the stopped run."""
    rng = random.Random(seed)
    (place := folder / "clean").mkdir()
    with SCENES[name](place, needs) as scene:
        clean = finish(_at_work(place, scene))
        expected = _outcome(place, scene, clean)
    for trial in range(sys.maxsize):
        (place := folder / str(trial)).mkdir()
        with SCENES[name](place, needs) as scene:
            decisions, process = _decisions(place), _at_work(place, scene)
            with suppress(subprocess.TimeoutExpired):
                process.wait(rng.uniform(0, clean.seconds))
            with suppress(ProcessLookupError):
                os.killpg(process.pid, stop)
            if (stopped := finish(process)).status == 0:
                continue
            assert stopped.status in (-stop, 128 + stop), stopped.err
            with closing(sqlite3.connect(place / STORE)) as db:
                assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert _decisions(place) == decisions != []
            outcome = _outcome(place, scene, finish(start(place, scene.arguments)))
            assert outcome == expected, [pair for pair in zip(outcome, expected, strict=True) if len(set(pair)) > 1]
            assert _decisions(place) == decisions
        yield stopped
