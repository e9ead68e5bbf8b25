"""The sentence encoder: an ONNX model that ships in the package, or another one by name."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from issuefold.errors import IssuefoldError

Vectors = NDArray[np.float16]

DEFAULT_ENCODER = "default"
SHIPPED_FOLDER = Path(__file__).with_name("minilm")
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
MAX_TOKENS = 96
# The shipped model ends each vector with what it makes of the report's purpose, and its log-odds of the three kinds.
INTENT_WIDTH = 32
_KINDS = 3
_WAY_OUT = "add --encoder none to work without one"
_loading = Lock()


class Encoder:
    """`name` is "default", a Hugging Face repository, or a folder laid out like one."""

    def __init__(self, name: str = DEFAULT_ENCODER, announce: Callable[[str], None] = lambda _: None) -> None:
        self.name = name
        self.is_shipped = name == DEFAULT_ENCODER
        self._announce = announce

    @cached_property
    def revision(self) -> str:
        if self.is_shipped:
            return (SHIPPED_FOLDER / "revision").read_text(encoding="ascii").strip()
        return hashlib.sha1(b"".join(path.read_bytes() for path in self._paths)).hexdigest()

    def digest(self, text: str) -> bytes:
        """The cache key of the text's vector."""
        return hashlib.blake2b(f"{self.revision} {MAX_TOKENS} {text}".encode(), digest_size=16).digest()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row for each text. They run one by one, since an int8 model's output depends on batch mates."""
        with _loading:
            tokenizer, session = _model(self.revision, *self._paths)
        wanted = {tensor.name for tensor in session.get_inputs()}
        vectors = []
        for text in texts:
            ids = np.array([tokenizer.encode(text).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            tokens, *more = (output[0] for output in session.run(None, {name: inputs[name] for name in wanted}))
            mean = tokens.mean(axis=0)
            vectors.append(np.concatenate([mean / np.linalg.norm(mean), *(more if self.is_shipped else ())]))
        return np.array(vectors, np.float16)

    def meaning(self, vectors: Vectors) -> Vectors:
        """The unit vectors that say what each text is about."""
        return vectors[:, : -INTENT_WIDTH - _KINDS] if self.is_shipped else vectors

    def intent(self, vectors: Vectors) -> Vectors | None:
        return vectors[:, -INTENT_WIDTH - _KINDS :] if self.is_shipped else None

    @cached_property
    def _paths(self) -> list[Path]:
        folder = SHIPPED_FOLDER if self.is_shipped else Path(self.name)
        if not folder.is_dir():
            return [self._download(file) for file in FILES]
        paths = [folder / file for file in FILES]
        if not all(path.is_file() for path in paths):
            raise IssuefoldError(f"An encoder's folder holds {' and '.join(FILES)}; mend {folder}, or {_WAY_OUT}.")
        return paths

    def _download(self, file: str) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            if isinstance(cached := try_to_load_from_cache(self.name, file), str):
                return Path(cached)
            self._announce(f"Downloading {file} of the sentence encoder {self.name}, once.")
            return Path(hf_hub_download(self.name, file))
        except Exception as error:  # The hub client raises its own, its HTTP library's and the system's errors.
            raise IssuefoldError(
                f"Could not download the encoder {self.name}; check the name and your connection, or {_WAY_OUT}."
            ) from error


def encode_by_name(name: str, revision: str, texts: Sequence[str]) -> Vectors:
    """For a worker, which may be on another machine."""
    return _named(name, revision).encode(texts)


@lru_cache(maxsize=1)
def _named(name: str, revision: str) -> Encoder:
    encoder = Encoder(name)
    if encoder.revision != revision:
        raise IssuefoldError(f"A worker has another version of the encoder {name}; install the same one everywhere.")
    return encoder


@lru_cache(maxsize=1)
def _model(_revision: str, tokenizer_path: Path, model_path: Path) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        tokenizer = Tokenizer.from_file(str(tokenizer_path))
        session = onnxruntime.InferenceSession(model_path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Both libraries raise plain Exception.
        raise IssuefoldError(
            f"The encoder in {tokenizer_path.parent} is damaged; fetch it again, or {_WAY_OUT}."
        ) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer, session
