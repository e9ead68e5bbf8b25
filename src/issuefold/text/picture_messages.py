"""Picks the error messages out of a picture's text. A doubtful line is left out."""

import re

from issuefold.text import cues
from issuefold.text.screenshot import Reading

_FAILURE = re.compile(
    r"\b(?:could ?n[o'’]t|can ?not|can['’]t|unable to|failed (?:to|with|for)|(?:was|were) not (?:found|able)) ?\w"
    r"|\w (?:has |have )?(?:failed|crashed|timed out|stopped working|(?:quit|closed|terminated) unexpectedly)\b"
    r"|\b(?:error|exception|problem) (?:has )?(?:occurr?ed|while|was thrown)|\w (?:does ?n[o'’]t|did not) exist"
    r"|\b(?:encountered|there was) an? (?:\w+ )?(?:error|problem)|\w did not (?:finish|complete|respond|start|load)"
    r"|\w is (?:not (?:responding|defined|recognized|a valid|a function)|damaged|corrupt|invalid)|\w not found\b"
    r"|\b(?:completed|finished) with errors|\breported an error|^\[Err\] "
    r"|^error \w+ing \w|(?:^|: )(?:invalid|unexpected|illegal|unsupported|unhandled) \w+.? \S|\bundefined reference",
    re.I,
)
# These are messages even in title case.
_STOCK_FAILURE = re.compile(
    r"\b(?:(?:access|permission) (?:is )?denied|connection (?:refused|reset by)|no such file|out of memory"
    r"|something went wrong|no space left|internal server error|bad gateway|service unavailable"
    r"|40\d:? \(?(?:not found|forbidden|unauthorized|bad request))",
    re.I,
)
_WARNING = re.compile(
    r"(?:^|: |\d |\] |\[)(?:WARN(?:ING)?(?:[\]:]| +[\w.]*[\[.:])|\w*[Ww]arning(?: [A-Z]+\d+)?: ).*\w \w"
)
_NAMED_ERROR = re.compile(r"(?:Error|Exception)\b(?: ?[(\[]|$)")
_THROWN = re.compile(r"(?:^|: |\" |Uncaught )(?:[a-z]\w*\.)+\w+(?:Error|Exception)$|(?:Error|Exception) ?\[\w+\]: ")
_NO_STATEMENT = re.compile(
    # A stack frame, a program or its comment
    r"at \S+[.(]|File \"|(?:raise|throw|except|catch|import|class|return|assert|print|if|def)\b|//|/?\*|# |>>>"
    r"|.*\b(?:throws?|new|extends) \w+(?:Error|Exception)|.*\w\([\"']"
    # A setting, advice, a question or a count
    r"|(?i:(?:if|when|unless|show|hide|ignore|retry|re-?run|stop|continue|notify|log|use|on error|note|tip)\b[ :])"
    r"|.*\b(?i:if|unless|whether|in case)\b[^.:]*\b(?i:fail|can ?not|can't|not |error|invalid)"
    r"|[^.:]*\?$|.*\b(?:0 failed|(?i:failed|errors?): ?\d+(?: ?[(,%]|$))|.*(?i:can ?not|can['’]t) be undone"
    # A description, a licence, or a note drawn on the picture
    r"|.*\b(?:that|which|who) (?:\w+ ){0,2}can(?: ?not|['’]t)|You (?:can|may) (?!not)|.*\b[Cc]opyright\b|[^a-z:]*!$"
)
_ERROR_TITLE = re.compile(
    r"\W*(?:\w+ )?(?:error|warning|erreur|fehler|errore|erro|błąd|错误|錯誤|エラー)!?(?: [-—–] .{1,30})?$", re.I
)
_BUTTON = re.compile(r"\W*\w?(?:OK|Ok|Close|Retry|Dismiss|Aceptar|Fermer|确定|確定)\W*$")
_PLAIN_WORD = re.compile(r"\b[a-zà-ÿ]{2,}\b|[一-鿿ぁ-ヿ]{2}")
_DIALOG_LINES = 8
# A log viewer's line number, read as part of the line.
_LINE_NUMBER = re.compile(r"^\d{1,5} ?(?=\d{4}-\d\d-\d\d|[a-z]+\.[a-z]+\.)")


def messages(reading: Reading) -> list[str]:
    """The lines that state an error or a warning: a program's own errors, then failures in words, then warnings."""
    lines = [_LINE_NUMBER.sub("", line[: cues.LOOK]) for line in reading.text.split("\n")]
    ranks: dict[str, int] = {}
    at = 0
    while at < len(lines):
        line, rank = lines[at], _rank(lines[at])
        if rank is None and _is_in_error_dialog(lines, at):
            rank = 1
        at += 1
        if rank is None:
            continue
        if line.endswith(":") and at < len(lines) and lines[at] and _rank(lines[at]) != 0:
            line = f"{line} {lines[at]}"
            at += 1
        ranks.setdefault(line, rank)
    return sorted(ranks, key=ranks.__getitem__)


def _rank(line: str) -> int | None:
    if len(line) < 10 or _NO_STATEMENT.match(line):
        return None
    # "Syntax Error" and "onError(event)" name an error without stating one.
    if _THROWN.search(line) or (cues.is_error(_NAMED_ERROR.sub("", line)) and " " in line and line[-1] not in ":{"):
        return None if cues.is_code(line) and not cues.is_log(line) else 0
    if cues.is_code(line):
        return None
    if _WARNING.search(line):
        return 2
    is_sentence = line.count(" ") > 1 and _PLAIN_WORD.search(line)
    return 1 if _STOCK_FAILURE.search(line) or (is_sentence and _FAILURE.search(line)) else None


def _is_in_error_dialog(lines: list[str], at: int) -> bool:
    """Whether the line is a sentence, in any language, between a title such as "Error" and a button."""
    before = [line for line in lines[max(0, at - 2) : at] if line]
    return (
        bool(before and _ERROR_TITLE.match(before[-1]))
        and len(_PLAIN_WORD.findall(lines[at])) > 1
        and any(_BUTTON.match(line) for line in lines[at + 1 : at + _DIALOG_LINES])
    )
