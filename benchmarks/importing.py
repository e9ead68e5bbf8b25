"""Import speed, beside merely parsing and inserting the records.  Usage: python -m benchmarks.importing DATA"""

import argparse
import csv
import gzip
import json
import resource
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

FILES = ("rust/issues.jsonl.gz", "titanium/issues.jsonl.gz", "hadoop/issues.csv.gz")
RUNS = 3


def baseline(path: Path, store: Path) -> None:
    csv.field_size_limit(1 << 30)
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file, closing(sqlite3.connect(store)) as db, db:
        if ".csv" in path.suffixes:
            rows = ((row["Issue id"], json.dumps(row)) for row in csv.DictReader(file))
        else:
            rows = (((record := json.loads(line)).get("key") or record["number"], line) for line in file)
        db.execute("CREATE TABLE raw (key PRIMARY KEY, record)")
        db.executemany("REPLACE INTO raw VALUES (?, ?)", rows)


def product(path: Path, store: Path) -> None:
    from issuefold.backlog import Backlog

    with Backlog(store, encoder=None) as backlog:
        backlog.import_(path)


def measured(job, path: Path, store: Path) -> tuple[float, float]:
    """CPU seconds, and by how many MB the job raises its process's peak memory."""
    import issuefold.backlog.importing  # noqa: F401

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

    start, before = time.process_time(), peak()
    job(path, store)
    return time.process_time() - start, peak() - before


def in_new_process(job, path: Path, store: Path) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, job, path, store).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds trackers/")
    data = parser.parse_args().data
    print(f"CPU seconds, the best of {RUNS} runs.\n")
    print("| File | Parse and insert | Import | Its relative speed | Memory added | Import again |\n|" + "---|" * 6)
    for name in FILES:
        runs = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as folder:
                jobs = ((baseline, "raw.db"), (product, "issues.db"), (product, "issues.db"))
                runs.append([in_new_process(job, data / "trackers" / name, Path(folder, db)) for job, db in jobs])
        (plain, _), (first, memory), (again, _) = map(min, zip(*runs, strict=True))
        print(
            f"| {name} | {plain:.2f} | {first:.2f} | {plain / first:.2f} | {memory:.0f} MB | {again:.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
