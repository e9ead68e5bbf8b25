"""Writing accepted decisions to the tracker."""

from issuefold.backlog.verbs.opened import OpenStore


class WriteVerbs(OpenStore):
    pass
