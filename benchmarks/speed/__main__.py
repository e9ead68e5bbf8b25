"""Times every command, from a cold process, on each source.  Usage: python -m benchmarks.speed SOURCE..."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(*arguments, output):
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    with output.open("wb") as out:
        process = subprocess.Popen([sys.executable, "-m", "issuefold", *arguments], stdout=out, stderr=out)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"issuefold {' '.join(map(str, arguments))} failed:\n{output.read_text()[-2000:]}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(source, folder, encoder):
    output = folder / "output"

    def run(*arguments, store="issues.db"):
        return timed(*arguments, "--db", folder / store, *(["--encoder", encoder] if encoder else []), output=output)

    yield "--help", run("--help")
    yield "import", run("import", source, store="imported.db")
    yield "triage, first", run("triage", source, "--json")
    # The group's line is the only JSON among the progress lines.
    key = json.loads(next(line for line in output.open(encoding="utf-8") if line.startswith("{")))["ref"]
    yield "triage, again", run("triage", source)
    yield "inbox --since all", run("inbox", "--since", "all")
    for command in ("similar", "brief", "classify"):
        yield f"{command} KEY", run(command, key)
    yield "classify, every issue", run("classify", "--json")
    yield "export", run("export")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--encoder")
    options = parser.parse_args()
    columns = []
    for source in options.sources:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(measure(source, Path(folder), options.encoder)))
    names = [source.name if source.is_dir() else source.parent.name for source in options.sources]
    print(f"| Command | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for command in columns[0]:
        cells = ("{:.1f} s, {:.0f} MB".format(*column[command]) for column in columns)
        print(f"| `{command}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
