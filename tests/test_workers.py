"""Work in other processes, and on a real Dask scheduler and workers on loopback, gives the local results."""

import socket
from importlib.util import find_spec

import pytest
from distributed import LocalCluster
from invented import tracker
from test_screenshots import SHOT, WORDLESS

from issuefold.backlog import Backlog, IssuefoldError, Progress, shelf, workers


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **options) as cluster:
        yield cluster


def results(source, **options):
    with Backlog(None, **options) as backlog:
        backlog.import_(source)
        done = backlog.triage()
        return done.groups, done.inbox, [report.screenshots for report in backlog.reports()]


def test_processes_give_what_one_process_does(saved, monkeypatch):
    source = saved(tracker(150, repeats=0.3))
    alone = results(source, encoder=None)
    monkeypatch.setattr(workers, "_WORTH_PROCESSES", 2)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(shelf, "_ISSUES_A_JOB", 7)
    assert results(source, encoder=None) == alone


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(cluster, saved):
    class Killing(Progress):
        def advance(self, task, done, total):
            if task == "Encoding" and done and not killed:
                killed.append(victim := cluster.workers[0].process.process)
                cluster.sync(victim.kill)

    killed = []
    saved(SHOT, "shot.png")
    source = saved([*tracker(600, repeats=0.05), WORDLESS | {"key": 999}])
    assert results(source, cluster=cluster.scheduler_address, progress=Killing()) == results(source)
    assert killed[0].exitcode < 0
    done = cluster.scheduler.task_prefixes
    assert {"encode_by_name", "looked_at"} <= {name.strip("_") for name in done}


def test_a_cluster_generates_the_local_summary(cluster, saved, needs):
    if not find_spec("transformers"):
        needs("the neural extra is not installed")
    briefs = []
    for address in (None, cluster.scheduler_address):
        with Backlog(None, encoder=None, cluster=address) as backlog:
            backlog.import_(saved(tracker(2)))
            briefs.append(backlog.brief(method="t5", words=5))
    assert briefs[0] == briefs[1]
    assert briefs[0].text
    assert any("filled" in name for name in cluster.scheduler.task_prefixes)


def test_a_cluster_that_is_not_there_is_named(saved, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(IssuefoldError, match="Cannot work on the cluster at tcp"):
            results(saved(tracker(3)), cluster=f"tcp://127.0.0.1:{held.getsockname()[1]}")
