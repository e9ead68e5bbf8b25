"""The layers. Their sizes are those of the authors' later code, chang26/MulDIC."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from issuefold.classify.cnn.inputs import PADDING, Channel, Pixels
from issuefold.errors import IssuefoldError

# A tensor. PyTorch is imported by name, so that type checks give the same answer with and without the extra.
Tensor = Any
# One report's input to a channel: word numbers or pixels, or None when it has none.
Input = list[int] | Pixels | None

_EMBEDDING = 300
_FILTERS = 64
_FILTER_WIDTHS = (2, 3, 4, 5)
_COMMON = 256
_DROPOUT = 0.5


def load_torch(method: str) -> Any:
    try:
        return import_module("torch")
    except ImportError as error:
        raise IssuefoldError(
            f"The method {method} needs PyTorch. In issuefold's source folder, run "
            '`pip install ".[neural]"` or `uv sync --extra neural`.'
        ) from error


class Network:
    """Each channel gives a factor, which is all ones for a report that lacks it. Their product is classified."""

    def __init__(self, torch: Any, channels: Sequence[Channel], words: int, classes: int) -> None:
        self.torch = torch
        self.channels = channels
        self.device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        nn = torch.nn
        layers = {"classes": nn.Linear(_COMMON, classes)}
        if texts := [channel for channel in channels if channel != "picture"]:
            layers["words"] = nn.Embedding(words, _EMBEDDING, PADDING)
            # Vectors of the default length would hardly move in a few epochs.
            layers["words"].weight.data *= 0.1
            layers["phrases"] = nn.ModuleList(
                nn.Conv1d(_EMBEDDING, _FILTERS, width, padding=width - 1) for width in _FILTER_WIDTHS
            )
            for channel in texts:
                layers[channel] = nn.Sequential(
                    nn.Dropout(_DROPOUT), nn.Linear(_FILTERS * len(_FILTER_WIDTHS), _COMMON)
                )
        if "picture" in channels:
            layers["picture"] = nn.Sequential(
                *(nn.Conv2d(3, 16, 5), nn.MaxPool2d(5), nn.ReLU()),
                *(nn.Conv2d(16, 32, 5), nn.MaxPool2d(5), nn.ReLU()),
                *(nn.Conv2d(32, 64, 5), nn.ReLU()),
                *(nn.Flatten(), nn.Dropout(_DROPOUT), nn.Linear(64 * 5 * 5, _COMMON)),
            )
        self.layers = nn.ModuleDict(layers).to(self.device).eval()

    def logits(self, batch: dict[Channel, list[Input]]) -> Tensor:
        return self.fused(self.factor(channel, inputs) for channel, inputs in batch.items())

    def fused(self, factors: Iterable[Tensor]) -> Tensor:
        product: Tensor = 1
        for factor in factors:
            product = product * factor
        # Less one, so that a report with no input at all gets the layer's bias.
        return self.layers["classes"](product - 1)

    def factor(self, channel: Channel, inputs: Sequence[Input]) -> Tensor:
        ones = self.torch.ones(len(inputs), _COMMON, device=self.device)
        present = {at: given for at, given in enumerate(inputs) if given is not None and len(given)}
        if not present:
            return ones
        seen = (self._pictures if channel == "picture" else self._phrases)(list(present.values()))
        return ones.index_add(0, self.tensor(list(present)), self.layers[channel](seen))

    def tensor(self, values: Any) -> Tensor:
        return self.torch.as_tensor(values, device=self.device)

    def _pictures(self, pictures: list[Any]) -> Tensor:
        return self.tensor(np.stack(pictures)).permute(0, 3, 1, 2).float() / 127.5 - 1

    def _phrases(self, texts: list[Any]) -> Tensor:
        """Each filter's best match. Places past a text's end are masked, so its batch mates change nothing."""
        longest = max(map(len, texts))
        vectors = self.layers["words"](self.tensor([text + [PADDING] * (longest - len(text)) for text in texts]))
        spare = self.tensor([[longest - len(text)] for text in texts])
        best = []
        for filters in self.layers["phrases"]:
            matches = filters(vectors.transpose(1, 2)).relu()
            is_inside = self.torch.arange(matches.shape[2], device=self.device) < matches.shape[2] - spare
            best.append((matches * is_inside[:, None]).amax(2))
        return self.torch.cat(best, 1)
