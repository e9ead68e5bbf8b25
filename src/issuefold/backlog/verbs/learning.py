"""Learning from a project's history, and measuring on it. scikit-learn takes a second to import, so it comes late."""

from collections.abc import Sequence
from pathlib import Path

from issuefold.backlog import model_files, screenshots
from issuefold.backlog.marked import Marked
from issuefold.backlog.progress import Progress
from issuefold.backlog.results import Trained
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.errors import IssuefoldError
from issuefold.evaluate.duplicate_scores import DuplicateScores
from issuefold.evaluate.label_scores import LabelScores

METHODS = ("labels", "ranker", "cnn-text", "cnn-image", "cnn-multimodal")
# scikit-learn takes no larger one.
_LAST_SEED = 2**32 - 1


class LearningVerbs(OpenStore):
    def train(
        self,
        *,
        method: str | None = None,
        labels: Sequence[str] = (),
        precision: float = 0.9,
        out: str | Path | None = None,
        into: OpenStore | None = None,
        code: bool = False,
        paper_selection: bool = False,
        seed: int = 0,
    ) -> Trained:
        """With no `method`, it learns the labels and, unless `labels` or `out` is given, refits the ranker too.

        A model goes to the file `out`, or else into this store or that of `into`, where `triage` finds it.
        """
        from issuefold.backlog import refitting, training

        _check(precision, seed, method)
        if method == "ranker" and out:
            raise IssuefoldError("A ranker is kept in the store; leave out --out.")
        if out:
            model_files.check_place(Path(out))
        shelf = self._filled_shelf()
        scopes, home = shelf.issues.scopes(), (into or self)._shelf()
        homes = _homes(scopes, home.issues.scopes(), shelf.progress)
        done, lacking = Trained([], []), []
        if method != "ranker":
            course = training.Course(labels, method or "labels", precision, code, paper_selection, seed, bool(out))
            try:
                model, done.labels = training.Tutor(shelf, self._encoder, course).train()
                if out:
                    model_files.write(Path(out), model)
                else:
                    home.models.put("labels", homes.values(), model_files.packed(model))
            except training.TooFewError as error:
                lacking.append(str(error))
        if method == "ranker" or not (method or labels or out):
            marked = Marked(shelf)
            for scope in scopes:
                decided = refitting.verdicts(shelf, marked, scope)
                if too_few := refitting.too_few(marked, scope, decided):
                    lacking += [too_few] if method or not done.labels else []
                    continue
                screenshots.read_pressing(shelf, [scope], screenshots.FOR_A_RUN, marked)
                ranker, scores = refitting.refit(self._finder(shelf, marked, scope), marked, decided, seed)
                done.rankers.append(scores)
                if scores.kept:
                    home.models.put(model_files.ranker_name(self._encoder), [homes[scope]], model_files.packed(ranker))
        if not (done.labels or done.rankers):
            raise IssuefoldError(lacking[0])
        for reason in lacking:
            shelf.progress.note(reason)
        return done

    def evaluate_labels(
        self, *, model: str | Path | None = None, labels: Sequence[str] = (), precision: float = 0.9, seed: int = 0
    ) -> list[LabelScores]:
        """Of `model` on these issues. With none: of what `train` would make, and of the shipped kinds."""
        from issuefold.backlog import training

        _check(precision, seed)
        named = model_files.read_labeller(Path(model)) if model else None
        tutor = training.Tutor(
            self._filled_shelf(), self._encoder, training.Course(labels, precision=precision, seed=seed)
        )
        if named:
            return list(tutor.score(named))
        shipped = [] if labels else list(tutor.score_shipped())
        try:
            return tutor.train(keeps=False)[1] + shipped
        except training.TooFewError:
            if shipped:
                return shipped
            raise

    def evaluate_duplicates(
        self, *, precision: float = 0.5, sample: int | None = 5000, seed: int = 0
    ) -> list[DuplicateScores]:
        """Replays each project's history, beside BM25. Of the issues with no earlier duplicate, `sample` are asked."""
        from issuefold.backlog import replay

        _check(precision, seed)
        shelf = self._filled_shelf()
        marked = Marked(shelf)
        scopes = [scope for scope in shelf.issues.scopes() if replay.has_duplicates(shelf, marked, scope)]
        if not scopes:
            raise IssuefoldError(
                "No issue here is marked as a duplicate of another that is here, so there is nothing to replay."
            )
        screenshots.read_pressing(shelf, scopes, screenshots.FOR_A_RUN, marked)
        finders = (self._finder(shelf, marked, scope) for scope in scopes)
        return [
            scores for finder in finders for scores in replay.scores(shelf, marked, finder, precision, sample, seed)
        ]


def _homes(scopes: list[str], there: list[str], progress: Progress) -> dict[str, str]:
    """Which of the scopes `there` each one's models serve. Files that name no project are about the only one."""
    if scopes == [""] and len(there) == 1:
        return {"": there[0]}
    if there and set(there).isdisjoint(scopes):
        learned = ", ".join(scope or "issues that name no project" for scope in scopes)
        progress.note(f"What is learned serves {learned} alone, and the store holds other projects.")
    return {scope: scope for scope in scopes}


def _check(precision: float, seed: int, method: str | None = None) -> None:
    if method and method not in METHODS:
        raise IssuefoldError(f"There is no method {method}; choose from {', '.join(METHODS)}.")
    if not 0 < precision < 1:
        raise IssuefoldError("The precision is a share between 0 and 1, such as 0.9.")
    if not 0 <= seed <= _LAST_SEED:
        raise IssuefoldError(f"The seed is a number from 0 to {_LAST_SEED:,}.")
