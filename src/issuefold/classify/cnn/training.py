"""Trains a network, and stops when issues that it does not learn from gain no more."""

import copy
import math
from collections import Counter
from collections.abc import Callable, Sequence
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from issuefold.classify.cnn import inputs
from issuefold.classify.cnn.inputs import Channel, Vocabulary
from issuefold.classify.cnn.model import Cnn
from issuefold.classify.cnn.network import Input, Network, Tensor, load_torch
from issuefold.errors import IssuefoldError
from issuefold.text.report import Report

Advance = Callable[[str, int, int], None]
Rows = NDArray[np.intp]

_VALIDATION_SHARE = 0.15
_FEWEST_OF_A_CLASS = 3
_BATCH = 16
_LEARNING_RATE = 3e-4
_MOST_EPOCHS = 60
# Training ends when the validation loss has not fallen by the least gain for both this many epochs and steps.
_PATIENT_EPOCHS, _PATIENT_STEPS = 3, 70
_LEAST_GAIN = 1e-3
# So often the picture or the code is hidden, so that the other channels learn to do without it.
_HIDDEN_SHARE = 0.15
_PICTURE_SHAPE = (inputs.SIDE, inputs.SIDE, 3)
_PICTURE_BYTES_IN_MEMORY = 200_000_000
_NEEDS = {
    "title": "a title; try --method cnn-image",
    "picture": "a picture that can be read; import the issues with their images, or try --method cnn-text",
    "code": "code or a log; leave out --code",
}


def fit(
    reports: Sequence[Report],
    classes: Sequence[str],
    *,
    method: str,
    code: bool = False,
    seed: int = 0,
    advance: Advance = lambda *_: None,
) -> Cnn:
    """`classes` holds each report's class. On one machine's CPU, the same seed gives the same model."""
    if method not in inputs.METHODS:
        raise IssuefoldError(f"There is no method {method}; the paper's are {', '.join(inputs.METHODS)}.")
    torch = load_torch(method)
    names = _class_names(classes)
    truth = np.array([names.index(name) for _, name in zip(reports, classes, strict=True)])
    rng = np.random.default_rng(abs(seed))
    training, validation = _split(truth, rng)
    channels = inputs.channels_of(method, code)
    with (
        SpooledTemporaryFile(_PICTURE_BYTES_IN_MEMORY) as file,
        torch.random.fork_rng(range(torch.cuda.device_count())),
    ):
        examples = _Examples(reports, channels, training, file, advance)
        torch.manual_seed(int(rng.integers(2**32)))
        model = Cnn(method, code, names, examples.vocabulary)
        network = model.network
        network.layers["classes"].bias.data.copy_(network.tensor(np.log(np.bincount(truth), dtype=np.float32)))
        _train(network, examples, truth, (training, validation), rng, advance)
    return model


def _class_names(classes: Sequence[str]) -> list[str]:
    sizes = Counter(classes)
    if len(sizes) < 2:
        found = f"all of these are {classes[0]}" if sizes else "there are none"
        raise IssuefoldError(f"Training needs issues of two classes or more, and {found}.")
    name, size = sizes.most_common()[-1]
    if size < _FEWEST_OF_A_CLASS:
        raise IssuefoldError(f"Training needs {_FEWEST_OF_A_CLASS} issues of each class, and {name} has {size}.")
    return sorted(sizes)


def _split(truth: Rows, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """The rows to learn from and the rows to stop on, with every class in both."""
    members = [rng.permutation(np.flatnonzero(truth == number)) for number in np.unique(truth)]
    validation = np.concatenate([rows[: math.ceil(_VALIDATION_SHARE * len(rows))] for rows in members])
    return np.setdiff1d(np.arange(len(truth)), validation), validation


class _Examples:
    """Every report's inputs. A picture is decoded once, and waits in `file` at 200 kB."""

    def __init__(
        self, reports: Sequence[Report], channels: Sequence[Channel], training: Rows, file: IO[bytes], advance: Advance
    ) -> None:
        self._channels = channels
        self._file = file
        self._offsets: dict[int, int] = {}
        texts = {
            channel: [inputs.words_of(report, channel) for report in reports]
            for channel in channels
            if channel != "picture"
        }
        self.vocabulary = Vocabulary.learned(each[row] for each in texts.values() for row in training)
        self._numbers = {channel: list(map(self.vocabulary.numbers, each)) for channel, each in texts.items()}
        for row, report in enumerate(reports if "picture" in channels else ()):
            if (pixels := inputs.pixels_of(report)) is not None:
                self._offsets[row] = file.tell()
                file.write(pixels.tobytes())
            advance("Scaling pictures", row + 1, len(reports))
        for channel in channels:
            if not any(row in self._offsets if channel == "picture" else texts[channel][row] for row in training):
                raise IssuefoldError(f"None of the issues to learn from has {_NEEDS[channel]}.")

    def batch(self, rows: Rows, hiding: np.random.Generator | None) -> dict[Channel, list[Input]]:
        first, *others = self._channels
        batch = {first: [self._input(row, first) for row in rows]}
        for channel in others:
            batch[channel] = [
                None if hiding and hiding.random() < _HIDDEN_SHARE else self._input(row, channel) for row in rows
            ]
        return batch

    def _input(self, row: int, channel: Channel) -> Input:
        if channel != "picture":
            return self._numbers[channel][row]
        if row not in self._offsets:
            return None
        self._file.seek(self._offsets[row])
        return np.frombuffer(self._file.read(math.prod(_PICTURE_SHAPE)), np.uint8).reshape(_PICTURE_SHAPE)


def _train(
    network: Network,
    examples: _Examples,
    truth: Rows,
    split: tuple[Rows, Rows],
    rng: np.random.Generator,
    advance: Advance,
) -> None:
    torch, layers = network.torch, network.layers
    training, validation = split

    def loss(rows: Rows, hiding: np.random.Generator | None = None) -> Tensor:
        logits = network.logits(examples.batch(rows, hiding))
        return torch.nn.functional.cross_entropy(logits, network.tensor(truth[rows]), reduction="sum")

    optimizer = torch.optim.Adam(layers.parameters(), _LEARNING_RATE, fused=True)
    steps = len(_batches(training))
    patience = max(_PATIENT_EPOCHS, math.ceil(_PATIENT_STEPS / steps))
    best_loss, best_epoch, best_weights = math.inf, 0, layers.state_dict()
    for epoch in range(_MOST_EPOCHS):
        layers.train()
        for step, rows in enumerate(_batches(rng.permutation(training))):
            advance("Training", epoch * steps + step, _MOST_EPOCHS * steps)
            optimizer.zero_grad()
            (loss(rows, rng) / _BATCH).backward()
            optimizer.step()
        layers.eval()
        with torch.no_grad():
            held_out = sum(loss(rows).item() for rows in _batches(validation)) / len(validation)
        if held_out < best_loss - _LEAST_GAIN:
            best_loss, best_epoch, best_weights = held_out, epoch, copy.deepcopy(layers.state_dict())
        elif epoch - best_epoch >= patience:
            break
    layers.load_state_dict(best_weights)
    advance("Training", _MOST_EPOCHS * steps, _MOST_EPOCHS * steps)


def _batches(rows: Rows) -> list[Rows]:
    return np.array_split(rows, math.ceil(len(rows) / _BATCH))
