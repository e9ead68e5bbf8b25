"""Trained models as files: NumPy archives of plain arrays, with a header that names the format."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec
import numpy as np

from issuefold.backlog.saving import write_whole
from issuefold.backlog.shelf import Shelf
from issuefold.classify.families import Family
from issuefold.classify.trained import FamilyModel, Mix, Views
from issuefold.duplicates import ranker
from issuefold.errors import IssuefoldError
from issuefold.store.models import ModelName
from issuefold.text.encoder import Encoder

if TYPE_CHECKING:
    from issuefold.classify.cnn import Cnn

# A released format is never changed: raise this, and go on reading the earlier ones.
FORMAT = 1
MAX_BYTES = 2_000_000_000
_HEADER = "issuefold"


class _Version(msgspec.Struct):
    format: int


class _Header(_Version):
    holds: Literal["labels", "cnn", "ranker"]
    families: list[Family] = []
    encoder: str | None = None


class LabelModels(NamedTuple):
    """The first family gives the best guess. `encoder` is the revision whose vectors they learned from."""

    families: list[FamilyModel]
    encoder: str | None


class PaperModel(NamedTuple):
    family: Family
    network: "Cnn"


def packed(model: LabelModels | PaperModel | ranker.Ranker) -> bytes:
    arrays: dict[str, Any] = {}
    if isinstance(model, LabelModels):
        header = _Header(FORMAT, "labels", [one.family for one in model.families], model.encoder)
        for at, one in enumerate(model.families):
            arrays |= {f"{at}.{name}": array for name, array in asdict(one.views).items()}
            arrays |= {f"{at}.need.{name}": array for name, array in asdict(one.need).items()} if one.need else {}
            arrays |= {
                f"{at}.{n}.{name}": array for n, mix in enumerate(one.mixes) for name, array in mix._asdict().items()
            }
    elif isinstance(model, PaperModel):
        header, arrays = _Header(FORMAT, "cnn", [model.family]), model.network.arrays()
    else:
        header, arrays = _Header(FORMAT, "ranker"), asdict(model)
    file = io.BytesIO()
    arrays[_HEADER] = np.frombuffer(msgspec.json.encode(header), np.uint8)
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def check_place(path: Path) -> None:
    """Before the work, so that neither it nor somebody's other file is lost."""
    if path.is_dir():
        raise IssuefoldError(f"{path} is a folder; give --out the name of a file.")
    if path.exists() and path.stat().st_size:
        try:
            with path.open("rb") as file:
                _opened(file, str(path))
        except IssuefoldError:
            raise IssuefoldError(f"{path} is not a model, and would be overwritten; give --out another name.") from None


def write(path: Path, model: LabelModels | PaperModel) -> None:
    try:
        write_whole(path, packed(model))
    except OSError as error:
        raise IssuefoldError(f"Cannot write {path} ({error.strerror}); name another file with --out.") from None


def read_labeller(path: Path) -> LabelModels | PaperModel:
    try:
        with path.open("rb") as file:
            return _labeller(file, str(path))
    except OSError as error:
        raise IssuefoldError(f"Cannot read the model {path} ({error.strerror}); `issuefold train` makes one.") from None


def stored_labeller(shelf: Shelf, scope: str) -> LabelModels | PaperModel | None:
    file = shelf.models.get("labels", scope)
    return _labeller(io.BytesIO(file), "The store's model") if file else None


def ranker_name(encoder: Encoder | None) -> ModelName:
    return "ranker" if encoder else "ranker without encoder"


def stored_ranker(shelf: Shelf, scope: str, encoder: Encoder | None) -> ranker.Ranker:
    """The project's own, or else the shipped one."""
    if file := shelf.models.get(ranker_name(encoder), scope):
        _, arrays = _opened(io.BytesIO(file), "The store's ranker")
        return ranker.Ranker(**arrays)
    return ranker.shipped(encoder is not None)


def _labeller(file: Any, name: str) -> LabelModels | PaperModel:
    header, arrays = _opened(file, name)
    try:
        if header.holds == "cnn":
            from issuefold.classify.cnn import Cnn

            return PaperModel(header.families[0], Cnn.from_arrays(arrays))
        models = [_family_model(family, f"{at}.", arrays) for at, family in enumerate(header.families)]
        return LabelModels([models[0], *models[1:]], header.encoder)
    except (LookupError, ValueError):
        raise IssuefoldError(f"{name} is damaged; train it again.") from None


def _family_model(family: Family, prefix: str, arrays: Mapping[str, Any]) -> FamilyModel:
    def views_at(prefix: str) -> Views:
        return Views(**{field.name: arrays[prefix + field.name] for field in fields(Views)})

    views, need = views_at(prefix), views_at(f"{prefix}need.") if f"{prefix}need.hashes" in arrays else None
    count = 2 if f"{prefix}1.weights" in arrays else 1
    mixes = [Mix(*(arrays[f"{prefix}{n}.{name}"] for name in Mix._fields)) for n in range(count)]
    if views.phrase_weights.shape != (len(views.hashes), len(family.labels)):
        raise ValueError(family.name)
    return FamilyModel(family, views, mixes, need)


def _opened(file: Any, name: str) -> tuple[_Header, dict[str, Any]]:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise IssuefoldError(f"{name} is too large for a model (over {MAX_BYTES // 10**9} GB unpacked).")
        file.seek(0)
        with np.load(file, allow_pickle=False) as held:
            header = held[_HEADER].tobytes()
            if (version := msgspec.json.decode(header, type=_Version).format) > FORMAT:
                raise IssuefoldError(f"{name} was written by a newer issuefold (format {version}); upgrade to use it.")
            return msgspec.json.decode(header, type=_Header), {key: held[key] for key in held if key != _HEADER}
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, MemoryError, msgspec.MsgspecError):
        raise IssuefoldError(f"{name} is not a model that `issuefold train` wrote, or it is damaged.") from None
