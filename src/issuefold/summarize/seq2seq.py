"""An encoder-decoder model of `transformers`. Only this module needs the `neural` extra."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from issuefold.errors import IssuefoldError

_BEAMS = 4
# For a model that sets no limit of its own; the library's is 20 tokens.
_LONGEST_SUMMARY = 256
_NO_EXTRA = (
    "The method {method} needs PyTorch and Transformers. In issuefold's source folder, run "
    '`pip install ".[neural]"` or `uv sync --extra neural`.'
)


@dataclass(frozen=True)
class Family:
    """What sets a method apart. `window` is a section's length in tokens; `separator` ends each report."""

    method: str
    default_model: str
    architectures: tuple[str, ...]
    window: int
    prefix: str = ""
    separator: str = ""


class Model:
    """`name` is a Hugging Face repository or a folder. The weights are read only when there is text to generate."""

    def __init__(self, family: Family, name: str, announce: Callable[[str], None]) -> None:
        self.family = family
        self.name = name
        self._announce = announce
        try:
            # By name, so that type checks give the same answer with and without the extra.
            self._torch: Any = import_module("torch")
            self._transformers: Any = import_module("transformers")
        except ImportError as error:
            raise IssuefoldError(_NO_EXTRA.format(method=family.method)) from error
        if not Path(name).is_dir() and (name.startswith((".", "/", "~")) or Path(name).exists()):
            raise IssuefoldError(f"There is no folder {name}; give --model a Hugging Face name or a model's folder.")
        with self._explained():
            self._config = self._transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            if self._config.model_type not in family.architectures:
                raise IssuefoldError(
                    f"{name} is a {self._config.model_type} model, which the method {family.method} cannot run; "
                    f"give --model one like {family.default_model}."
                )
            self._tokenizer = self._transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        # Given no files, the library makes up a tokenizer that knows its special tokens and nothing else.
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids) + 4:
            raise IssuefoldError(f"{name} holds no tokenizer; save the model's tokenizer beside its weights.")
        if family.separator and family.separator not in self._tokenizer.get_vocab():
            raise IssuefoldError(f"{name} lacks the token {family.separator}; try --model {family.default_model}.")
        limits = (getattr(self._config, f"max_{part}position_embeddings", None) for part in ("", "encoder_"))
        self._window = min([family.window, *filter(None, limits)])
        self.room: int = self._window - len(self._tokenizer(family.prefix).input_ids)

    @cached_property
    def recipe(self) -> str:
        """All that the output depends on besides the input."""
        if Path(self.name).is_dir():
            files = [(path.name, path.stat()) for path in sorted(Path(self.name).iterdir()) if path.is_file()]
            listing = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]
            revision = hashlib.sha1(repr(listing).encode()).hexdigest()
        else:
            with self._explained():
                revision = Path(self._transformers.utils.cached_file(self.name, "config.json")).parent.name
        return f"{self.family.method} {revision} {_BEAMS} {_LONGEST_SUMMARY}"

    def load(self) -> None:
        """Call it before timing the model."""
        _ = self._network

    def token_starts(self, text: str) -> list[int]:
        """Where each token begins, when the text follows a space."""
        tokens = self._tokenizer(f" {text}", add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        return [max(0, start - 1) for start, _ in tokens.offset_mapping]

    def generate(self, sections: Sequence[str], *, is_short: bool) -> list[str]:
        """A summary of each. Short sections are spared the model's least length, which it would fill with junk."""
        network = self._network
        texts = [self.family.prefix + section for section in sections]
        inputs = self._tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=self._window,
            return_token_type_ids=False,
            return_tensors="pt",
        ).to(network.device)
        if self.family.separator:
            is_global = inputs.input_ids == self._tokenizer.convert_tokens_to_ids(self.family.separator)
            is_global[:, 0] = True
            inputs["global_attention_mask"] = is_global.long()
        try:
            with self._quiet(), self._torch.inference_mode():
                output = network.generate(**inputs, **({"min_length": 0} if is_short else {}))
        except self._torch.OutOfMemoryError as error:
            raise IssuefoldError(
                f"{self.name} does not fit in the GPU's free memory; set CUDA_VISIBLE_DEVICES= to use the CPU."
            ) from error
        return list(self._tokenizer.batch_decode(output, skip_special_tokens=True))

    @cached_property
    def _network(self) -> Any:
        torch = self._torch
        device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        self._announce(f"Loading {self.name} on the {'CPU' if device == 'cpu' else 'GPU'}.")
        with self._explained():
            network, loading = self._transformers.AutoModelForSeq2SeqLM.from_pretrained(
                self.name, trust_remote_code=False, output_loading_info=True
            )
            # The library would fill a missing layer with random numbers.
            if any(".layer" in key for key in loading["missing_keys"]):
                raise IssuefoldError(
                    f"{self.name} lacks some layers' weights; try --model {self.family.default_model}."
                )
            network.to(device).eval()
        # T5 keeps its summarization defaults apart from those of its other tasks.
        task = (getattr(self._config, "task_specific_params", None) or {}).get("summarization", {})
        search = network.generation_config
        search.update(**{name: value for name, value in task.items() if name != "prefix"})
        search.update(
            num_beams=_BEAMS,
            do_sample=False,
            max_length=search.max_length if (search.max_length or 0) > 20 else _LONGEST_SUMMARY,
            no_repeat_ngram_size=search.no_repeat_ngram_size or 3,
        )
        return network

    @contextmanager
    def _quiet(self) -> Iterator[None]:
        """The library's advice is for programmers."""
        logging = self._transformers.logging
        level = logging.get_verbosity()
        logging.set_verbosity_error()
        try:
            yield
        finally:
            logging.set_verbosity(level)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._quiet():
                yield
        except IssuefoldError:
            raise
        except Exception as error:  # The hub client, the file formats and PyTorch each raise their own.
            method, name = self.family.method, self.name
            if Path(name).is_dir():
                reason = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
                raise IssuefoldError(
                    f"The folder {name} holds no whole {method} model ({reason}); "
                    f"fill it with `hf download {self.family.default_model} --local-dir {name}`."
                ) from error
            raise IssuefoldError(
                f"Could not load the model {name}; check the name and your connection, or fetch it elsewhere with "
                f"`hf download {name} --local-dir {method}-model` and add `--model {method}-model`."
            ) from error
