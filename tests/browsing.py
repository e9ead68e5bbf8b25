"""A real browser, the review page on a real port, and the demo to show on it."""

import shutil
import sqlite3
from contextlib import closing, contextmanager
from functools import cache
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

from issuefold.backlog import Backlog
from issuefold.backlog.review.desk import Desk
from issuefold.web.server import Server


@pytest.fixture(scope="module")
def browser(needs):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        needs("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@cache
def _read(demo, store):
    with Backlog(store, encoder=None) as backlog:
        backlog.import_(demo)
        backlog.triage()
    return store


@pytest.fixture(scope="module")
def put_demo(demo, tmp_path_factory):
    """Fills a store with the demo. Its screenshots are read once for all the tests."""
    ready = _read(demo, tmp_path_factory.getbasetemp() / "demo.db")

    def put(store):
        with closing(sqlite3.connect(ready)) as source, closing(sqlite3.connect(store)) as copy:
            source.backup(copy)
        return store

    return put


@contextmanager
def serving(store, *, wait=True, **options):
    """Gives the page's address."""
    with Desk(store, encoder=None, by="kim", **options) as desk, Server(desk, 0) as server:
        thread = Thread(target=server.run)
        thread.start()
        try:
            assert not wait or desk.ready.wait(120), desk.work
            yield server.url
        finally:
            server.stop()
            thread.join()
