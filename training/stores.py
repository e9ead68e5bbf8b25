"""Imported trackers, in stores that are kept, since encoding them takes minutes."""

import argparse
from pathlib import Path

from issuefold.backlog import Backlog
from issuefold.backlog.progress import Progress
from issuefold.backlog.shelf import Shelf
from issuefold.store.database import Database

STORES = Path(".issuefold/training")


def shelf_of(store, source=None):
    shelf = Shelf(Database(store), Progress())
    if source and not shelf.issues.scopes():
        with Backlog(store, encoder=None) as backlog:
            backlog.import_(source)
    return shelf


def shelved(data, tracker, stores):
    return shelf_of(stores / f"{tracker}.db", data / "trackers" / tracker)


def parser():
    options = argparse.ArgumentParser()
    options.add_argument("data", type=Path)
    options.add_argument("--stores", type=Path, default=STORES, help="where to keep imports")
    return options


def arguments():
    return parser().parse_args()
