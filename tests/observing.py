"""What a backlog holds and says, in a form that is easy to compare."""

from issuefold.backlog import Backlog, Progress


class Notes(Progress):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


def stored(backlog):
    return {record["key"]: record for record in backlog.export()}


def clean_sync(source="acme/writer"):
    with Backlog(None) as fresh:
        assert fresh.import_(source).problems == []
        return stored(fresh)


def downloaded(backlog):
    issues = backlog._shelf().issues
    files = issues.scope_image_files(issues.scopes()[0])
    return {name.rpartition("/")[2]: path for pairs in files.values() for name, path in pairs}
