"""A trained network: its verdicts, the reasons for them, and its stored form."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from issuefold.classify.cnn import inputs
from issuefold.classify.cnn.inputs import Channel, Vocabulary
from issuefold.classify.cnn.network import Input, Network, Tensor, load_torch
from issuefold.errors import IssuefoldError
from issuefold.text.report import Report

_BATCH = 32
_MOST_EVIDENCE = 5
# In log-odds; what adds less is not worth showing.
_LEAST_SUPPORT = 0.02
_DAMAGED = "The model is damaged ({}); train it again."


class Cnn:
    """Get one from `fit` or `from_arrays`. A new one has random weights."""

    def __init__(self, method: str, code: bool, classes: Sequence[str], vocabulary: Vocabulary) -> None:
        self.method = method
        self.code = code
        self.classes = list(classes)
        self.vocabulary = vocabulary
        self.network = Network(load_torch(method), inputs.channels_of(method, code), len(vocabulary), len(classes))

    def probabilities(self, reports: Sequence[Report]) -> NDArray[np.float64]:
        """A row for each report, and a column for each of `classes`."""
        network = self.network
        found = np.empty((len(reports), len(self.classes)))
        with network.torch.inference_mode():
            for start in range(0, len(reports), _BATCH):
                some = reports[start : start + _BATCH]
                batch = {channel: [self._input(report, channel) for report in some] for channel in network.channels}
                found[start : start + _BATCH] = network.logits(batch).softmax(1).cpu().numpy()
        return found

    def evidence(self, report: Report) -> list[str]:
        """The title's words, the picture or the code whose removal most weakens the best guess."""
        network = self.network
        with network.torch.inference_mode():
            factors = {channel: network.factor(channel, [self._input(report, channel)]) for channel in network.channels}
            whole = network.fused(factors.values())
            best = int(whole.argmax())
            support: dict[str, float] = {}
            for channel in network.channels:
                if removals := self._removals(report, channel):
                    without = factors | {channel: network.factor(channel, list(removals.values()))}
                    losses = _log_odds(whole, best) - _log_odds(network.fused(without.values()), best)
                    support |= zip(removals, losses.tolist(), strict=True)
        ranked = sorted(support, key=support.__getitem__, reverse=True)
        return [part for part in ranked[:_MOST_EVIDENCE] if support[part] >= _LEAST_SUPPORT]

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Numbers and strings alone, so that they are saved without a pickle."""
        weights = self.network.layers.state_dict()
        return {
            "method": np.array(self.method),
            "code": np.array(self.code),
            "classes": np.array(self.classes, str),
            "vocabulary": np.array(self.vocabulary.stems, str),
            **{f"layers.{name}": tensor.cpu().numpy().copy() for name, tensor in weights.items()},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Cnn":
        """The inverse of `arrays`; other names are passed over."""
        method, code = _array(arrays, "method", "U", 0).item(), _array(arrays, "code", "b", 0).item()
        classes, stems = _array(arrays, "classes", "U", 1), _array(arrays, "vocabulary", "U", 1)
        if method not in inputs.METHODS:
            raise IssuefoldError(_DAMAGED.format("its method is unknown"))
        # Checked before the layers are made, as these two set their size.
        if not 2 <= len(classes) == len(_array(arrays, "layers.classes.weight", "f", 2)):
            raise IssuefoldError(_DAMAGED.format("its classes do not fit its layers"))
        if len(stems) > inputs.MOST_STEMS:
            raise IssuefoldError(_DAMAGED.format("its vocabulary is too large"))
        model = cls(method, code, classes.tolist(), Vocabulary(stems.tolist()))
        for name, tensor in model.network.layers.state_dict().items():
            weights = _array(arrays, f"layers.{name}", "f", tensor.ndim).astype(np.float32)
            if weights.shape != tensor.shape or not np.isfinite(weights).all():
                raise IssuefoldError(_DAMAGED.format(f"layers.{name} has the wrong size or values"))
            tensor.copy_(model.network.tensor(weights))
        return model

    def _input(self, report: Report, channel: Channel) -> Input:
        if channel == "picture":
            return inputs.pixels_of(report)
        return self.vocabulary.numbers(inputs.words_of(report, channel))

    def _removals(self, report: Report, channel: Channel) -> dict[str, Input]:
        """The channel's input without each part that could be named as evidence."""
        if channel == "picture":
            return {f"(the picture {shot.name})": None for shot in report.screenshots[:1]}
        if channel == "code":
            return {"(code)": None}
        title = [word.lower() for word in inputs.words_of(report, channel)]
        numbered = list(zip(title, self.vocabulary.numbers(title), strict=True))
        return {
            word: [inputs.PADDING if other == word else kept for other, kept in numbered]
            for word, number in numbered
            if number != inputs.UNKNOWN
        }


def _log_odds(logits: Tensor, best: int) -> Tensor:
    others = [at for at in range(logits.shape[1]) if at != best]
    return logits[:, best] - logits[:, others].logsumexp(1)


def _array(arrays: Mapping[str, NDArray[Any]], name: str, kind: str, dimensions: int) -> NDArray[Any]:
    found = np.asarray(arrays.get(name))
    if (found.dtype.kind, found.ndim) != (kind, dimensions):
        raise IssuefoldError(_DAMAGED.format(f"{name} is missing or of the wrong type"))
    return found
