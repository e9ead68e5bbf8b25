import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from issuefold.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
# These need a tracker, a server, a large model or the reader's own files, so only their options are checked.
NOT_RUN = re.compile(
    r"serve|--yes|--cluster|--model|--method (?:bart|cnn|ranker)|--labels|://|acme/writer|OWNER|FOLDER"
    r"|(?:import|triage|brief|train) \w+(?:\.\w+|/ )|\|"
)


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def commands(page):
    return re.findall(r"^(?:uv run )?issuefold (.*?)(?: +#.*)?$", "".join(examples(page, "sh")), re.M)


@pytest.fixture
def clone(demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / "examples" / "demo")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def store(demo, tmp_path_factory):
    path = tmp_path_factory.mktemp("docs") / "issues.db"
    assert CliRunner().invoke(app, ["triage", str(demo), "--db", str(path)]).exit_code == 0
    return path


def test_the_readme_shows_the_demos_real_brief(cli, store):
    assert examples("README.md", "text")[0].split() == cli("brief", "212", "--db", store).stdout.split()


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run(page, clone, store):
    Path(".issuefold").mkdir()
    shutil.copy(store, ".issuefold")
    for command in commands(page):
        done = CliRunner().invoke(app, [*shlex.split(command), *(["--help"] if NOT_RUN.search(command) else [])])
        assert done.exit_code == 0, (command, done.output, done.exception)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")])
def test_the_python_examples_run(page, clone, capsys):
    for example in examples(page, "python"):
        exec(example, {})
        assert capsys.readouterr().out


def test_the_example_record_comes_back_as_written(imported):
    record = json.loads(examples("docs/importing.md", "json")[0])
    exported = json.loads(json.dumps(imported([record])["340"]))
    assert {field: exported[field] for field in record} == record


@pytest.mark.parametrize("page", [*PAGES, "training/README.md"])
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", (ROOT / page).read_text("utf-8")):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
