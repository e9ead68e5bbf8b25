"""The templates that the report and the review page share."""

from importlib.resources import files
from urllib.parse import urlencode

import jinja2

from issuefold.backlog import wording
from issuefold.web import charts

_PICTURE_TYPES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp", b"BM": "bmp"}


def templates(*, served: bool) -> jinja2.Environment:
    """In a `served` page, keys and quotes lead to the page's own screens; in the report, to the tracker."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.globals |= {"wording": wording, "charts": charts, "served": served, "address": address}
    return pages


def assets(*names: str) -> str:
    return "".join(files(__package__).joinpath("templates", *name.split("/")).read_text("utf-8") for name in names)


def address(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def picture_type(data: bytes) -> str | None:
    """The media type, if the bytes are a picture that can hold no script."""
    return next((f"image/{kind}" for start, kind in _PICTURE_TYPES.items() if data.startswith(start)), None)
