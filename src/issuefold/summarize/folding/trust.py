"""What may be quoted at all, and what the thread made of a suggestion."""

import re
from collections.abc import Sequence
from typing import Literal

from issuefold.summarize.folding.passages import Passage
from issuefold.text import cues
from issuefold.text.hinted import Hinted
from issuefold.text.report import Post

Outcome = Literal["confirmed", "confirmed by the reporter", "did not help", "retracted"]

_DOWNLOAD = re.compile(
    # Each word is gone through once, however many addresses start in it.
    r"(?<![^\s)])(?>[^\s)]*?(?:://|\]\(|www\.|\.(?:com|net|org|io)/))[^\s)]*?"
    r"\.(?:zip|rar|7z|t?gz|tar|xz|bz2|exe|msi|dmg|pkg|apk|deb|rpm|appimage|jar|bat|cmd|ps1|scr|vbs|dll|iso|vsix)\b"
    r"|\b(?:mediafire\.com|mega\.nz|bit\.ly|tinyurl\.com|is\.gd|dropbox\.com|drive\.google\.com|gofile\.io|t\.me)/"
    r"|/user-attachments/files/|\b(?:curl|wget|iwr|irm)\b[^\n|]{0,300}\| ?(?:sudo )?(?:\w*sh|iex)\b",
    re.I,
)
_LURE = re.compile(r"\b(?:download|install(?:er)?|run|password|archive)\b", re.I)
_PROMISE = re.compile(r"\b(?:(?:try|use|here is|here's) (?:this|the|my|a)|download (?:this|the|it)|password:)", re.I)
_MACHINE = Hinted(
    r"🤖|\b(?:ai|llm)[- ](?:generated|assisted|analysis|investigation)|automated (?:analysis|diagnosis)"
    r"|(?:generated|written|investigat\w+|analy[sz]\w+) (?:by|with|using) (?:an? )?\[?"
    r"(?:ai|llm|claude|chatgpt|gpt|copilot|gemini|codex)\b|\b(?:asked|according to) (?:claude|chatgpt|copilot|gemini)"
    r"|\b(?:claude|chatgpt|copilot|gemini) (?:says|said|thinks|suggests|found)|^#+ 🔍",
    re.I,
    hints="🤖|🔍|ai-|ai | ai|[ai|llm|automated a|automated d|claude|gpt|copilot|gemini|codex",
)
_CHATTER = re.compile(
    r"\b(?:thanks?(?! to\b)|thx|cheers|any (?:news|updates?|progress|eta)|keep up|happy coding)\b|(?<![\w)])\+1\b|👍"
    r"|^(?:me too|same (?:here|issue|problem)|bump|ping|cc|hi|hello|hey|triage)\b.{0,40}$|^(?:/|cc )@?\w+"
    r"|\bclos\w+ (?:this )?in favou?r of|\bdup(?:e|licate)?s? (?:of|to)\b(?!.*\b(?:fix|because|workaround))"
    r"|お世話|よろしく|ありがとう|感谢|谢谢|大家好|^祝|감사|\b(?:danke|gracias|merci|obrigad[oa])\b",
    re.I,
)
_FAILED = re.compile(
    r"\b(?:(?:did|does|do|has|have)(?:n't| not)(?: \w+)? (?:help|work|fix|solve|change)(?:ed)?|not (?:fixed|help)"
    r"|no (?:luck|difference|effect|change)|same (?:result|error|crash)|without success|to no avail"
    r"|tried\b.{0,100}\bstill)\b",
    re.I,
)
_STILL = re.compile(
    r"\bstill (?:\w+ )?(?:happen|occur|see|get|crash|fail|reproduc|broken|there|present|exist|not fixed)", re.I
)
_LANDED = re.compile(r"\b(?:fixed|resolved|landed|merged|released)\b", re.I)
_CONDITIONAL = re.compile(r"\b(?:if|whether|please|once|should|would|will)\b", re.I)
_THAT = re.compile(r"(?:\w+, )?(?:that|this|it|your|the workaround)\b", re.I)
_WISH = re.compile(r"\b(?:please (?:add|allow|support)|would (?:be|like|love)|ideally|i wish|could you add)\b", re.I)
_IN_VAIN = re.compile(
    r"\b(?:no (?:luck|difference|effect|success)|without success|to no avail|changes nothing"
    r"|(?:did|does|do)(?:n't| not) help)\b",
    re.I,
)
_TRIED_BUT = re.compile(r"\btried\b.*(?:\b(?:but|still|same|nothing|neither|none)\b|(?:n't|not) work)", re.I)
_WORKED = re.compile(
    r"\b(?:works|worked|helps|helped|did the trick|(?:fixe[sd]|solve[sd]) (?:it|this|the|my)|working (?:now|again)"
    r"|(?:confirm|verif)\w*(?: \w+){0,3} (?:fix|work))",
    re.I,
)
_TAKEN_BACK = re.compile(
    r"\b(?:i was wrong|scratch that|never ?mind|spoke too soon|ignore (?:that|my|the above)|my mistake|red herring"
    r"|(?:reverted|backed out|reverting) (?:it|that|this|the (?:fix|change|patch))|(?:was|been) (?:reverted|backed out)"
    r"|(?:was|is)(?:n't| not) the (?:cause|fix|problem))\b",
    re.I,
)
_POINTS_BACK = re.compile(
    r"\b(?:workaround|the fix|your|suggest\w+|tried)\b|^(?:\w+[,:!] )*(?:no|it|this|that)\b", re.I
)
_SCANNED = 20_000


