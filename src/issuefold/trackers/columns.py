"""Which of our fields a column, or a name in a JSON record, stands for."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from issuefold.errors import IssuefoldError
from issuefold.trackers.entry import Record

# Where a record has several names for one field, the earlier one wins.
_USUAL_NAMES = {
    "key": "key issuekey number issuenumber iid issueid bugid bugnumber ticketid ticketnumber id ticket no nr",
    "project": "project repo repository",
    "site": "site",
    "url": "url htmlurl weburl issueurl link",
    "title": "title summary shortdesc subject issuetitle bugtitle issuesummary headline shortdescription",
    "body": "body description issuebody issuedescription bugdescription longdescription details text content",
    "author": "authorusername author reporter creator createdby reportedby submittedby user",
    "role": "role",
    "created": "created createdat createdon createddate datecreated creationdate creationtime opened "
    "openedat opendate reported reportedon datereported timestamp date",
    "updated": "updated updatedat updatedon lastupdated changed changeddate modified lastmodified",
    "closed": "closed closedat closedon closeddate resolved resolvedat resolutiondate lastresolved cflastresolved",
    "reopened": "reopened",
    "state": "statuscategory state status bugstatus",
    "state_known": "stateknown",
    "resolution": "resolution statereason",
    "fixed_in": "fixedin fixversions fixversion",
    "fixed_by": "fixedby",
    "type": "issuetype type bugtype",
    "severity": "severity bugseverity sev",
    "labels": "labels label tags keywords",
    "components": "components component comp",
    "environment": "environment",
    "reactions": "reactions votes",
    "images": "images image",
    "attachments": "attachment",
    "duplicate_of": "duplicateof dupeof dupof dupid outwardissuelinkduplicate",
    "duplicated_by": "inwardissuelinkduplicate",
    "duplicate_links": "duplicatelinks",
    "comments": "comments comment",
    "private": "private internal confidential securitylevel",
    "hidden": "hidden",
}
_FIELD_BY_NAME = {
    usual: (field, rank) for field, all_names in _USUAL_NAMES.items() for rank, usual in enumerate(all_names.split())
}
_NOT_OFFERED = {"state_known", "duplicate_links", "hidden", "attachments", "severity"}


@lru_cache(maxsize=4096)
def letters(words: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", words).lower())


def _spelling(heading: str) -> str:
    return "number" if heading.strip() == "#" else letters(heading).removesuffix("utc")


class Columns:
    """`chosen` gives a field's heading where the usual names do not settle it."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        self.chosen = dict(chosen or {})
        self._fields = dict(_FIELD_BY_NAME)
        for field, heading in self.chosen.items():
            if not (known := _FIELD_BY_NAME.get(letters(field))):
                fields = ", ".join(name for name in _USUAL_NAMES if name not in _NOT_OFFERED)
                raise IssuefoldError(f"There is no field {field!r} to read a column into; choose from {fields}.")
            self._fields[_spelling(heading)] = known[0], -1
        self.field_named = lru_cache(maxsize=4096)(self._field_named)

    def _field_named(self, heading: str) -> tuple[str, int] | None:
        """The field, and how far down its list of names this one is."""
        return self._fields.get(_spelling(heading))

    def missing_from(self, headings: list[str]) -> list[str]:
        present = set(map(_spelling, headings))
        return [heading for heading in self.chosen.values() if _spelling(heading) not in present]

    def by_field(self, record: Record) -> Record:
        known = [(found, value) for heading, value in record.items() if (found := self.field_named(heading))]
        fields = {field: value for (field, _), value in known}
        if len(fields) == len(known):
            return fields
        known.sort(key=lambda item: (item[1] is None, item[0][1]), reverse=True)
        return {field: value for (field, _), value in known}


USUAL = Columns()
