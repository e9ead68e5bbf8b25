"""Tells from its look what a line is. Each test reads only the line's start, so length costs nothing."""

import re

from issuefold.text.blocks import Topic
from issuefold.text.hinted import Hinted

LOOK = 400

_ERROR = Hinted(
    r"\b[\w.$]{0,80}(?:Error|Exception)\b(?: ?[:(\[]|$)|(?:^|[\s\[:])(?:ERROR|FATAL|SEVERE|ERR!)[\s\]:]"
    r"|(?:^|: |\d |\] )(?i:(?:fatal |internal compiler |llvm )?error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: "
    r"|\b(?:panicked|failed) at ['\w]|\b[Aa]ssertion\b.{0,200}failed|Segmentation fault|\bSIG(?:SEGV|ABRT|BUS|ILL)\b"
    r"|\b[Uu]ncaught \w|unrecognized selector|EXC_BAD_ACCESS|^E/\w|\[error\]|has overflowed its stack"
    r'|\{"error":',
    hints="err|exception|fatal|severe|panic|failed|segmentation|sig|uncaught|unrecognized|exc_bad|e/|overflowed",
)
_LOG = re.compile(
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T]|\d\d[-/]\d\d(?:/\d\d)? |[A-Z][a-z]{2} +\d\d? )?\d\d:\d\d:\d\d"
    r"|\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|SEVERE)(?:\]|\s*[:\[]|\s+[\w.$]+[.:])"
    r"|\[(?i:trace|debug|info|warn|warning|error)\]|(?:Trace|Debug|error|warning|fatal|panic)(?:\[\w+\])?: "
    r"|at (?:async |new )?[\w$.<>/\[\]:@-]+(?: \[as \w+\])? ?\(.*[:.)]|at \S+:\d+|File \".*\", line \d|Traceback \(most"
    r"|Caused by: |\.\.\. \d+ more|#?\d+:? +(?:\S+ +)?0x[0-9a-fA-F]{4}|[VDIWEF]/[\w.-]+ *[(:]|npm (?:ERR|WARN)"
    r"|(?:Uncaught |Unhandled )?[\w.$]*[a-z](?:Error|Exception)(?:: |$)|Exception in thread|\S+\.\w+:\d+[: ]"
    r"|(?:thread|task) '.*' (?:panicked|failed|has overflowed)|stack backtrace:|make(?:\[\d+\])?: |==\d+== |\$ \S"
)
_CODE = re.compile(
    r"(?://|/\*|#include|#!|#\[|</?[A-Za-z][\w:.-]*(?:>$|\s.*>$)|[}\])]+[;,)]*$"
    r"|(?:var|let|const) +(?:mut )?\w+ *[=:]|(?:pub )?(?:fn|def|function) +\w* *[(<]|(?:import|use) [\w.:]+;"
    r"|[\w.]+ ?: ?(?:['\"].*['\"]|[\w.]+),$|[\w.\[\]$]+ ?= ?\S+$)"
)
_CODE_END = re.compile(r"(?:[(=].*;|\{|[;)] *\}|\};?)$")
_ENVIRONMENT = re.compile(
    r"(?:[\w.+/()-]+ ){0,3}(?:versions?|os|operating system|platform|browser|device|commit|build|arch|kernel|sdk|"
    r"cpus?|gpu|memory|electron|chromium|node\.?js|v8|modes|host|release|commit-(?:hash|date)|build-date|"
    r"electronbuildid|date|binary|sandboxed|distro)(?: \(\w+\))? ?(?:[:：]|\|)",
    re.I,
)
_FORM_LINE = re.compile(
    r"no response\.?$|n/?a\.?$|(?:issue )?type: (?:bug|feature request|performance issue)$|\[[ xX]\] "
    r"|does this issue occur when all extensions are disabled",
    re.I,
)
_TOPICS: dict[Topic, str] = {
    "expected": r"expect|desired|should happen|期待|预期|期望|erwartet|esperado|attendu",
    "steps": r"steps?\b|repro|replicat|test ?case|^str$|再現|手順|复现|重现|步骤|schritte|pasos|passos|étapes|재현",
    "workaround": r"work[- ]?around|回避|临时",
    "cause": r"cause|analysis|原因",
    "fix": r"^(?:proposed |suggested |possible |the )?(?:fix|solution|resolution)\b|solution you",
    "environment": r"environment|version|system|platform|\bos\b|browser|device|^meta$|extensions|experiments"
    r"|machine|obtain|環境|环境|版本|umgebung",
    "error": r"\blogs?\b|error|(?:stack|back) ?trace|traceback|output|console|ログ|日志",
    "form": r"checklist|before you|prerequisite|existing issue|code of conduct|preflight|contribut",
    "problem": r"actual|observed|current|problem|descri|summary|happen|went wrong|issue|\bbug\b|result|behaviou?r"
    r"|実際|实际|問題|问题|概要",
}
_TOPIC_PATTERNS = {topic: re.compile(pattern, re.I) for topic, pattern in _TOPICS.items()}
_BARE_LABEL = re.compile(
    r"(?:(?:repro(?:duction)? |test(?:ing)? )?steps(?: to \w+)?|(?:how )?to reproduce|test ?case|environment|"
    r"(?:expected|actual|observed|current) (?:results?|behaviou?r)|(?:problem )?description|problem|summary|"
    r"work-?around|expected|actual)\W{0,3}$",
    re.I,
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t\b", re.I)
_WORDS = re.compile(r"(?:\b[^\W\d_]+[,']? ){5}")

STEP_NUMBER = re.compile(
    r"(?:(?i:step) ?#?(\d\d?)\s*[.):-]?|\(?(\d\d?) ?(?:\.?[)）、]|\.-?(?!\d)|-(?!\d)|:(?!\d)))\s*(?=\S)"
)
OUTCOME = re.compile(r"(?:expected|actual|observed|result|outcome|note)s?(?: \w+)? ?[:=-]", re.I)
ADDRESS = re.compile(r"https?://[^\s<>]+")
QUOTE_INTRO = re.compile(
    r"(?:On|Am|Le|El|Em|Il) .{0,60}\d.{0,200}(?:wrote|schrieb.{0,80}|a écrit|escribió|escreveu|scritto) ?:$"
    r"|On \w{3},? .{0,20}\d{4}.{0,120}<\S*$|\S*@\S*> wrote:$|wrote:$|\(In reply to .{0,100}\)$"
)
MAIL_HISTORY = re.compile(
    r"-{2,9} ?(?:Original|Forwarded|Ursprüngliche) (?:Message|Nachricht)|From: .{0,100}@"
    r"|(?:— ?)?(?:Reply to this email directly|You are receiving this because)",
    re.I,
)
SIGN_OFF = re.compile(
    r"(?:(?:(?:kind|best|warm|with) )?regards|cheers|sincerely|best(?: wishes)?|thanks (?:and|&) regards)[,.!]?$"
    r"|(?:many )?thank(?:s| you),$|sent from (?:my \w+|mail|outlook|yahoo).{0,30}$|get outlook for ",
    re.I,
)


def is_error(line: str) -> bool:
    return _ERROR.is_in(line[:LOOK])


def is_log(line: str) -> bool:
    return bool(_LOG.match(line, 0, LOOK))


def is_code(line: str) -> bool:
    return bool(_CODE.match(line, 0, LOOK)) or (
        line[-1] in ";{}" and bool(_CODE_END.search(line[-120:])) and not is_wordy(line)
    )


def is_wordy(line: str) -> bool:
    """Whether five plain words stand in a row."""
    return bool(_WORDS.search(line, 0, LOOK))


def is_negated(line: str) -> bool:
    return bool(_NEGATION.search(line, 0, LOOK))


def is_environment(line: str) -> bool:
    found = _ENVIRONMENT.match(line, 0, LOOK)
    return bool(found and not is_wordy(line[found.end() :]))


def is_form_line(line: str) -> bool:
    return bool(_FORM_LINE.match(line, 0, LOOK))


def is_label(line: str, is_bold: bool) -> bool:
    """Whether a line that is not marked up as a heading serves as one."""
    if len(line) > 60:
        return False
    if line[-1] in ":：":
        return line.count(" ") < 4 and topic_of(line) is not None
    return bool(_BARE_LABEL.match(line)) or (is_bold and line[-1] != "." and topic_of(line) is not None)


def topic_of(heading: str) -> Topic | None:
    words = heading[:LOOK].strip(":： ")
    return next((topic for topic, pattern in _TOPIC_PATTERNS.items() if pattern.search(words)), None)


def code_is_log(code: str) -> bool:
    lines = [line.strip() for line in code[:4000].splitlines()[:40] if line.strip()]
    logged = sum(is_log(line) or (is_error(line) and not is_code(line)) for line in lines)
    return logged > 0 and (logged * 5 >= len(lines) or not any(map(is_code, lines)))
