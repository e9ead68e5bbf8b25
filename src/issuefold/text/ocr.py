"""Reads the text in a picture, with the models that come in rapidocr's wheel."""

import math
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from issuefold.errors import IssuefoldError
from issuefold.text.layout import Piece, laid_out
from issuefold.text.picture import open_picture
from issuefold.text.picture_kind import kind_of
from issuefold.text.screenshot import Reading

# Raise the number when a picture's reading changes, so that stores read their pictures again.
OCR_REVISION = f"1 rapidocr {version('rapidocr')}"

# Text is sought in a copy of about 960 x 600. A large picture is only halved, as far as the two limits allow.
_USUAL_PIXELS = 960 * 600
_LEAST_SCALE = 0.5
_MOST_PIXELS = 2_500_000
_LONGEST_SIDE = 12_000
# Lines lower than this in the copy are found in pieces, so they are sought again in a larger one.
_SMALL_LINE = 11.5
# So many blank pixels are kept around anything that is not faint.
_BLANK = 32
_FAINT = 16
_MARGIN = 8
_LINE_HEIGHT = 48
# Narrow lettering loses letters, so a doubtful line is read again, widened.
_SURE = 0.9
_WIDENED = 1.4
_LEGIBLE = 0.6
# Widths in line heights, each about 2.5 characters: of one line, of a picture's text, and of what is read again.
_LONGEST_LINE = 160
_MOST_TEXT = 1600
_MOST_REREAD = 60

_Corners = NDArray[np.float64]
_worker = threading.local()


def read_picture(data: bytes) -> Reading:
    """A pure function of the bytes. It uses one core, and each thread or process that calls it loads its own engine."""
    picture = open_picture(data)
    text = laid_out(_pieces(picture))
    return Reading(text, kind_of(text, picture))


def _pieces(picture: Image.Image) -> list[Piece]:
    pieces = []
    room: float = _MOST_REREAD
    for corners in _affordable(_boxes(picture)):
        score, text = _recognised(picture, corners, 1)
        if score < _SURE and len(text) > 12 and room > 0:
            room -= _length(corners)
            score, text = max((score, text), _recognised(picture, corners, _WIDENED))
        if text and score >= _LEGIBLE:
            (left, _), (right, _) = corners.min(axis=0), corners.max(axis=0)
            pieces.append(Piece(text, left, right, corners[:, 1].mean(), _size(corners)[1]))
    return pieces


def _boxes(picture: Image.Image) -> list[_Corners]:
    """Each run of text's corners, clockwise from the top left; the topmost run is first."""
    # Blank stretches cost time, and the network misses a lone line among them.
    grey = np.asarray(picture.convert("L"))
    rows, columns = _busy(grey), _busy(grey.T)
    boxes = _sought(Image.fromarray(np.asarray(picture)[rows][:, columns]))
    for box in boxes:
        for axis, kept in enumerate((columns, rows)):
            box[:, axis] = np.interp(box[:, axis], np.arange(len(kept) + 1), [*kept, kept[-1] + 1])
    return [box for box in boxes if min(_size(box)) >= 4 and _length(box) > 0.5]


def _busy(grey: NDArray[np.uint8]) -> NDArray[np.intp]:
    """The rows near the top, or near an edge of something."""
    steps = (np.maximum(grey[1:], grey[:-1]) - np.minimum(grey[1:], grey[:-1])).max(axis=1)
    is_edge = np.concatenate([[True], steps > _FAINT])
    return np.flatnonzero(np.convolve(is_edge, np.ones(2 * _BLANK + 1))[_BLANK:-_BLANK])


def _sought(picture: Image.Image) -> list[_Corners]:
    pixels = picture.width * picture.height
    largest = min(1, math.sqrt(_MOST_PIXELS / pixels), _LONGEST_SIDE / max(picture.size))
    scale = min(max(math.sqrt(_USUAL_PIXELS / pixels), _LEAST_SCALE), largest)
    boxes = _detected(picture, scale)
    if boxes and 1.25 * scale < largest and scale * np.quantile([_size(box)[1] for box in boxes], 0.25) < _SMALL_LINE:
        return _detected(picture, min(1.5 * scale, largest))
    return boxes


def _detected(picture: Image.Image, scale: float) -> list[_Corners]:
    width, height = (max(1, round(side * scale)) for side in picture.size)
    small = np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC))
    # The network takes multiples of 32, and misses text that touches the edge.
    padded = np.empty([-(-(side + 2 * _MARGIN) // 32) * 32 for side in (height, width)] + [3], np.uint8)
    padded[:] = np.median(np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]]), axis=0)
    padded[_MARGIN : _MARGIN + height, _MARGIN : _MARGIN + width] = small
    found = _engine()(padded[:, :, ::-1], use_det=True, use_rec=False).boxes
    stretch = np.divide(picture.size, (width, height))
    return [np.clip((box - _MARGIN) * stretch, 0, picture.size) for box in ([] if found is None else found)]


def _affordable(boxes: list[_Corners]) -> list[_Corners]:
    """Of too much text, the top and the bottom: a log's error is seldom in its middle."""
    order = np.argsort([min(at, len(boxes) - 1 - at) for at in range(len(boxes))], kind="stable")
    spent = np.cumsum([_length(boxes[at]) + 1 for at in order])
    return [boxes[at] for at in order[spent <= _MOST_TEXT]]


def _size(corners: _Corners) -> tuple[float, float]:
    return math.dist(corners[0], corners[1]), math.dist(corners[0], corners[3])


def _length(corners: _Corners) -> float:
    width, height = _size(corners)
    return min(width / height, _LONGEST_LINE)


def _recognised(picture: Image.Image, corners: _Corners, widening: float) -> tuple[float, str]:
    width, height = _size(corners)
    kept = _length(corners) * height
    starts = corners[[0, 3]]
    ends = starts + (corners[[1, 2]] - starts) * kept / width
    quad = np.concatenate([starts, ends[::-1]]).ravel().tolist()
    line = picture.transform((round(kept), round(height)), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)
    line = line.resize((round(_length(corners) * _LINE_HEIGHT * widening), _LINE_HEIGHT), Image.Resampling.BICUBIC)
    read = _engine().recognize_txt([np.asarray(line)[:, :, ::-1]])
    return float(read.scores[0]), " ".join(read.txts[0].split())


def _engine() -> Any:
    if not hasattr(_worker, "engine"):
        import onnxruntime
        import rapidocr

        onnxruntime.disable_telemetry_events()
        # Without a path, rapidocr downloads a model that it misses.
        folder = Path(rapidocr.__file__).parent / "models"
        detector, recogniser = (max(folder.glob(f"*_{job}_*.onnx"), default=None) for job in ("det", "rec"))
        if not (detector and recogniser):
            raise IssuefoldError(f"The OCR models are missing from {folder}; install rapidocr again.")
        _worker.engine = rapidocr.RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Det.model_path": str(detector),
                "Det.limit_type": "max",
                "Det.limit_side_len": 2 * _LONGEST_SIDE,
                # The defaults lose the ends of small lines.
                "Det.thresh": 0.15,
                "Det.box_thresh": 0.35,
                "Rec.model_path": str(recogniser),
                # By default a short label is padded to 320 pixels, and costs as much.
                "Rec.rec_img_shape": [3, _LINE_HEIGHT, _LINE_HEIGHT],
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
                "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            }
        )
    return _worker.engine
