"""What `fold` keeps and leaves out.  Usage: python -m benchmarks.fold DATA"""

from collections import defaultdict
from pathlib import Path

import numpy as np

from issuefold.summarize import extraction, fold, mdns
from issuefold.summarize.brief import SCREEN_WORDS, Settings
from issuefold.summarize.folding.judged import ANSWERS, Judged
from issuefold.summarize.folding.passages import GOES_ON
from issuefold.summarize.folding.roles import salience
from issuefold.text.terms import word_count
from training import role_data, roles
from training.stores import arguments

TEST_GROUPS = Path(__file__).with_name("brief_groups.jsonl")
ELEMENTS = {"problem": ["problem"], "steps": ["steps"], "solution": ["workaround", "fix"]}


def has_role(thread, quote, wanted):
    """Titles and fields were not labelled, so they count for nothing."""
    if quote.part in ("title", "environment"):
        return False
    comment = None if quote.part == "body" else int(quote.part.removeprefix("comments[")[:-1])
    labelled = thread.spans.get((quote.key, comment), {})
    return any(role_data.overlaps(labelled.get(role, ()), quote) for role in wanted)


def tally(briefs):
    """From (thread, sections) pairs: each measure's list of outcomes."""
    outcomes = defaultdict(list)
    for thread, sections in briefs:
        quotes = [quote for section in sections for quote in section.quotes]
        # The first lines of a program reproduce nothing.
        whole = [quote for quote in quotes if not (quote.is_code and GOES_ON in quote.notes)]
        for element, wanted in ELEMENTS.items():
            if any(role in labelled for labelled in thread.spans.values() for role in wanted):
                outcomes[element].append(any(has_role(thread, quote, wanted) for quote in whole))
        outcomes["noise"].append(any(has_role(thread, quote, ["noise"]) for quote in quotes))
        outcomes["words"].append(sum(word_count(quote.text) for quote in quotes))
        for section in sections:
            if section.role in ANSWERS:
                outcomes["answers"] += [has_role(thread, quote, [section.role]) for quote in section.quotes]
    return outcomes


def first_sentences(reports):
    documents = [extraction.sentences(report) for report in reports]
    places = [place for document in documents for place in range(len(document))]
    return extraction.extract(
        [q for document in documents for q in document], np.argsort(places, kind="stable"), SCREEN_WORDS
    )


def row(name, briefs):
    outcomes = tally(briefs)
    shares = (outcomes[measure] for measure in (*ELEMENTS, "noise", "answers"))
    cells = [f"{np.mean(share):.0%} of {len(share)}" if share else "" for share in shares]
    print(f"| {name} | {' | '.join(cells)} | {np.mean(outcomes['words']):.0f}, {max(outcomes['words'])} |")


def sentence_f(thread, model):
    kept, gold = max(1, round(len(thread.passages) / 4)), thread.labels[:, -1]
    best = np.argsort(-salience(model.chances(thread.passages)), kind="stable")[:kept]
    return 2 * gold[best].sum() / (kept + gold.sum())


def main(data, stores):
    held = list(roles.held_out(roles.Corpus(data, stores)))
    for source in ("sds", "ads"):
        scores = [sentence_f(thread, model) for thread, model in held if thread.source == source]
        print(f"{source}: sentence F {np.mean(scores):.3f} ± {1.96 * np.std(scores) / len(scores) ** 0.5:.3f}")
    print("\n| Method | Problem | Steps | Solution | Any noise | Answers rightly filed | Words: mean, most |")
    print("|---|---|---|---|---|---|---|")
    groups = [(thread, model) for thread, model in held if thread.spans and len(thread.reports) > 1]
    row(
        "fold, training groups, cross-validated",
        ((t, fold.compose(Judged(t.passages, m), t.reports, None)) for t, m in groups),
    )
    test = list(role_data.model_labelled(data, stores, TEST_GROUPS))
    row("fold", ((thread, fold.summarize(thread.reports, Settings())) for thread in test))
    row("mdns", ((thread, mdns.summarize(thread.reports, Settings(words=SCREEN_WORDS))) for thread in test))
    row("first sentences", ((thread, first_sentences(thread.reports)) for thread in test))


if __name__ == "__main__":
    main(**vars(arguments()))
