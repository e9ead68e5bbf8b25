"""Times a decision and the next pair on the review page.  Usage: python -m benchmarks.review STORE...

The demo is measured first. Each store is copied, so none is changed.
"""

import argparse
import re
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import httpx2

from issuefold.backlog import Backlog
from issuefold.backlog.review.desk import Desk
from issuefold.text.encoder import DEFAULT_ENCODER
from issuefold.web.server import Server

DEMO = Path(__file__).parents[1] / "examples" / "demo"
PAIRS = {"action": "close as duplicate"}


@contextmanager
def served(store, encoder):
    with Desk(store, encoder=encoder, by="benchmark") as desk, Server(desk, 0) as server:
        thread = Thread(target=server.run)
        thread.start()
        try:
            while not desk.ready.wait(0.05):
                if desk.work.failure:
                    raise SystemExit(desk.work.failure)
            yield desk, server.url
        finally:
            server.stop()
            thread.join()


def over_http(url):
    """Gives three steps: show the first pair; accept it and get the next; get the brief that those would make."""
    client, shown = httpx2.Client(base_url=url, trust_env=False, timeout=120), {}

    def show():
        page = client.get("/", params=PAIRS | shown).raise_for_status().text
        shown["key"] = re.search(r'data-ref="([^"]+)"', page)[1]

    def accept():
        client.post("/answer", json=shown).raise_for_status()
        show()

    return show, accept, lambda: client.post("/together", json=shown).raise_for_status()


def measure(store, encoder, rounds):
    """Milliseconds for each decision with its next pair, on the clock and the CPU, and with that pair's brief too."""
    pairs, work, briefs = [], [], []
    with served(store, encoder) as (desk, url):
        show, accept, brief = over_http(url)
        show()
        brief()
        while len(pairs) < rounds:
            if desk.queue(**PAIRS).total < 2:
                # The demo has few pairs, so they are undone and decided again.
                desk.take_back()
                show()
                brief()
            start, used = time.perf_counter(), time.process_time()
            accept()
            pairs.append(1000 * (time.perf_counter() - start))
            work.append(1000 * (time.process_time() - used))
            brief()
            briefs.append(1000 * (time.perf_counter() - start))
    return pairs, work, briefs


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("stores", nargs="*", type=Path)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    print("| Store | Issues | Decision and next pair | Its CPU time | With its brief | 95th percentile, without |")
    print("|---" * 6 + "|")
    for source in (DEMO, *options.stores):
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "issues.db")
            if source != DEMO:
                shutil.copy(source, store)
            with Backlog(store) as backlog:
                if source == DEMO:
                    backlog.import_(DEMO)
                issues = sum(1 for _ in backlog.issues())
            pairs, work, briefs = measure(store, options.encoder, options.rounds)
        times = *map(statistics.median, (pairs, work, briefs)), statistics.quantiles(pairs, n=20)[-1]
        print(f"| {source.stem} | {issues:,} | {' | '.join(f'{ms:.1f} ms' for ms in times)} |")


if __name__ == "__main__":
    main()
