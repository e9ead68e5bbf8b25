"""A seeded, invented tracker with areas, kinds and duplicates that can be learned."""

import random
from datetime import datetime, timedelta

AREAS = {
    "A-print": "printer tray duplex toner spooler booklet",
    "A-table": "cell row column merge border formula",
    "A-sync": "cloud account upload conflict offline server",
}
KINDS = {
    "C-bug": ("{} crashes after {}", "It fails with an error and the window freezes."),
    "C-feature": ("Add an option for {} and {}", "It would be nice to have a setting for this."),
}


def day(number):
    return (datetime(2025, 1, 1) + timedelta(days=number)).isoformat()


def word(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3))


def tracker(size, seed=0, repeats=0.0):
    """A share of `repeats` retell an earlier issue, and are closed against it a day later."""
    rng, records, subjects = random.Random(seed), [], []
    for key in range(1, size + 1):
        record = {"key": key, "project": "acme/writer", "author": f"user{rng.randrange(size)}", "created": day(key)}
        if key > 5 and rng.random() < repeats:
            original = rng.randrange(len(subjects))
            areas, kind, names = subjects[original]
            record |= {"duplicate_of": original + 1, "state": "closed", "closed": day(key + 1)}
        else:
            areas, kind = rng.sample(list(AREAS), rng.choice((1, 1, 2))), rng.choice(list(KINDS))
            names = [word(rng) for _ in range(4)]
        subjects.append((areas, kind, names))
        said = [term for area in areas for term in rng.sample(AREAS[area].split(), 3)]
        title, body = KINDS[kind]
        record["title"] = title.format(said[0], rng.choice(names))
        record["body"] = f"{body} I use the {' and the '.join(said)} with {' '.join(rng.sample(names, 3))} {word(rng)}."
        records.append(record | {"labels": [kind, *areas]})
    return records
