"""CPU time to encode an issue and to read a picture.  Usage: python -m benchmarks.cost DATA"""

import random
import sys
import time
from pathlib import Path

from benchmarks.tables import table
from issuefold.backlog import Backlog
from issuefold.text.encoder import Encoder
from issuefold.text.ocr import read_picture
from issuefold.text.report import Report


def row(name, work, items):
    work(items[0])
    start = time.process_time()
    for item in items:
        work(item)
    seconds = (time.process_time() - start) / len(items)
    return name, len(items), f"{seconds * 1000:,.1f} ms", f"{seconds * 100_000 / 3600:.2f}"


def main(data):
    rng = random.Random(0)
    with Backlog(None) as backlog:
        backlog.import_(data / "trackers" / "titanium")
        texts = [[Report(issue).gist] for issue in rng.sample(list(backlog.issues()), 2000)]
    files = sorted(path for path in (data / "kinds" / "images").rglob("*") if path.is_file())
    pictures = [path.read_bytes() for path in rng.sample(files, 40)]
    rows = row("encoding an issue", Encoder().encode, texts), row("OCR of a picture", read_picture, pictures)
    table(("Work", "Sample", "CPU time each", "Core-hours for 100,000"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
