"""Decodes an attached picture, or says why it cannot."""

import io
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import BmpImagePlugin, GifImagePlugin, Image, ImageOps, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from issuefold.errors import IssuefoldError

# GitHub takes pictures of up to 10 MB, and an 8K screen has 33 million pixels.
MAX_BYTES = 50_000_000
MAX_PIXELS = 64_000_000
MAX_SIDE = 100_000

# Called directly, since `Image.open` prints a warning of its own about a large picture.
_DECODERS: dict[bytes, Callable[[io.BytesIO], Image.Image]] = {
    rb"\x89PNG": PngImagePlugin.PngImageFile,
    rb"\xff\xd8\xff": JpegImagePlugin.JpegImageFile,
    rb"GIF8[79]a": GifImagePlugin.GifImageFile,
    rb"RIFF....WEBP": WebPImagePlugin.WebPImageFile,
    rb"BM....\0\0": BmpImagePlugin.BmpImageFile,
}
# MP4 and QuickTime (HEIC and AVIF stills share their box), WebM, AVI, Flash, Ogg, MPEG and Windows Media.
_VIDEO = re.compile(
    rb"....(?:ftyp(?!hei|mif1|avif)|moov|mdat|wide)|\x1a\x45\xdf\xa3|RIFF....AVI |FLV\x01|OggS|\0\0\x01[\xb3\xba]"
    rb"|\x30\x26\xb2\x75",
    re.S,
)
_TOO_MANY_PIXELS = f"it is too large (over {MAX_PIXELS // 10**6} million pixels, or {MAX_SIDE:,} on a side)"


class UnreadablePictureError(IssuefoldError):
    """Its message is a clause, such as "it is a video", to follow the file's name."""


def picture_bytes(path: str | Path) -> bytes:
    """The file's content, but never more than it takes to see that it is too large."""
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UnreadablePictureError(f"it cannot be opened ({error.strerror})") from error


def open_picture(data: bytes) -> Image.Image:
    """The first frame in RGB, upright and opaque. The bytes tell the format."""
    if _VIDEO.match(data):
        raise UnreadablePictureError("it is a video")
    decoder = next((decoder for start, decoder in _DECODERS.items() if re.match(start, data, re.S)), None)
    if decoder is None:
        raise UnreadablePictureError("it is not a PNG, JPEG, GIF, WebP or BMP picture" if data else "it is empty")
    if len(data) > MAX_BYTES:
        raise UnreadablePictureError(f"it is too large (over {MAX_BYTES // 10**6} MB)")
    try:
        picture = decoder(io.BytesIO(data))
        if picture.width * picture.height > MAX_PIXELS or max(picture.size) > MAX_SIDE:
            raise UnreadablePictureError(_TOO_MANY_PIXELS)
        ImageOps.exif_transpose(picture, in_place=True)
        return _opaque(picture)
    except UnreadablePictureError:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadablePictureError(_TOO_MANY_PIXELS) from error
    except Exception as error:  # Each decoder raises its own, from SyntaxError to struct.error.
        raise UnreadablePictureError("it is corrupt or cut short") from error


def _opaque(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white.
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    picture = picture.convert("RGBA")
    # Light lettering on nothing would vanish on white.
    light, _ = picture.convert("LA").resize((1, 1), Image.Resampling.BOX).tobytes()
    opacity = picture.getchannel("A")
    is_lettering = sum(opacity.histogram()[128:]) * 3 < picture.width * picture.height
    ground = Image.new("RGB", picture.size, "black" if is_lettering and light > 160 else "white")
    ground.paste(picture, mask=opacity)
    return ground
