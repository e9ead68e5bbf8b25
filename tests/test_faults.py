"""Kills, Ctrl-C, full disks and rival commands. `benchmarks/faults.py` kills many more times."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from threading import Barrier

import pytest
from fault_trials import SCENES, STORE, decided_store, export_file, finish, start, stopped_runs, wait_for

from issuefold.backlog import Backlog

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they use Linux's signals, limits and /proc")


def run(folder, *arguments, **options):
    return finish(start(folder, arguments, **options))


def held(folder):
    with Backlog(folder / STORE, encoder=None) as backlog:
        return list(backlog.export()), [decision.text for decision in backlog.decisions()]


@pytest.mark.parametrize("command", SCENES)
def test_a_killed_command_loses_nothing_and_ends_the_same_when_run_again(command, tmp_path, needs):
    runs = islice(stopped_runs(command, tmp_path, needs, seed=1), 2)
    assert [killed.status for killed in runs] == [-signal.SIGKILL] * 2


@pytest.mark.parametrize("command", ["import", "triage"])
def test_ctrl_c_ends_quietly(command, tmp_path, needs):
    assert "Traceback" not in next(stopped_runs(command, tmp_path, needs, seed=2, stop=signal.SIGINT)).err


@pytest.fixture
def with_workers(tmp_path):
    """A triage, at the moment when Python has started in its first worker, which now imports what it needs."""
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one core starts no workers")
    decided_store(tmp_path, export_file(tmp_path, 2200))
    process = start(tmp_path, ["triage"])

    def workers():
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return [
            int(child)
            for child in children
            if b"popen_loky" in Path(f"/proc/{child}/cmdline").read_bytes()
            and "_pickle" in Path(f"/proc/{child}/maps").read_text()
        ]

    wait_for(process, workers)
    return process, workers()[0]


def test_ctrl_c_is_quiet_while_workers_start(with_workers):
    os.killpg(with_workers[0].pid, signal.SIGINT)
    assert finish(with_workers[0])[:3] == (130, "", "")


def test_workers_end_with_a_killed_command(with_workers):
    time.sleep(1)
    with_workers[0].kill()
    assert finish(with_workers[0], 30).status == -signal.SIGKILL


def test_a_killed_worker_is_named(with_workers):
    os.kill(with_workers[1], signal.SIGKILL)
    ended = finish(with_workers[0])
    assert (ended.status, "Traceback" in ended.err) == (1, False)
    assert "run it again" in ended.err


def no_file_past(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize(
    ("arguments", "room"),
    [
        (["import", "first-2000.jsonl"], 200_000),
        (["triage"], 100_000),
        (["decide", "dismiss", *range(10, 150), "--note", "Seen. " * 100], 40_000),
    ],
)
def test_a_full_disk_is_explained_and_loses_nothing(tmp_path, arguments, room):
    export_file(tmp_path, 2000)
    decided_store(tmp_path, export_file(tmp_path, 150))
    before = held(tmp_path)
    ended = run(tmp_path, *arguments, preexec_fn=no_file_past(room))
    assert (ended.status, ended.err.count("\n")) == (1, 1)
    assert "has room" in ended.err
    assert held(tmp_path) == before
    assert run(tmp_path, *arguments).status == 0


def test_a_full_disk_leaves_the_earlier_model(tmp_path):
    arguments = ("train", export_file(tmp_path, 100), "--out", "model.npz")
    assert run(tmp_path, *arguments).status == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    ended = run(tmp_path, *arguments, preexec_fn=no_file_past(1000))
    assert (ended.status, "Cannot write model.npz" in ended.err) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_the_earlier_sheet(backlog, imported, tmp_path):
    imported([{"key": key, "title": "Crash"} for key in range(1, 11)])
    backlog.decide("ask", *map(str, range(1, 11)), note="Which version? " * 1000, by="ada")
    sheet = tmp_path / "accepted.csv"
    backlog.export_accepted(sheet)
    before = sheet.read_bytes()
    arguments = ("apply", "--csv", sheet, "--db", tmp_path / "issues.db")
    ended = run(tmp_path, *arguments, preexec_fn=no_file_past(len(before) // 2))
    assert (ended.status, f"Cannot write {sheet}" in ended.err) == (1, True)
    assert sheet.read_bytes() == before


@pytest.mark.parametrize("arguments", [["export"], ["brief", "1"]])
def test_output_to_a_full_disk_fails_in_one_sentence(tmp_path, arguments):
    decided_store(tmp_path, export_file(tmp_path, 4))
    with Path("/dev/full").open("w") as full:
        assert run(tmp_path, *arguments, stdout=full)[:3] == (1, None, "Cannot go on (No space left on device).\n")


@pytest.mark.parametrize("arguments", [["inbox"], ["classify", "--json"], ["brief", "1", "--markdown"]])
def test_a_pipe_that_nobody_reads_ends_quietly_and_marks_nothing_seen(tmp_path, arguments):
    decided_store(tmp_path, export_file(tmp_path, 12))
    with subprocess.Popen(["true"], stdin=subprocess.PIPE) as gone:
        gone.wait()
        assert run(tmp_path, *arguments, stdout=gone.stdin).err == ""
    with Backlog(tmp_path / STORE, encoder=None) as backlog:
        assert backlog.inbox() == backlog.inbox("all") != []


def test_many_can_create_one_store_at_once(tmp_path):
    together = Barrier(4)

    def create(name):
        together.wait(60)
        with Backlog(tmp_path / f"{name}.db", encoder=None) as backlog:
            return list(backlog.issues())

    with ThreadPoolExecutor(4) as pool:
        for name in range(30):
            assert list(pool.map(create, [name] * 4)) == [[]] * 4


def test_commands_at_once_end_as_they_would_in_turn(tmp_path):
    def outcome(folder, order):
        folder.mkdir()
        decided_store(folder, export_file(folder, 200))
        with Backlog(folder / STORE, encoder=None) as backlog:
            # This learns the project's boilerplate, which would otherwise depend on who comes first.
            backlog.brief("1")
        calls = [
            ["triage"],
            ["import", export_file(folder, 390)],
            ["triage"],
            ["decide", "dismiss", "11"],
            ["classify"],
        ]
        ended = [finish(process) for process in order(start(folder, call) for call in calls)]
        assert [one.status for one in ended] == [0] * len(calls), [one.err for one in ended]
        groups = map(json.loads, run(folder, "triage", "--json").out.splitlines())
        return held(folder), [(group["keys"], group["brief"]) for group in groups]

    assert outcome(tmp_path / "at once", list) == outcome(tmp_path / "in turn", iter)
