"""Which addresses are a tracker's own attachments. Anyone can write any address in an issue; no other is called."""

import re

import httpx2

from issuefold.trackers.live.http import origin

_GITHUB = "https://github.com"
_GITHUB_STORES = {
    "https://user-images.githubusercontent.com",
    "https://private-user-images.githubusercontent.com",
    "https://cloud.githubusercontent.com",
    "https://objects.githubusercontent.com",
    "https://github-production-user-asset-6210df.s3.amazonaws.com",
    "https://github-production-repository-file-5c1aeb.s3.amazonaws.com",
}
_ATLASSIAN_STORES = {"https://api.media.atlassian.com", "https://media-cdn.atlassian.com"}
_NAME = r"[\w-][^/\\]*"
_GITHUB_PATH = re.compile(
    rf"/user-attachments/(?:assets|files/\d+)/{_NAME}|/{_NAME}/{_NAME}/(?:assets|files)/\d+/{_NAME}"
    rf"|(?:/storage)?/user/\d+/(?:repos/\d+/)?files/{_NAME}"
)
_OTHER_PATH = re.compile(
    rf"(?:/[\w-]+)?/(?:secure/attachment/\d+/(?:{_NAME})?|rest/api/\d/attachment/content/\d+|attachment\.cgi)"
    rf"|(?:/[\w-][\w.-]*){{1,20}}/uploads/[\da-f]{{32}}/{_NAME}"
)


class Attachments:
    """`site` is the scheme and host of the tracker's web pages."""

    def __init__(self, site: str) -> None:
        self.site = site or _GITHUB
        scheme, _, host = self.site.partition("://")
        # Enterprise Server can keep uploads on a name of their own.
        self._stores = _GITHUB_STORES if self.site == _GITHUB else {f"{scheme}://media.{host}"}
        self._redirects = _ATLASSIAN_STORES if host.endswith(".atlassian.net") else set()

    def holds(self, url: str) -> bool:
        """Whether a link in an issue leads to one."""
        if not (place := origin(url)) or httpx2.URL(url).userinfo:
            return False
        path = httpx2.URL(url).path
        is_upload = _GITHUB_PATH.fullmatch(path) or (self.site != _GITHUB and _OTHER_PATH.fullmatch(path))
        return place in self._stores or (place == self.site and bool(is_upload))

    def may_redirect_to(self, url: str) -> bool:
        return origin(url) in {self.site, *self._stores, *self._redirects}
