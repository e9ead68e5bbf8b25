"""The triage report: one HTML file that needs nothing outside itself."""

import base64
import hashlib
from pathlib import Path

from issuefold.backlog import Triage
from issuefold.backlog.saving import write_whole
from issuefold.errors import IssuefoldError
from issuefold.web import pages

_MAX_PICTURE_BYTES = 1_000_000
_MAX_PICTURES_BYTES = 20_000_000


def write_report(triage: Triage, path: str | Path) -> None:
    templates = pages.templates(served=False)
    templates.globals["pictures"] = _Pictures(triage.screenshots).of
    style, script = pages.assets("shared.css", "report.css"), pages.assets("report.js")
    policy = f"default-src 'none'; img-src data:; style-src {_allowed(style)}; script-src {_allowed(script)}"
    page = templates.get_template("report.html").render(triage=triage, style=style, script=script, policy=policy)
    try:
        write_whole(Path(path), page.encode())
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
        if not (kind := pages.picture_type(data)):
            return None
        self._room -= len(data)
        return f"data:{kind};base64,{base64.b64encode(data).decode()}"
