"""Time to train and predict on one NLBSE'24 repository, beside SetFit.  Usage: python -m benchmarks.few_shot DATA

SetFit has the competition baseline's settings. It would take hours, so it is stopped early.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

from benchmarks.speed.__main__ import ours, timed
from benchmarks.speed.peer import MODEL
from training.kind_data import NLBSE_TEST, NLBSE_TRAIN, nlbse_rows

REPOSITORY = "facebook/react"
BATCH, ITERATIONS, STEPS = 16, 20, 25


def main(data, folder):
    taught, tested = (
        [row for row in nlbse_rows(data, split) if row["repo"] == REPOSITORY] for split in (NLBSE_TRAIN, NLBSE_TEST)
    )
    for name, rows in {"taught.jsonl": taught, "tested.jsonl": tested}.items():
        (folder / name).write_text("".join(json.dumps(row | {"key": key}) + "\n" for key, row in enumerate(rows)))
    store, model = folder / "issues.db", folder / "model"
    mine = timed(*ours(store, "train", folder / "taught.jsonl", "--out", model))[0]
    mine += timed(*ours(store, "classify", folder / "tested.jsonl", "--model", model))[0]

    def texts(rows):
        return [f"{row['title']} {row['body']}" for row in rows]

    start = time.perf_counter()
    peer = SetFitModel.from_pretrained(MODEL)
    options = {"save_strategy": "no", "report_to": "none", "show_progress_bar": False, "output_dir": str(folder)}
    settings = TrainingArguments(batch_size=BATCH, num_iterations=ITERATIONS, max_steps=STEPS, **options)
    lessons = Dataset.from_dict({"text": texts(taught), "label": [row["label"] for row in taught]})
    Trainer(peer, settings, train_dataset=lessons).train()
    peer.predict(texts(tested))
    other, whole = time.perf_counter() - start, 2 * ITERATIONS * len(taught) // BATCH
    print(
        f"issuefold: {mine:.1f} s. SetFit, {STEPS} of its {whole} steps: {other:.0f} s, {other / mine:.0f} times that."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
