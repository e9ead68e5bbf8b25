"""Makes the inputs: a tracker without its last issues, and one of ten times the size."""

import gzip
import json
import random
import re
from collections import Counter

NEW = 100
COPIES = 10
_KEPT_WORDS = 300
_BAND = 50
_KEY = re.compile(r"\b([A-Z]{2,}-)(\d{1,5})\b")


def _lines(source):
    with gzip.open(source / "issues.jsonl.gz", "rt", encoding="utf-8") as file:
        return list(file)


def _write(folder, lines, links):
    folder.mkdir()
    with gzip.open(folder / "issues.jsonl.gz", "wt", encoding="utf-8", compresslevel=1) as file:
        file.writelines(lines)
    (folder / "duplicates.csv").write_text("".join(f"{row}\n" for row in ["duplicate,original", *links]))
    return folder


def _links(source):
    return (source / "duplicates.csv").read_text().split()[1:]


def earlier(source, folder):
    """Without the newest hundred."""
    records = [(line, json.loads(line)) for line in _lines(source)]
    dated = sorted(records, key=lambda pair: pair[1].get("created_at") or pair[1]["fields"]["created"])
    late = {str(record.get("key") or record["number"]) for _, record in dated[-NEW:]}
    lines = (line for line, record in records if str(record.get("key") or record["number"]) not in late)
    return _write(folder, lines, (link for link in _links(source) if late.isdisjoint(link.split(","))))


def tenfold(source, folder):
    """Of a Jira export. Each copy has keys of its own, and swaps its rarer words for others about as frequent."""
    lines = _lines(source)
    uses = Counter(word for line in lines for word in line.split(" ") if word.isalpha() and word.isascii())
    rare = [word for word, _ in uses.most_common()[_KEPT_WORDS:]]

    def renumbered(text, copy):
        return _KEY.sub(lambda key: f"{key[1]}{int(key[2]) + copy * 100_000}", text)

    def copies():
        yield from lines
        for copy in range(1, COPIES):
            rng, bands = random.Random(copy), [rare[at : at + _BAND] for at in range(0, len(rare), _BAND)]
            swaps = dict(zip(rare, (word for band in bands for word in rng.sample(band, len(band))), strict=True))
            for line in lines:
                words = renumbered(line, copy).replace('"id": "', f'"id": "{copy}00').split(" ")
                yield " ".join(map(swaps.get, words, words))

    return _write(folder, copies(), (renumbered(link, copy) for copy in range(COPIES) for link in _links(source)))
