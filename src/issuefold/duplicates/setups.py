"""The platforms and versions that a report names."""

import re

from issuefold.text import cues
from issuefold.text.report import Report

_PLATFORMS = {
    "Windows": "windows|win32|win64|mingw|msvc",
    "macOS": "mac|macos|osx|os x|darwin",
    "Linux": "linux|ubuntu|debian|fedora",
    "Android": "android",
    "iOS": "ios|iphone|ipad",
    "BSD": "freebsd|openbsd|netbsd",
    "Chrome": "chrome",
    "Firefox": "firefox",
    "Safari": "safari",
}
_NAMES = {spelling: name for name, spellings in _PLATFORMS.items() for spelling in spellings.split("|")}
_PLATFORM = re.compile(rf"\b({'|'.join(_NAMES)})(?![a-z])")
_VERSION = re.compile(r"(?<![\w.:])v?(\d{1,4}\.\d{1,3}(?:\.\d{1,5})?)(?![\d:]|\.\d)|\b(20\d\d-\d\d-\d\d)\b")


def platforms(text: str) -> list[str]:
    return list(dict.fromkeys(_NAMES[spelling] for spelling in _PLATFORM.findall(text.lower())))


def versions(text: str) -> list[str]:
    return list(dict.fromkeys(number or date for number, date in _VERSION.findall(text)))[:8]


def stated(report: Report) -> str:
    """Where a report says what it ran on."""
    post = report.description
    said = (report.issue.environment[:400], post.text("environment", limit=400), post.text("prose", limit=1000))
    return cues.ADDRESS.sub("", "\n".join((report.issue.title[:300], *said)))
