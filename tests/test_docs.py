import json
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)[1]


def test_the_readme_shows_the_demos_real_brief(cli, demo):
    cli("import", demo)
    assert example("README.md", "text").split() == cli("brief", "212").stdout.split()


def test_the_python_example_runs(demo, tmp_path, monkeypatch, capsys):
    shutil.copytree(demo, tmp_path / "examples" / "demo")
    monkeypatch.chdir(tmp_path)
    exec(example("docs/commands.md", "python"))
    assert "Export to PDF" in capsys.readouterr().out
    assert (tmp_path / "report.html").exists()


def test_the_example_record_comes_back_as_written(imported):
    record = json.loads(example("docs/importing.md", "json"))
    exported = json.loads(json.dumps(imported([record])["340"]))
    assert {field: exported[field] for field in record} == record
