"""What people decide about suggestions."""

from issuefold.backlog.verbs.opened import OpenStore


class ReviewVerbs(OpenStore):
    pass
