"""The triage report: one HTML file that needs nothing outside itself."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

import jinja2

from issuefold.backlog import Triage, wording
from issuefold.errors import IssuefoldError

_MAX_PICTURE_BYTES = 1_000_000
_MAX_PICTURES_BYTES = 20_000_000
_PICTURE_TYPES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp", b"BM": "bmp"}


def write_report(triage: Triage, path: str | Path) -> None:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.globals |= {"wording": wording, "pictures": _Pictures(triage.screenshots).of}
    style, script = (
        files(__package__).joinpath("templates", name).read_text("utf-8") for name in ("report.css", "report.js")
    )
    policy = f"default-src 'none'; img-src data:; style-src {_allowed(style)}; script-src {_allowed(script)}"
    page = pages.get_template("report.html").render(triage=triage, style=style, script=script, policy=policy)
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(page, encoding="utf-8", newline="\n")
    except OSError as error:
        raise IssuefoldError(f"Cannot write {path} ({error.strerror}); name another file with --html.") from None


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


class _Pictures:
    """Screenshots as data addresses, first come first served, while the report has room."""

    def __init__(self, screenshots: dict[str, list[Path]]) -> None:
        self._screenshots = screenshots
        self._room = _MAX_PICTURES_BYTES

    def of(self, ref: str) -> list[str]:
        return [address for path in self._screenshots.get(ref, ()) if (address := self._embedded(path))]

    def _embedded(self, path: Path) -> str | None:
        try:
            if path.stat().st_size > min(_MAX_PICTURE_BYTES, self._room):
                return None
            data = path.read_bytes()
        except OSError:
            return None
        for start, kind in _PICTURE_TYPES.items():
            if data.startswith(start):
                self._room -= len(data)
                return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        return None
