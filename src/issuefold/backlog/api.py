"""The verbs of the command line, with typed results."""

from issuefold.backlog.verbs.briefs import BriefVerbs
from issuefold.backlog.verbs.labels import LabelVerbs
from issuefold.backlog.verbs.learning import LearningVerbs
from issuefold.backlog.verbs.review import ReviewVerbs
from issuefold.backlog.verbs.sources import SourceVerbs
from issuefold.backlog.verbs.triaging import TriageVerbs
from issuefold.backlog.verbs.writing import WriteVerbs


class Backlog(SourceVerbs, TriageVerbs, BriefVerbs, LabelVerbs, LearningVerbs, ReviewVerbs, WriteVerbs):
    """The issues in one store. With `db=None` it lives in memory; with `encoder=None` it goes by words alone.

    With `cluster`, the address of a Dask scheduler, its workers encode, read screenshots and generate summaries.
    """
