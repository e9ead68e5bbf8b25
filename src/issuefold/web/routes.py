"""The review page's screens and actions: each turns a request into one call of the desk."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from issuefold.backlog import wording
from issuefold.backlog.markdown import as_markdown
from issuefold.backlog.review.desk import Desk, NotReadyError
from issuefold.backlog.review.questions import Answer
from issuefold.backlog.review.results import Decided
from issuefold.backlog.review.views import Place
from issuefold.errors import IssuefoldError
from issuefold.text.picture import UnreadablePictureError, open_picture, picture_bytes
from issuefold.web import pages

T = TypeVar("T")

MAX_REQUEST_BYTES = 70_000_000
MAX_PICTURES = 5
MAX_PICTURE_BYTES = 10_000_000
_PAGE_ROWS = 50

Count = Annotated[int, Meta(ge=0, le=10**9)]


class Query(Struct):
    """Whatever an address can say."""

    key: str = ""
    action: str = ""
    q: str = ""
    part: str = ""
    start: Count = 0
    end: Count = 0
    at: Count = 0


class Answered(Struct):
    key: str
    answer: Answer = "accept"
    version: int | None = None
    unticked: set[str] = set()
    canonical: str | None = None
    reply: str | None = None


class Ruled(Struct):
    verdict: Literal["duplicate", "not-duplicate", "canonical", "remove"]
    key: str
    of: str | None = None


class Undone(Struct):
    ids: list[str] = []


class Picture(Struct):
    name: str
    data: bytes


class Draft(Struct):
    words: str = ""
    pictures: list[Picture] = []


def application(desk: Desk) -> Starlette:
    screens = _Screens(desk)
    read: dict[str, Callable[[Query], Response]] = {
        "/": screens.queue,
        "/issue": screens.issue,
        "/group": screens.group,
        "/groups": screens.groups,
        "/trends": lambda _: screens.page("trends", trends=desk.trends()),
        "/decisions": screens.decisions,
        "/search": screens.search,
        "/check": lambda _: screens.page("check", most=MAX_PICTURES, size=MAX_PICTURE_BYTES),
        "/picture": screens.picture,
        "/status": lambda _: screens.status(),
        "/review.css": _asset("text/css", "shared.css", "review/review.css"),
        "/review.js": _asset("text/javascript", "review/review.js", "review/check.js"),
    }
    routes = [
        *(Route(path, _endpoint(screen, Query)) for path, screen in read.items()),
        Route("/answer", _endpoint(screens.answer, Answered), methods=["POST"]),
        Route("/decide", _endpoint(screens.decide, Ruled), methods=["POST"]),
        Route("/undo", _endpoint(screens.undo, Undone), methods=["POST"]),
        Route("/together", _endpoint(screens.together, Answered), methods=["POST"]),
        Route("/examine", _endpoint(screens.examine, Draft), methods=["POST"]),
    ]
    failures = dict.fromkeys((IssuefoldError, msgspec.DecodeError, HTTPException, Exception), screens.failure)
    return Starlette(routes=routes, exception_handlers=failures, max_body_size=MAX_REQUEST_BYTES)


def _endpoint(respond: Callable[[T], Response], shape: type[T]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        if request.method == "POST":
            asked = msgspec.json.decode((await request.body()).decode(errors="replace"), type=shape)
        else:
            asked = msgspec.convert(dict(request.query_params), shape, strict=False)
        return await run_in_threadpool(respond, asked)

    return endpoint


def _asset(kind: str, *names: str) -> Callable[[Query], Response]:
    text = pages.assets(*names)
    return lambda _: Response(text, media_type=kind)


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


class _Screens:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._templates = pages.templates(served=True)

    def page(self, name: str, status: int = 200, **shown: object) -> Response:
        template = self._templates.get_template(f"review/{name}.html")
        return HTMLResponse(template.render(desk=self._desk, screen=name, **shown), status)

    def failure(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, message = error.status_code, f"{error.detail}."
        elif isinstance(error, IssuefoldError):
            status, message = 409 if request.method == "POST" else 404, str(error)
        elif isinstance(error, msgspec.DecodeError):
            status, message = 400, f"That request makes no sense here ({error})."
        else:
            status, message = 500, "issuefold failed; the terminal says why."
        if request.method == "POST":
            return _json({"error": message}, status)
        if isinstance(error, NotReadyError):
            return self.page("waiting", message=message)
        return self.page("problem", status, message=message)

    def status(self) -> Response:
        desk = self._desk
        return _json({**desk.work._asdict(), "outlined": bool(desk.scopes), "ready": desk.ready.is_set()})

    def queue(self, query: Query) -> Response:
        return self.page("queue", queue=self._desk.queue(query.key, query.action), action=query.action)

    def issue(self, query: Query) -> Response:
        issue, group, is_waiting = self._desk.issue(query.key, Place(query.part, (query.start, query.end)))
        return self.page("issue", issue=issue, group=group, is_waiting=is_waiting)

    def group(self, query: Query) -> Response:
        group = self._desk.group(query.key)
        return self.page("group", group=group, markdown=as_markdown(group.brief))

    def groups(self, query: Query) -> Response:
        groups, total = self._desk.groups(query.at, _PAGE_ROWS)
        return self.page("groups", groups=groups, total=total, at=query.at, rows=_PAGE_ROWS)

    def decisions(self, query: Query) -> Response:
        made, total = self._desk.decisions(query.at, _PAGE_ROWS)
        return self.page("decisions", made=made, total=total, at=query.at, rows=_PAGE_ROWS)

    def search(self, query: Query) -> Response:
        if ref := self._desk.named(query.q):
            return RedirectResponse(pages.address("/issue", key=ref), 303)
        return self.page("search", words=query.q, matches=self._desk.search(query.q) if query.q.strip() else [])

    def picture(self, query: Query) -> Response:
        path = self._desk.picture(query.key, query.at)
        data = picture_bytes(path) if path else b""
        if not (kind := pages.picture_type(data)):
            raise IssuefoldError("That is not a picture.")
        return Response(data, media_type=kind)

    def answer(self, said: Answered) -> Response:
        options: dict[str, Any] = msgspec.structs.asdict(said)
        return _told(self._desk.answer(**options))

    def decide(self, said: Ruled) -> Response:
        return _told(self._desk.decide(said.verdict, said.key, said.of))

    def undo(self, said: Undone) -> Response:
        return _told(self._desk.take_back(*said.ids), "Undone: ")

    def together(self, said: Answered) -> Response:
        return self.page("together", brief=self._desk.brief_together(said.key, said.unticked, said.canonical))

    def examine(self, draft: Draft) -> Response:
        if not (draft.words.strip() or draft.pictures):
            raise IssuefoldError("Paste a report or drop a screenshot first.")
        if len(draft.pictures) > MAX_PICTURES:
            raise IssuefoldError(f"The limit is {MAX_PICTURES} screenshots.")
        with TemporaryDirectory() as folder:
            paths = [_saved(picture, Path(folder, f"screenshot-{at}")) for at, picture in enumerate(draft.pictures, 1)]
            return self.page("examined", examined=self._desk.examine(draft.words, paths))


def _told(decisions: list[Decided], lead: str = "") -> Response:
    is_disputed = any(decision.state == "in conflict" for decision in decisions)
    remark = " Someone decided otherwise; see Decisions." if is_disputed else ""
    return _json({"said": f"{lead}{wording.act(decisions)}.{remark}", "decisions": decisions})


def _saved(picture: Picture, path: Path) -> Path:
    try:
        open_picture(picture.data)
    except UnreadablePictureError as error:
        raise IssuefoldError(f"Cannot read {picture.name[:200]}: {error}.") from None
    path.write_bytes(picture.data)
    return path
