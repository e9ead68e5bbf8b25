"""The one way out to the network: time-outs, bounded retries, rate limits, and redirects checked hop by hop."""

import ipaddress
from collections.abc import Callable, Collection, Mapping
from email.utils import parsedate_to_datetime
from functools import cache, cached_property
from itertools import count
from ssl import SSLContext
from time import monotonic, sleep, time
from typing import Any, NamedTuple

import httpx2
import msgspec

from issuefold.errors import IssuefoldError

MAX_ANSWER_BYTES = 256_000_000
ATTEMPTS = 5
# GitHub's limits are hourly.
LONGEST_WAIT_SECONDS = 3700
_TIMEOUT = httpx2.Timeout(60, connect=15)
_ANSWER_SECONDS = 300
_MAX_REDIRECTS = 5


class HttpError(IssuefoldError):
    """`status` is 0 where no answer came."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class UnavailableError(HttpError):
    """The server failed or fell silent. A write may have been carried out all the same."""


class RateLimitError(HttpError):
    """The limit outlasts the time that we are willing to wait. Nothing was carried out."""


class WaitedError(HttpError):
    """A rate limit was waited out. Nothing was carried out, and the caller may look again and retry."""


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes
    url: str
    next_url: str | None

    def json(self) -> Any:
        try:
            return msgspec.json.decode(self.content) if self.content else None
        except (ValueError, RecursionError):
            raise HttpError(
                f"{origin(self.url)} did not answer with JSON; is it a sign-in page, or another kind of server?",
                self.status,
            ) from None


def origin(url: str) -> str:
    """The scheme, host and port, as the client itself reads them; empty for what is no web address."""
    try:
        parts = httpx2.URL(url)
    except (httpx2.InvalidURL, ValueError):
        return ""
    return f"{parts.scheme}://{parts.netloc.decode()}" if parts.scheme in ("http", "https") and parts.raw_host else ""


def is_loopback(url: str) -> bool:
    host = httpx2.URL(url).host if origin(url) else ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Http:
    """Calls one tracker, at `addresses`. They alone are sent `authorization`."""

    def __init__(
        self,
        addresses: Collection[str],
        authorization: str | None = None,
        note: Callable[[str], None] = lambda _: None,
        longest_wait: float = LONGEST_WAIT_SECONDS,
    ) -> None:
        self._origins = {origin(address) for address in addresses}
        self._authorization = authorization
        self._note = note
        self._longest_wait = longest_wait
        if authorization and not (authorization.isascii() and authorization.isprintable()):
            raise IssuefoldError("The token holds characters that no token has; copy it again.")
        for address in addresses if authorization else ():
            if not (address.startswith("https://") or is_loopback(address)):
                raise IssuefoldError(f"A token is not sent to {origin(address)} unencrypted; use an https address.")

    @cached_property
    def _client(self) -> httpx2.Client:
        return httpx2.Client(timeout=_TIMEOUT, verify=_certificates())

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def request(
        self,
        method: str,
        url: str,
        *,
        params: Mapping[str, str | int] | None = None,
        json: object = None,
        attempts: int | None = None,
        is_limited: Callable[[Answer], bool] = lambda _: False,
        repeats: bool = True,
    ) -> Answer:
        """A successful answer, or an `HttpError`.

        A failing server is tried `attempts` times: by default once for a write, which may have landed.
        A rate limit is waited out; `is_limited` recognises one that the status does not show. The request is
        then sent again, if it `repeats`.
        """
        attempts = attempts or (ATTEMPTS if method == "GET" else 1)
        url = str(httpx2.URL(url, params=params)) if params else url
        failures, limits = count(1), count(1)
        while True:
            try:
                answer = self._follow(method, url, json, self.is_own, MAX_ANSWER_BYTES)
                if not (_shows_limit(answer) or is_limited(answer)):
                    return self._checked(answer)
                self._wait_out(answer, next(limits))
                if not repeats:
                    raise WaitedError(f"{origin(url)} keeps limiting requests.", answer.status)
            except UnavailableError:
                if (failure := next(failures)) >= attempts:
                    raise
                self.back_off(failure)

    def download(self, url: str, may_call: Callable[[str], bool], max_bytes: int) -> bytes:
        """One try at a file, which may be kept on other hosts than the tracker's."""
        answer = self._follow("GET", url, None, may_call, max_bytes, accept="*/*")
        if _shows_limit(answer):
            raise RateLimitError(f"{origin(url)} limits downloads.", answer.status)
        return self._checked(answer).content

    def back_off(self, failure: int) -> None:
        sleep(2 ** (failure - 1))

    def is_own(self, url: str) -> bool:
        return origin(url) in self._origins

    def redacted(self, message: object) -> str:
        """A server's words, fit for an error."""
        secret = (self._authorization or "").rpartition(" ")[2]
        words = str(message).replace(secret, "[token]") if secret else str(message)
        return " ".join(words.split())[:300].rstrip(".")

    def _follow(
        self,
        method: str,
        url: str,
        json: object,
        may_call: Callable[[str], bool],
        max_bytes: int,
        accept: str = "application/json",
    ) -> Answer:
        for _ in range(_MAX_REDIRECTS + 1):
            if not (origin(url) and may_call(url)):
                raise HttpError(f"The tracker points to {origin(url) or 'an address'}, which is not its own.", 403)
            answer = self._send(method, url, json, max_bytes, accept)
            # A write is not repeated on whatever its issue has moved to.
            follows = (301, 302, 303, 307, 308) if method == "GET" else ()
            if answer.status not in follows or "location" not in answer.headers:
                return answer
            url = str(httpx2.URL(url).join(answer.headers["location"]))
        raise HttpError(f"{origin(url)} redirects without end.", answer.status)

    def _send(self, method: str, url: str, json: object, max_bytes: int, accept: str) -> Answer:
        headers = {"Accept": accept, "Accept-Encoding": "gzip", "User-Agent": "issuefold"}
        if self._authorization and self.is_own(url):
            headers["Authorization"] = self._authorization
        deadline = monotonic() + _ANSWER_SECONDS
        content = bytearray()
        try:
            # A request that the client did not build carries none of its cookies.
            response = self._client.send(httpx2.Request(method, url, headers=headers, json=json), stream=True)
            try:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > max_bytes:
                        raise HttpError(f"An answer of {origin(url)} is over the limit of {max_bytes:,} bytes.", 413)
                    if monotonic() > deadline:
                        raise httpx2.ReadTimeout("the answer takes too long")
            finally:
                response.close()
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            reason = self.redacted(error) or type(error).__name__
            raise UnavailableError(f"Cannot reach {origin(url)} ({reason}).") from None
        next_url = response.links.get("next", {}).get("url")
        return Answer(response.status_code, response.headers, bytes(content), url, next_url)

    def _checked(self, answer: Answer) -> Answer:
        if answer.status < 300:
            return answer
        try:
            body = answer.json()
            said = body.get("message") or " ".join(body.get("errorMessages", ()))
        except (HttpError, AttributeError, TypeError):
            said = ""
        reason = self.redacted(said) or httpx2.codes.get_reason_phrase(answer.status)
        kind = UnavailableError if answer.status >= 500 else HttpError
        raise kind(f"{origin(answer.url)} answered {answer.status} ({reason}).", answer.status)

    def _wait_out(self, answer: Answer, times: int) -> None:
        seconds = _seconds_asked(answer.headers)
        seconds = 60 * 2 ** (times - 1) if seconds is None else max(seconds, 1)
        span = f"{seconds / 60:.0f} minutes" if seconds > 90 else f"{seconds:.0f} s"
        if times > ATTEMPTS or seconds > self._longest_wait:
            raise RateLimitError(f"The rate limit of {origin(answer.url)} is used up for {span}.", answer.status)
        self._note(f"Waiting {span} for the rate limit of {origin(answer.url)}.")
        sleep(seconds)


@cache
def _certificates() -> SSLContext:
    return httpx2.create_ssl_context()


def _shows_limit(answer: Answer) -> bool:
    headers = answer.headers
    if answer.status == 403:
        is_spent = headers.get("x-ratelimit-remaining") == "0"
        return is_spent or "retry-after" in headers or b"rate limit" in answer.content[:2000].lower()
    return answer.status == 429 or (answer.status == 503 and "retry-after" in headers)


def _seconds_asked(headers: Mapping[str, str]) -> float | None:
    try:
        # By the server's clock, since ours may be off.
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time()
        if after := headers.get("retry-after"):
            return float(after) if after[0].isdigit() else parsedate_to_datetime(after).timestamp() - now
        if headers.get("x-ratelimit-remaining") == "0":
            return int(headers.get("x-ratelimit-reset", "")) - now + 1
    except (ValueError, OverflowError):
        pass
    return None
