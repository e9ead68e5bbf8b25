"""What we ask of GitHub's GraphQL. A field that older servers lack stands alone on its line, so it can be dropped."""

OPTIONAL_FIELDS = ("issueType", "duplicateOf", "closedByPullRequestsReferences", "stateReason", "fullDatabaseId")

_MORE = "pageInfo { hasNextPage endCursor }"
_WHO = "{ __typename login }"
_WHICH = "{ ... on Issue { url } ... on PullRequest { url } }"
_MARK = f"""createdAt actor {_WHO} canonical {_WHICH} duplicate {{ ... on PullRequest {{ url }} ... on Issue {{ url
    duplicateOf {{ url }}
}} }}"""
_EVENT_TYPES = "[CLOSED_EVENT, REOPENED_EVENT, MARKED_AS_DUPLICATE_EVENT, UNMARKED_AS_DUPLICATE_EVENT]"

# An issue's lists, each with `%s` where a cursor goes.
LISTS = {
    "comments": f"""comments(first: 100%s) {{
        totalCount {_MORE} nodes {{ url body createdAt author {_WHO} authorAssociation isMinimized }} }}""",
    "timelineItems": f"""timelineItems(first: 50, itemTypes: {_EVENT_TYPES}%s) {{ {_MORE} nodes {{ __typename
        ... on ClosedEvent {{ createdAt actor {_WHO} closer {{ ... on PullRequest {{ url }} ... on Commit {{ oid }} }}
            duplicateOf {_WHICH}
        }}
        ... on ReopenedEvent {{ createdAt }}
        ... on MarkedAsDuplicateEvent {{ {_MARK} }}
        ... on UnmarkedAsDuplicateEvent {{ {_MARK} }} }} }}""",
}

_ISSUE = f"""fragment Whole on Issue {{
    id number url title body state createdAt updatedAt closedAt author {_WHO} authorAssociation
    fullDatabaseId
    stateReason
    issueType {{ name }}
    duplicateOf {{ url }}
    closedByPullRequestsReferences(first: 10, includeClosedPrs: true) {{ nodes {{ number url state }} }}
    labels(first: 100) {{ nodes {{ name }} }}
    reactions {{ totalCount }}
    {LISTS["comments"] % ""}
    {LISTS["timelineItems"] % ""}
}}"""


def in_repository(selection: str, variables: str = "") -> str:
    repository = f"repository(owner: $owner, name: $name) {{ {selection} }}"
    return f"query($owner: String!, $name: String!{variables}) {{ {repository} }}"


def _listing(fields: str) -> str:
    # In order of filing, which no edit changes while we turn the pages.
    return in_repository(
        f"""issues(first: $first, after: $after, states: $states, filterBy: $filter,
        orderBy: {{field: CREATED_AT, direction: DESC}}) {{ totalCount {_MORE} nodes {{ {fields} }} }}""",
        ", $first: Int!, $after: String, $states: [IssueState!], $filter: IssueFilters",
    )


def numbered(numbers: list[int]) -> str:
    issues = " ".join(f"i{number}: issue(number: {number}) {{ ...Whole }}" for number in numbers)
    return in_repository(f"url {issues}") + _ISSUE


def rest_of(name: str) -> str:
    selection = LISTS[name] % ", after: $after"
    return in_repository(f"issue(number: $number) {{ {selection} }}", ", $number: Int!, $after: String")


REPOSITORY = in_repository(
    f"id url isPrivate labels(first: 100, after: $after) {{ {_MORE} nodes {{ name }} }}", ", $after: String"
)
PULSE = in_repository(
    """issues(first: 1, filterBy: $filter, orderBy: {field: UPDATED_AT, direction: DESC}) {
    totalCount nodes { updatedAt } }""",
    ", $filter: IssueFilters",
)
ISSUES = _listing("...Whole") + _ISSUE
STAMPS = _listing("number updatedAt comments { totalCount }")