def is_insider(post: Post) -> bool:
    return post.role in ("maintainer", "contributor")


def offers_download(post: Post) -> bool:
    """Malware is posted as "try this fix", with a link to an archive or a program."""
    if is_insider(post):
        return False
    body = post.body
    if _DOWNLOAD.search(body):
        return True
    is_lure = post.comment is not None and len(body) < 1000 and _LURE.search(body) and _PROMISE.search(body)
    return bool(is_lure and cues.ADDRESS.search(body))


def has_link(passage: Passage) -> bool:
    written = passage.post.body[passage.sentence.start : passage.sentence.end]
    return bool(
        cues.ADDRESS.search(written)
        or _DOWNLOAD.search(written)
        or (_LURE.search(written[:_SCANNED]) and "password" in written)
    )


def is_machine_written(post: Post) -> bool:
    return post.role == "bot" or _MACHINE.is_in(post.body[:_SCANNED])


def is_diagnosis(passage: Passage) -> bool:
    """Whether a bot's words are an analysis, and not a build status or a canned reply."""
    return passage.words >= 8 and (passage.block.topic == "cause" or _MACHINE.is_in(passage.post.body[:_SCANNED]))


def is_chatter(passage: Passage) -> bool:
    return not passage.is_listing and bool(_CHATTER.search(passage.start))


def reports_failure(passage: Passage) -> bool:
    """Whether its writer says that they tried this in vain."""
    text = passage.start.replace("’", "'")
    if _IN_VAIN.search(text):
        return True
    return bool(_TRIED_BUT.search(text) and (_FAILED.search(text) or not _WORKED.search(text)))


def only_confirms(passage: Passage) -> bool:
    """As in "That did the trick", which is no answer in itself."""
    return passage.words <= 12 and bool(_THAT.match(passage.start) and _WORKED.search(passage.start, 0, 25))


def is_wish(passage: Passage) -> bool:
    """What a request asks for is what its reporter expects, and no fix."""
    return passage.post.comment is None and (passage.block.topic == "fix" or bool(_WISH.search(passage.start)))


def outcome(suggestion: Passage, role: str, replies: Sequence[tuple[Passage, bool]]) -> Outcome | None:
    """The thread's last word on it. Each reply comes with whether no other suggestion stands between them."""
    verdict: Outcome | None = None
    for reply, follows in replies:
        said = _reaction(suggestion, role, reply, follows)
        is_reporter = reply.post.author is not None and reply.post.author == reply.post.issue.author
        if said == "confirmed" and (is_reporter or verdict == "confirmed by the reporter"):
            said = "confirmed by the reporter"
        # One passer-by's failure does not undo another person's success.
        if said and not (said == "did not help" and (verdict or "").startswith("confirmed") and not is_reporter):
            verdict = said
    return verdict


def _reaction(suggestion: Passage, role: str, reply: Passage, follows: bool) -> Outcome | None:
    text, author = reply.start.replace("’", "'"), suggestion.post.author
    names_it = len((reply.terms & suggestion.terms) - suggestion.report.title_terms) >= 3
    is_addressed = bool(author and f"@{author}" in text)
    if not (follows or names_it or is_addressed):
        return None
    is_afterthought = reply.post is not suggestion.post or text.lower().startswith(("edit", "update"))
    if reply.is_listing or reply.post.role == "bot" or text.endswith("?") or not is_afterthought:
        return None
    is_own = author is not None and reply.post.author == author
    if _TAKEN_BACK.search(text) and (follows or names_it) and (is_own or is_insider(reply.post)):
        return "retracted"
    # "Still happens" refutes a fix that was said to be in, but not a proposal or a diagnosis.
    is_relapse = role == "fix" and _LANDED.search(suggestion.start) and _STILL.search(text)
    if role == "cause" or not (names_it or is_addressed or (follows and (is_relapse or _POINTS_BACK.search(text)))):
        return None
    if _CONDITIONAL.search(text):
        return None
    if is_relapse or _FAILED.search(text):
        return "retracted" if is_own else "did not help"
    return "confirmed" if _WORKED.search(text) and not is_own and not cues.is_negated(text) else None
