"""Kills each command at random moments, and checks the store and a second run.  Usage: python -m benchmarks.faults

It needs GitHub's schema, which .ci/run installs. The first fault ends it, with the difference.
"""

import argparse
import signal
import sys
import tempfile
from importlib import import_module
from itertools import islice
from pathlib import Path

from benchmarks.tables import table


def main():
    # The trials are the tests' own, on their local GitHub.
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    trials = import_module("fault_trials")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=list(trials.SCENES), help=", ".join(trials.SCENES))
    parser.add_argument("--each", type=int, default=20, help="how often to stop each command")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--ctrl-c", action="store_true", help="send SIGINT, and not SIGKILL")
    options = parser.parse_args()
    stop = signal.SIGINT if options.ctrl_c else signal.SIGKILL

    def row(name):
        with tempfile.TemporaryDirectory() as folder:
            runs = trials.stopped_runs(name, Path(folder), sys.exit, seed=options.seed, stop=stop)
            stopped = list(islice(runs, options.each))
        return name, len(stopped), sum("Traceback" in run.err for run in stopped)

    table(["Command", "Stopped, whole, and the same when run again", "Tracebacks"], map(row, options.commands))


if __name__ == "__main__":
    main()
