"""What a GitHub issue's events say: who marked which duplicate, what fixed it, and when it was reopened."""

from typing import Any

from issuefold.issue import DuplicateLink, Ref
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import Record, line, name, records

_REST_EVENTS = {"closed": "ClosedEvent", "reopened": "ReopenedEvent"}


def nodes(connection: Any) -> Any:
    """The items of a GraphQL connection; anything else as it is."""
    if not isinstance(connection, dict):
        return connection
    items = connection.get("nodes") or [edge and edge.get("node") for edge in connection.get("edges") or ()]
    return [item for item in items if item]


def login(user: object) -> str | None:
    """As REST spells it, which GraphQL does not for an app."""
    who = name(user)
    is_app = isinstance(user, dict) and user.get("__typename") == "Bot"
    return f"{who.removesuffix('[bot]')}[bot]" if who and is_app else who


def rest_events(record: Record) -> list[Record]:
    """Under whichever name a backup tool keeps them."""
    return records(record.get("events") or record.get("timeline_data") or record.get("event_data"))


def fields(record: Record, ref: Ref) -> Record:
    events = _events(record)
    if not (events or record.keys() & {"duplicateOf", "timelineItems", "closedByPullRequestsReferences"}):
        return {}
    found: Record = {}
    closing = None
    for event in events:
        if event.get("__typename") == "ReopenedEvent":
            found["reopened"], closing = moment(event.get("createdAt")), None
        elif event.get("__typename") == "ClosedEvent":
            closing = event
    pulls = records(nodes(record.get("closedByPullRequestsReferences")))
    fixes = [pull for pull in pulls if pull.get("state", "MERGED") == "MERGED"]
    fixes += [closing["closer"]] if closing and closing.get("closer") else []
    # REST's events name no pull request, so their silence wipes none.
    if fixes or record.keys() & {"timelineItems", "closedByPullRequestsReferences"}:
        found["fixed_by"] = tuple(dict.fromkeys(filter(None, (_fix(fix, ref) for fix in fixes))))
    if record.keys() & {"duplicateOf", "timelineItems"}:
        found["links"] = _links(record, ref, events, closing or {})
    return found


def _events(record: Record) -> list[Record]:
    """In GraphQL's shape."""
    if "timelineItems" in record:
        return records(nodes(record["timelineItems"]))
    return [
        {
            "__typename": _REST_EVENTS[event["event"]],
            "createdAt": event.get("created_at"),
            "closer": event.get("commit_id") and {"oid": event["commit_id"]},
        }
        for event in rest_events(record)
        if event.get("event") in _REST_EVENTS
    ]


def _fix(closer: Record, ref: Ref) -> str | None:
    if pull := _named(closer, ref):
        return f"#{pull.key}" if pull.scope == ref.scope else ref.mention(pull)
    return line(closer.get("oid"))[:10]


def _links(record: Record, ref: Ref, events: list[Record], closing: Record) -> tuple[DuplicateLink, ...]:
    links: dict[tuple[Ref, Ref | None], DuplicateLink] = {}
    for event in events:
        # A mark shows on the original's timeline too, so only its fields tell the direction.
        source, target = _named(event.get("duplicate"), ref), _named(event.get("canonical"), ref)
        if event.get("__typename") == "MarkedAsDuplicateEvent" and source and target:
            # A duplicate that names its original itself is left to do so, as it alone changes when it is reopened.
            if source == ref or _named(event["duplicate"].get("duplicateOf"), ref) != target:
                links[source, target] = _link(source, target, event)
        elif event.get("__typename") == "UnmarkedAsDuplicateEvent" and source:
            links.pop((source, target), None)
        elif event.get("__typename") == "ReopenedEvent":
            links = {pair: link for pair, link in links.items() if link.source != ref}
        elif event is closing and (target := _named(event.get("duplicateOf"), ref)):
            links.setdefault((ref, target), _link(ref, target, event))
    is_closed = line(record.get("state")).lower() != "open"
    if (is_closed or not events) and (target := _named(record.get("duplicateOf"), ref)):
        main = links.pop((ref, target), _link(ref, target, closing))
        links[ref, target] = main
    # The latest is the main one.
    return tuple(reversed(links.values()))


def _link(source: Ref, target: Ref, event: Record) -> DuplicateLink:
    return DuplicateLink(source, target, login(event.get("actor")), moment(event.get("createdAt")))


def _named(other: Record | None, ref: Ref) -> Ref | None:
    if other and Ref.from_url(url := line(other.get("url"))):
        return ref.resolve(url)
    if other and other.get("number"):
        return ref.resolve(f"{line((other.get('repository') or {}).get('nameWithOwner'))}#{other['number']}")
    return None
