"""Tells what a picture shows, from its text and its background."""

import re

import numpy as np
from PIL import Image

from issuefold.text import cues
from issuefold.text.picture_messages import messages
from issuefold.text.screenshot import PictureKind, Reading

_WORD = re.compile(r"[A-Za-zÀ-ÿ]{3,}|[一-鿿ぁ-ヿ]{2}")
# Looser than `cues.is_code`, since OCR loses braces and splits coloured lines.
_CODE = re.compile(r"\w\(\S.*\)|\w\(\)|\w = \S|[=!]=|\w->\w|\);|^(?:import|from|def|class|return|else|public) [a-z]")
_PROMPT = re.compile(r"\[?[\w.-]+@[\w.-]+[: ].*[$#%](?: |$)|(?:PS )?[A-Z]:\\[^>]*>|[$❯➜] \w|bash-\d")
_TERMINAL = re.compile(
    r"^Terminal$|Terminal(?: Tabs)? Help$|\b(?:Konsole|xterm|PuTTY|iTerm2?|MINGW\d\d|PowerShell|Command Prompt)\b"
    r"|\\cmd\.exe|[-—] -?(?:bash|zsh)\b|\b1 ?Help\b|10 ?Quit\b"
)
# Of the text's characters. Chosen on half of the screenshots that benchmarks/pictures.py reads.
_CODE_SHARE = 0.2
_LOG_SHARE = 0.5
# An editor's other panes can outweigh its code.
_CODE_LINES = 10


def kind_of(text: str, picture: Image.Image) -> PictureKind:
    """A picture that states an error is an `error`, whatever else it shows."""
    lines = [line for line in text.split("\n") if line]
    if messages(Reading(text, "error")):
        return "error"
    if len(_WORD.findall(text)) < 2:
        return "no text"
    size = sum(map(len, lines))
    logs = [line for line in lines if cues.is_log(line)]
    code = [line for line in lines if not cues.is_log(line) and (cues.is_code(line) or _CODE.search(line))]
    if sum(map(len, code)) > _CODE_SHARE * size or len(code) >= _CODE_LINES:
        return "code"
    is_shell = any(_PROMPT.match(line) or _TERMINAL.search(line) for line in lines)
    if is_shell or sum(map(len, logs)) > _LOG_SHARE * size or _has_terminal_background(picture):
        return "terminal"
    return "interface"


def _has_terminal_background(picture: Image.Image) -> bool:
    """Whether it is mostly black, or one deep colour. Dark themes of other programs are grey."""
    sample = np.asarray(picture.resize((64, 64), Image.Resampling.NEAREST)).reshape(-1, 3)
    colours, counts = np.unique(sample, axis=0, return_counts=True)
    red, green, blue = colours[counts.argmax()].tolist()
    is_deep = max(red, green, blue) <= 16 or (green <= 45 and max(red, blue) - min(red, green) >= 35 and red < 80)
    return is_deep and bool(counts.max() > 0.35 * len(sample))
