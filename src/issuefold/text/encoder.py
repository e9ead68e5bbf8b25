"""The sentence encoder: an ONNX model, fetched once by name."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from issuefold.errors import IssuefoldError

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
_PINNED = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_MAX_TOKENS = 96
_WAY_OUT = "add --encoder none to work without it"


class Encoder:
    """`name` is a Hugging Face repository, or a folder laid out like one."""

    def __init__(self, name: str = DEFAULT_ENCODER, announce: Callable[[str], None] = lambda _: None) -> None:
        self.name = name
        self._announce = announce

    @cached_property
    def revision(self) -> str:
        if self.name in _PINNED:
            return _PINNED[self.name]
        return hashlib.sha1(b"".join(path.read_bytes() for path in self._paths)).hexdigest()

    def digest(self, text: str) -> bytes:
        """The cache key of the text's vector."""
        return hashlib.blake2b(f"{self.revision} {_MAX_TOKENS} {text}".encode(), digest_size=16).digest()

    def load(self) -> None:
        """Call it before sharing the encoder between threads."""
        _ = self._model

    def encode(self, texts: Sequence[str]) -> NDArray[np.float16]:
        """Unit vectors. Texts run one by one, since an int8 model's output depends on batch mates."""
        tokenizer, session = self._model
        wanted = {tensor.name for tensor in session.get_inputs()}
        vectors = []
        for text in texts:
            ids = np.array([tokenizer.encode(text).ids], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            mean = session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0)
            vectors.append(mean / np.linalg.norm(mean))
        return np.array(vectors, np.float16)

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer_path, model_path = self._paths
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            tokenizer = Tokenizer.from_file(str(tokenizer_path))
            session = onnxruntime.InferenceSession(model_path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Both libraries raise plain Exception.
            raise IssuefoldError(
                f"The encoder in {tokenizer_path.parent} is damaged; delete it, or {_WAY_OUT}."
            ) from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        return tokenizer, session

    @cached_property
    def _paths(self) -> list[Path]:
        if not Path(self.name).is_dir():
            return [self._download(file) for file in _FILES]
        paths = [Path(self.name, file) for file in _FILES]
        if not all(path.is_file() for path in paths):
            raise IssuefoldError(f"An encoder's folder holds {' and '.join(_FILES)}; mend {self.name}, or {_WAY_OUT}.")
        return paths

    def _download(self, file: str) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        revision = _PINNED.get(self.name)
        try:
            if isinstance(cached := try_to_load_from_cache(self.name, file, revision=revision), str):
                return Path(cached)
            self._announce(f"Downloading {file} of the sentence encoder {self.name}, once.")
            return Path(hf_hub_download(self.name, file, revision=revision))
        except Exception as error:  # The hub client raises its own, its HTTP library's and the system's errors.
            raise IssuefoldError(
                f"Could not download the encoder {self.name}; check the name and your connection, or {_WAY_OUT}."
            ) from error
