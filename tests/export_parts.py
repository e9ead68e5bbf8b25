"""Pieces of invented exports."""

import io

from PIL import Image


def bugzilla(*bugs, doctype=""):
    return f'<?xml version="1.0"?>\n{doctype}<bugzilla urlbase="https://bugs.example.org/">\n{"".join(bugs)}</bugzilla>'


def bug(number, *texts, more=""):
    posts = "".join(
        f"<long_desc><commentid>{number}{at}</commentid><who>user{at}</who>"
        f"<bug_when>2026-03-0{at + 1} 10:00:00 +0100</bug_when><thetext>{text}</thetext></long_desc>"
        for at, text in enumerate(texts)
    )
    return f"<bug><bug_id>{number}</bug_id><short_desc>Bug {number}</short_desc>{posts}{more}</bug>\n"


def picture(size=(4, 4)):
    content = io.BytesIO()
    Image.new("1", size).save(content, "PNG")
    return content.getvalue()
