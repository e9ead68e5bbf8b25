"""Times commands from a cold process, beside the peer.  Usage: python -m benchmarks.speed DATA [--tenfold]"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed import inputs
from benchmarks.tables import table

TRACKERS = ("rust", "titanium")
KEY = "TIMOB-16678"
DRAFT = "ListView crashes on scroll\n\nScrolling a long ListView with remote images crashes the app on Android 9.\n"
REPEATS = 5
LOOK_SECONDS = 0.5
SHORT_SECONDS = 15


def timed(*arguments, limit=math.inf):
    """Seconds, and the peak memory in MB of the process together with its workers. It is stopped at `limit`."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=errors)
        watched = psutil.Process(process.pid)
        while process.returncode is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (watched, *watched.children())))
            # A wait with a time-out polls, which would blur the short runs.
            deadline = time.perf_counter() + LOOK_SECONDS
            while process.poll() is None and time.perf_counter() < deadline:
                time.sleep(0.003 if deadline - start < SHORT_SECONDS else 0.05)
            if time.perf_counter() - start > limit:
                process.kill()
                process.wait()
                return limit, peak / 1e6
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{arguments} failed:\n{errors.read()[-2000:].decode()}")
    return time.perf_counter() - start, peak / 1e6


def ours(store, *arguments, encoder="default"):
    return "-m", "issuefold", *arguments, "--db", store, "--encoder", encoder


def peer(folder, *arguments):
    return "-m", "benchmarks.speed.peer", folder, *arguments


def shown(seconds, megabytes):
    return f"{seconds:.1f} s, {megabytes:,.0f} MB"


def triages(data, trackers, patience, scratch):
    for tracker in trackers:
        whole = data / "trackers" / tracker
        source = inputs.earlier(whole, scratch / tracker)
        for encoder in ("none", "default"):
            store, folder = scratch / f"{tracker}-{encoder}.db", scratch / f"{tracker}-{encoder}"
            first, again = (timed(*ours(store, "triage", one, encoder=encoder)) for one in (source, whole))
            other = timed(*peer(folder, "triage", source, encoder), limit=patience * first[0])
            over = "over " * (other[0] == patience * first[0])
            ratios = f"{over}{other[0] / first[0]:.1f}", f"{again[0]:.1f} s, {again[0] / first[0]:.1%}"
            yield tracker, encoder, shown(*first), over + shown(*other), *ratios


def questions(scratch):
    store, folder, draft = scratch / "titanium-default.db", scratch / "titanium-none", scratch / "draft.txt"
    # The peer may have been stopped while it encoded. Any vectors take as long to search.
    count = json.loads((folder / "bm25" / "params.index.json").read_text())["num_docs"]
    np.save(folder / "vectors.npy", np.random.default_rng(0).random((count, 384), np.float32))
    draft.write_text(DRAFT)
    pairs = {
        "`similar FILE`": (ours(store, "similar", draft), peer(folder, "draft", draft)),
        **{f"`{one} KEY`": (ours(store, one, KEY), peer(folder, one, KEY)) for one in ("similar", "classify", "brief")},
        "`--help`, beside `import typer`": (("-m", "issuefold", "--help"), ("-c", "import typer")),
    }
    for name, commands in pairs.items():
        mine, other = (sorted(timed(*command)[0] for _ in range(REPEATS))[REPEATS // 2] for command in commands)
        yield name, f"{mine:.2f} s", f"{other:.2f} s", f"{other / mine:.1f}"


def growth(data, scratch, encoder):
    source = data / "trackers" / "titanium"
    sources = source, inputs.tenfold(source, scratch / "tenfold")
    one, ten = (timed(*ours(scratch / f"{path.name}.db", "triage", path, encoder=encoder)) for path in sources)
    yield encoder, shown(*one), shown(*ten), f"{ten[0] / one[0]:.1f}"


def main(data, trackers, patience, tenfold):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if tenfold:
            table(("Encoder", "titanium", "Ten times the size", "Times as long"), growth(data, scratch, tenfold))
            return
        headings = "Tracker", "Encoder", "First `triage`", "Peer", "Times faster", "Again, with 100 new issues"
        table(headings, triages(data, trackers, patience, scratch))
        if "titanium" in trackers:
            table(("Command", "issuefold", "Peer", "Times faster"), questions(scratch))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--trackers", nargs="+", choices=TRACKERS, default=TRACKERS)
    parser.add_argument("--patience", type=float, default=math.inf, help="stop the peer at so many times our time")
    parser.add_argument("--tenfold", metavar="ENCODER", help="time ten times the size instead: default or none")
    main(**vars(parser.parse_args()))
