import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from issuefold.backlog import Backlog
from issuefold.text.encoder import Encoder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def unavailable(reason):
    """A newcomer's run skips what the machine lacks; CI must run everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def no_real_tracker():
    """Unless a test starts a server, `owner/repo` leads to a local port that we hold and never answer on."""
    with socket.socket() as held, pytest.MonkeyPatch.context() as patch:
        held.bind(("127.0.0.1", 0))
        patch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{held.getsockname()[1]}")
        for name in ("GH_HOST", "GITHUB_GRAPHQL_URL", "GITHUB_SERVER_URL"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_counts():
    """A shell's background job ignores SIGINT, and so would every command that a test starts and interrupts."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.fixture(scope="session")
def needs():
    return unavailable


@pytest.fixture(scope="session")
def demo():
    return Path(__file__).parents[1] / "examples" / "demo"


@pytest.fixture(scope="session")
def encoder():
    return Encoder()


@pytest.fixture
def backlog(tmp_path):
    with Backlog(tmp_path / "issues.db", encoder=None) as backlog:
        yield backlog


@pytest.fixture
def saved(tmp_path):
    """Writes text, bytes or records (as JSON Lines) to a file."""

    def save(content, name="issues.jsonl"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def imported(backlog, saved):
    """Imports content, and gives the store's export by key."""

    def run(content, name="issues.jsonl", **options):
        assert backlog.import_(saved(content, name), **options).problems == []
        return {record["key"]: record for record in backlog.export()}

    return run


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in an empty folder, without the encoder unless asked."""

    def run(*arguments, status=0, stdin=None, **environment):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ISSUEFOLD_")}
        done = subprocess.run(
            [sys.executable, "-m", "issuefold", *map(str, arguments)],
            cwd=tmp_path,
            env=inherited | {"ISSUEFOLD_ENCODER": "none"} | environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        if "--json" in arguments or "export" in arguments:
            done.rows = [json.loads(line) for line in done.stdout.split("\n") if line]
        return done

    return run
