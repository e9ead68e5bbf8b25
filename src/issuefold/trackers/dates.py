"""Dates as trackers, spreadsheets and people write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Literal

from issuefold.errors import BadRecordError, IssuefoldError

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
_COUNT = re.compile(r"\d{5}(?:[.,]\d+)?|\d{9,10}(?:\.\d+)?|\d{12,13}")
_YEAR_MONTH_DAY = re.compile(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
_ZONE_AFTER_NAME = re.compile(r"\b(?:GMT|UTC)(?=[+-]\d)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_JIRA = re.compile(rf"(\d\d?)/({'|'.join(_MONTHS)})/([0-6]\d) (\d\d?):(\d\d)(?: ([AP]M))?")
_MAIL = re.compile(rf"\w{{3}}, \d\d? (?:{'|'.join(_MONTHS)}) \d{{4}} \d\d:\d\d:\d\d [+-]\d{{4}}")
_NONE = {"", "-", "--", "---", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "0001-01-01t00:00:00z"}
_ZONE_HOURS = {
    "UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6,
    "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
}  # fmt: skip
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class AmbiguousDateError(IssuefoldError):
    """A date such as 01/02/2026, with nothing to tell the day from the month."""


def moment(value: object, order: DateOrder | None = None) -> datetime | None:
    """The time in UTC. One with no zone is taken as UTC."""
    if type(value) is str and value[10:11] == "T" and value[4] == "-" and value > "1":
        try:
            parsed = datetime.fromisoformat(value)
            if parsed.tzinfo is UTC:
                return parsed
        except ValueError:
            pass
    written = "" if value is None else str(value).strip()
    if written.lower() in _NONE:
        return None
    try:
        parsed = _parse(written[:80], order)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise BadRecordError(f"{written[:40]!r} is not a date; write it as 2026-03-01 09:30") from error


def order_shown_by(values: Iterable[object]) -> DateOrder | None:
    """The order that a file's dates prove, by a day above 12."""
    shown = {_order_of(found) for value in values if (found := _NUMERIC.match(str(value).strip()))}
    shown.discard(None)
    return shown.pop() if len(shown) == 1 else None


def _order_of(date: re.Match[str]) -> DateOrder | None:
    if int(date[3]) > 12:
        return "mdy"
    return "dmy" if int(date[1]) > 12 or date[2] == "." else None


def _parse(written: str, order: DateOrder | None) -> datetime:
    if _COUNT.fullmatch(written):
        count = float(written.replace(",", "."))
        if count < 1e5:
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86400))
        return datetime.fromtimestamp(count / 1000 if count > 1e11 else count, UTC)
    try:
        return datetime.fromisoformat(written)
    except ValueError:
        return _parse_exported(written) or _parse_spelled(written, order)


def _parse_exported(written: str) -> datetime | None:
    """The spellings of Jira's CSV and XML, which are too many in a file for the general parser's pace."""
    if found := _JIRA.fullmatch(written):
        day, month, year, hour, minute, half = found.groups()
        hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
        return datetime(2000 + int(year), _MONTHS.index(month) + 1, int(day), hours, int(minute))
    return parsedate_to_datetime(written) if _MAIL.fullmatch(written) else None


def _parse_spelled(written: str, order: DateOrder | None) -> datetime:
    from dateutil import parser

    day_first = False
    if date := _NUMERIC.match(written):
        order = order or _order_of(date)
        if order is None and int(date[1]) != int(date[3]):
            raise AmbiguousDateError(
                f"the date {written!r} could put the day or the month first; add --date-order dmy or mdy"
            )
        day_first = order == "dmy"
    # dateutil reads GMT+2 the POSIX way, as two hours west.
    written = _ZONE_AFTER_NAME.sub("", _YEAR_MONTH_DAY.sub(r"\1-\2-\3 ", written))
    parsed: datetime = parser.parse(written, default=datetime(1, 1, 1), dayfirst=day_first, tzinfos=_offset)
    if parsed.year == 1:
        raise ValueError("no year")
    return parsed


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if seconds is not None or zone is None:
        return seconds
    if zone not in _ZONE_HOURS:
        raise ValueError(f"unknown zone {zone}")
    return _ZONE_HOURS[zone] * 3600
