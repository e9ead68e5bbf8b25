"""A real browser, and the review page on a real port."""

import shutil
from contextlib import contextmanager
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

from issuefold.backlog.review.desk import Desk
from issuefold.web.server import Server


@pytest.fixture(scope="module")
def browser(needs):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        needs("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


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
