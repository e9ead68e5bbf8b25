"""What a user would assemble: sentence-transformers, bm25s, scikit-learn and sumy. Each step imports only its own.

python -m benchmarks.speed.peer FOLDER triage SOURCE [none] | similar KEY | draft FILE | classify KEY | brief KEY
"""

import csv
import gzip
import json
import pickle
import sys
from collections import defaultdict
from pathlib import Path

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LONGEST = 5000


def read(source):
    """GitHub's and Jira's records."""
    with gzip.open(source / "issues.jsonl.gz", "rt", encoding="utf-8") as file:
        for record in map(json.loads, file):
            if fields := record.get("fields"):
                key, title, body = record["key"], fields.get("summary", ""), fields.get("description")
                comments = (fields.get("comment") or {}).get("comments", [])
                is_open, is_bug = not fields.get("resolution"), fields["issuetype"]["name"] == "Bug"
            else:
                key, title, body = str(record["number"]), record["title"], record["body"]
                comments, is_open = record.get("comment_data", []), record["state"] == "open"
                is_bug = any(label["name"].startswith("I-") for label in record["labels"])
            text, said = f"{title}\n\n{body or ''}"[:LONGEST], [one.get("body", "")[:LONGEST] for one in comments]
            yield key, {"text": text, "comments": said, "is_open": is_open, "is_bug": is_bug}


def tokens(texts):
    import bm25s
    from Stemmer import Stemmer

    return bm25s.tokenize(texts, stemmer=Stemmer("english"), return_ids=False, show_progress=False)


def encoded(texts):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MODEL).encode(texts, normalize_embeddings=True)


def matches(index, vectors, texts, asking):
    """By rank fusion."""
    ranked = [index.retrieve(tokens(texts), k=50, show_progress=False)[0]]
    if vectors is not None:
        import numpy as np

        cosines = asking @ vectors.T
        near = np.argpartition(-cosines, 50)[:, :50]
        ranked.append(np.take_along_axis(near, np.argsort(-np.take_along_axis(cosines, near, 1)), 1))
    for lists in zip(*ranked, strict=True):
        scores = defaultdict(float)
        for rank, at in (pair for one in lists for pair in enumerate(one.tolist())):
            scores[at] += 1 / (60 + rank)
        yield sorted(scores, key=scores.get, reverse=True)[:6]


def summary(issues):
    from benchmarks.lexrank import lexrank

    text = "\n\n".join(post for issue in issues for post in (issue["text"], *issue["comments"]))
    return [str(sentence) for sentence in lexrank(text, 10)]


def triage(folder, source, encoder="default"):
    import bm25s
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    issues, groups = dict(read(Path(source))), {}
    texts = [issue["text"] for issue in issues.values()]
    with (Path(source) / "duplicates.csv").open() as file:
        for pair in list(csv.reader(file))[1:]:
            joined = sorted({member for key in pair for member in groups.get(key, [key])})
            groups |= dict.fromkeys(joined, joined)
    index = bm25s.BM25()
    index.index(tokens(texts), show_progress=False)
    vectors = None if encoder == "none" else encoded(texts)
    asked = [at for at, issue in enumerate(issues.values()) if issue["is_open"]]
    found = list(matches(index, vectors, [texts[at] for at in asked], None if vectors is None else vectors[asked]))
    model = make_pipeline(TfidfVectorizer(min_df=2, sublinear_tf=True), LinearSVC())
    labels = model.fit(texts, [issue["is_bug"] for issue in issues.values()]).predict([texts[at] for at in asked])
    briefs = [summary(issues[key] for key in keys) for first, keys in groups.items() if first == keys[0]]
    index.save(folder / "bm25")
    np.save(folder / "vectors.npy", [] if vectors is None else vectors)
    (folder / "model").write_bytes(pickle.dumps(model))
    (folder / "issues").write_bytes(pickle.dumps((issues, groups)))
    return found, labels.tolist(), briefs


def answer(folder, command, subject):
    issues, groups = pickle.loads((folder / "issues").read_bytes())
    if command == "brief":
        return summary(issues[key] for key in groups[subject])
    if command == "classify":
        return bool(pickle.loads((folder / "model").read_bytes()).predict([issues[subject]["text"]])[0])
    import bm25s
    import numpy as np

    keys, vectors = list(issues), np.load(folder / "vectors.npy", mmap_mode="r")
    text = Path(subject).read_text(encoding="utf-8") if command == "draft" else issues[subject]["text"]
    asking = encoded([text]) if command == "draft" else vectors[[keys.index(subject)]]
    return [keys[at] for at in next(matches(bm25s.BM25.load(folder / "bm25", mmap=True), vectors, [text], asking))]


if __name__ == "__main__":
    folder, command, *rest = sys.argv[1:]
    Path(folder).mkdir(exist_ok=True)
    print(json.dumps(triage(Path(folder), *rest) if command == "triage" else answer(Path(folder), command, *rest)))
