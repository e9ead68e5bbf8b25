"""Finds what a comment states about duplicates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from issuefold.issue import Ref
from issuefold.text.hinted import Hinted
from issuefold.text.report import Post, Report

# Cheap enough to run on every comment before any is parsed.
MAY_STATE = Hinted(
    r"dup|in favou?r of|same (?:\w+ ){1,2}as|already (?:\w+ )?(?:reported|filed|tracked)|re-?open",
    re.I,
    hints="dup|in favo|same |already |reopen|re-open",
)

_MENTION = r"(?:https?://[^\s<>()\[\]]{1,300}|(?:[\w.-]{1,80}/[\w.-]{1,100})?#\d+|\b(?-i:[A-Z][A-Z0-9_]+)-\d+)"
_TARGET = (
    r"(?:(?:the )?(?:issue|bug|ticket)s? ?(?P<number>\d+)\b"
    rf"|(?:(?:the |this |of |existing |issue|bug|ticket)s?[: ]*){{0,3}}[(\[<]?(?P<mention>{_MENTION}))"
)
_DUPLICATE = r"(?<![\w.])(?<!de-)dup(?:e|licate|)(?:'?e?d)?s?"
_FORWARD = re.compile(rf"{_DUPLICATE}(?: (?:issue|bug|report|ticket))?(?: (?:of|to|with))?[:,]? ?{_TARGET}", re.I)
_CLOSING = re.compile(rf"\b(?:clos|resolv)\w+\b.{{0,50}}? in favou?r of {_TARGET}", re.I)
_SAME = re.compile(
    r"(?:\b(?:is|it's|^) ?(?:the |exactly the )?same (?:underlying )?(?:issue|bug|problem) as"
    rf"|(?:^|\b(?:this|it)(?: is|'s| was| has been) )already (?:reported|filed|tracked) (?:in|as|at)) {_TARGET}",
    re.I,
)
_BACKWARD = re.compile(
    rf"(?:(?P<mention>{_MENTION})|\b(?:bug|issue) (?P<number>\d+))\)?,? (?:is|was|has been|as|looks|seems|appears)"
    rf"(?: \w+){{0,5}} {_DUPLICATE}(?: of (?:this|the present)\b(?!:| (?:\w+:? )?{_MENTION})| ?[.!]?$)",
    re.I,
)
_OTHER_SUBJECT = re.compile(
    rf"(?:{_MENTION}\)?,?|\bwhich|\bits|\btheir|\bthat (?:one|issue|ticket|bug)(?: in turn)?"
    r"|\bthe (?:other|latter|former|first|second)(?: \w+)?)"
    r"(?: (?:is|was|are|were|has|been|closed|marked|as|itself|also|a|an|now|just|looks|seems|like|to|be|probably))*"
    r" \(?$",
    re.I,
)
_UNNAMED = re.compile(
    rf"^/duplicate$|^{_DUPLICATE}[.!]?$|\b(?:clos|resolv|mark)\w+(?: \w+){{0,3}} as (?:an? )?{_DUPLICATE}[.!]?$"
    rf"|(?:\bnot|n['’]t) (?:\w+ )?an? {_DUPLICATE}\b(?! of)",
    re.I,
)
_DENIAL = re.compile(r"\b(?:not|no longer|never|nor|neither|cannot)\b|n['’]t\b|\bisnt\b|\bunmark|\bno dup", re.I)
_DOUBT = re.compile(
    r"\b(?:if|whether|unless|maybe|perhaps|possibl[ey]|potential(?:ly)?|might|may|could|(?:not |un)sure|wonder\w*"
    r"|thought|(?:almost|nearly|near)(?! certain)|partial(?:ly)?|part(?:ly)?|related (?:to )?or|related/"
    r"|comment|write|wrongly|incorrectly|mistakenly)\b",
    re.I,
)
_CLAUSE_END = re.compile(r"[;:,] | (?:but|so|and|because|since|as it) | -+ |—")
_NEW_THOUGHT = re.compile(r" [(A-Z]")
_REOPENING = re.compile(r"(?:^|[,;:] |\b(?:I'm|I am|so|I have|I've) )re-?open(?:ing|ed)\b", re.I)
_LINK = re.compile(r"\[[^\[\]]{0,200}\]\((https?://[^()\s]{1,300})\)")
_INLINE_CODE = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”')
_EMPHASIS = re.compile(r"[*\\]|\b_+|_{1,2}\b")
_ANY_MENTION = re.compile(rf"(?<![\w.-])(?P<mention>{_MENTION})")
_NUMBERED = re.compile(r"[-#/=]\d")
_POINTER = Hinted(
    rf"\b(?:see|same as|looks like|sounds like|(?:tracked|covered|reported|discussed) (?:in|by|at)):? {_TARGET}",
    re.I,
    hints="see|same as|s like|tracked |covered |reported |discussed ",
)
_MAX_SENTENCE = 1500
_MENTIONS_WITHIN = 6000
_MAX_MENTIONS = 20


class Statement(NamedTuple):
    """`source` is, or is not, a duplicate of `target`. A denial with no target takes back every mark."""

    source: Ref
    target: Ref | None
    holds: bool = True


class Pointer(NamedTuple):
    """A claim is someone of the project saying outright that it is a duplicate."""

    target: Ref
    by: str | None
    is_claim: bool


def statements(post: Post) -> Iterator[Statement]:
    here = post.issue.ref
    for block in post.blocks:
        for sentence in block.sentences:
            # The source, unlike the displayed words, shows what is code and where a link leads.
            written = post.body[sentence.start : min(sentence.end, sentence.start + _MAX_SENTENCE)]
            if MAY_STATE.is_in(written):
                plain = _LINK.sub(r"\1", _INLINE_CODE.sub("…", written))
                yield from _in_sentence(" ".join(_EMPHASIS.sub("", plain).split()), here)


def _in_sentence(sentence: str, here: Ref) -> Iterator[Statement]:
    is_question = sentence.rstrip(")!.").endswith("?")
    if _REOPENING.search(sentence) and not is_question:
        yield Statement(here, None, holds=False)
    if (found := _BACKWARD.search(sentence)) and (other := _target(found, here)):
        lead = _clause_before(sentence, found.start()) + found[0]
        if not is_question and not _DOUBT.search(lead):
            yield Statement(other, here, holds=not _DENIAL.search(lead))
        return
    found = _FORWARD.search(sentence) or _CLOSING.search(sentence) or _SAME.search(sentence)
    target = found and _target(found, here)
    found = found or _UNNAMED.search(sentence) or re.search(rf"\bnot (?:an? )?{_DUPLICATE}\b(?! \w)", sentence, re.I)
    if not found or (found.groupdict() and not target):
        return
    lead = _clause_before(sentence, found.start())
    is_asked = is_question and not _NEW_THOUGHT.match(sentence, found.end())
    if is_asked or _DOUBT.search(lead) or sentence.lower().startswith(("if ", "is ", "isn't ")):
        return
    if not _OTHER_SUBJECT.search(sentence[max(0, found.start() - 150) : found.start()]):
        yield Statement(here, target, holds=not _DENIAL.search(lead + found[0]))


def _clause_before(sentence: str, at: int) -> str:
    return str(_CLAUSE_END.split(sentence[:at])[-1])


def _target(found: re.Match[str], here: Ref) -> Ref | None:
    if number := found.groupdict().get("number"):
        return None if here.is_site_wide else here.resolve(number)
    mention = found["mention"].rstrip(".,;:!?")
    if "://" in mention:
        return here.resolve(mention) if Ref.from_url(mention) else None
    # On Jira "#2" is a list item, and elsewhere "UTF-8" is no issue.
    return here.resolve(mention) if ("#" in mention) != here.is_site_wide else None


def mentioned(text: str, here: Ref) -> list[Ref]:
    """The other issues that a text names."""
    lines = "\n".join(line for line in text[:_MENTIONS_WITHIN].split("\n") if _NUMBERED.search(line))
    named = (_target(found, here) for found in _ANY_MENTION.finditer(lines))
    return list(dict.fromkeys(ref for ref in named if ref and ref != here))[:_MAX_MENTIONS]


def pointed_at(report: Report) -> list[Pointer]:
    """Where the thread sends the reporter: "see #5" by someone of the project, "duplicate of #5" by anyone."""
    issue = report.issue
    found: dict[Ref, Pointer] = {}
    for at, comment in enumerate(issue.comments):
        if not comment.is_public or comment.role == "bot":
            continue
        is_insider = comment.role != "user"
        if is_insider and comment.author != issue.author and _POINTER.is_in(comment.body[:_MAX_SENTENCE]):
            for target in _pointed(report.comment(at)):
                found.setdefault(target, Pointer(target, comment.author, is_claim=False))
        was_overruled = issue.reopened and comment.created and comment.created < issue.reopened
        if issue.state == "open" and not was_overruled and MAY_STATE.is_in(comment.body):
            for source, original, holds in statements(report.comment(at)):
                if source == issue.ref and holds and original:
                    found[original] = Pointer(original, comment.author, is_claim=is_insider)
                elif source == issue.ref and not holds:
                    found = {ref: pointer for ref, pointer in found.items() if original not in (None, ref)}
    return [pointer for pointer in found.values() if pointer.target != issue.ref][:_MAX_MENTIONS]


def _pointed(post: Post) -> Iterator[Ref]:
    for block in post.blocks:
        for sentence in block.sentences:
            written = _LINK.sub(r"\1", post.body[sentence.start : sentence.end][:_MAX_SENTENCE])
            if (found := _POINTER.pattern.search(written)) and not _DENIAL.search(
                _clause_before(written, found.start())
            ):
                yield from filter(None, [_target(found, post.issue.ref)])
