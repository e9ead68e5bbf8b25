"""Finds the issue that a user means."""

import re
from collections.abc import Collection

from issuefold.errors import IssuefoldError
from issuefold.issue import Ref
from issuefold.store.issues import Issues


def find(issues: Issues, typed: str, prefer: Collection[str] = ()) -> Ref:
    """`typed` is `123`, `#123`, `owner/repo#123`, `TIMOB-7`, a ref or a URL. `prefer` holds the likelier scopes."""
    typed = typed.strip().encode(errors="replace").decode()
    if linked := Ref.from_url(typed):
        known = issues.with_key(linked.key)
        choices = [ref for ref in known if str(ref).lower() == str(linked).lower()]
        choices = choices or [ref for ref in known if ref.is_site_wide and not ref.site]
    elif "://" in typed:
        choices = [issue.ref for issue in issues if issue.url == typed]
    elif not (choices := issues.with_key(typed.removeprefix("#"))):
        known = issues.with_key(typed.rpartition("#" if "#" in typed else "/")[2])
        choices = [ref for ref in known if str(ref).lower() == typed.lower()]
        choices = choices or [ref for ref in known if f"/{ref}".lower().endswith("/" + typed.lower())]
    elif "#" in typed:
        # "#12" is the whole ref of an issue that has no project.
        choices = [ref for ref in choices if str(ref) == typed] or choices
    choices = [ref for ref in choices if ref.scope in prefer] or choices
    if not choices:
        former = [linked] if linked else [Ref(site, "", "").resolve(typed) for site in ("", *issues.scopes())]
        choices = list({moved for ref in former if (moved := issues.current(ref)) != ref})
    if len(choices) > 1:
        raise IssuefoldError(f"{typed} could be {' or '.join(sorted(map(str, choices)))}; type one of those.")
    if not choices:
        raise IssuefoldError(f"There is no issue {typed} in the store; `issuefold import FILE` adds issues.")
    return choices[0]


def home(project: str) -> Ref:
    """The site and project that `--project` names: `name`, `owner/repo` or a URL."""
    if "://" not in project:
        return Ref("", project.strip("/ "), "")
    site, _, path = project.partition("://")[2].partition("/")
    path = re.sub(r"(?:/-)?/issues\b.*|\.git$", "", path.strip("/"))
    # One name, such as /jira or /bugs, is where a site is installed.
    return Ref.of(site.rpartition("@")[2], path if "/" in path else "", "")
