"""Pictures: decoding, the real OCR models on drawn screenshots, and the messages in what they read."""

import io
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from issuefold.errors import IssuefoldError
from issuefold.text import picture
from issuefold.text.layout import Piece, laid_out
from issuefold.text.ocr import read_picture
from issuefold.text.picture import open_picture, picture_bytes
from issuefold.text.picture_messages import messages
from issuefold.text.screenshot import Reading

ERROR = "TypeError: cannot read the page count"


def drawn(texts, size=(420, 120), ground="white", ink="black", mode="RGB"):
    image = Image.new(mode, size, ground)
    for place, text in texts.items():
        ImageDraw.Draw(image).multiline_text(place, text, ink, ImageFont.load_default(16), spacing=6)
    return image


def encoded(image, form="PNG", **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def png_header(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT"]
    packed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(packed)


def saved_forms():
    plain = drawn({(10, 10): ERROR}, (360, 40))
    turned = Image.Exif()
    turned[0x0112] = 6
    return {
        **{form: encoded(plain, form) for form in ("PNG", "JPEG", "WEBP", "BMP")},
        "animated GIF": encoded(plain, "GIF", save_all=True, append_images=[Image.new("RGB", plain.size)]),
        "CMYK": encoded(plain.convert("CMYK"), "JPEG"),
        "turned": encoded(plain.rotate(90, expand=True), "JPEG", exif=turned),
        "16-bit": encoded(Image.fromarray(np.asarray(plain.convert("L"), np.uint16) * 200 + 5000)),
        "black on nothing": encoded(drawn({(10, 10): ERROR}, plain.size, (0, 0, 0, 0), "black", "RGBA")),
        "white on nothing": encoded(drawn({(10, 10): ERROR}, plain.size, (255, 255, 255, 0), "white", "RGBA")),
    }


FORMS = saved_forms()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_picture_reads_the_same(form):
    assert read_picture(FORMS[form]) == Reading(ERROR, "error")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\0\0\0\x18ftypmp42" + bytes(40), "a video"),
        (b"\x1a\x45\xdf\xa3" + bytes(40), "a video"),
        (b"\0\0\0\x18ftypheic" + bytes(40), "not a PNG"),
        (b"<!doctype html><title>Sign in</title>", "not a PNG"),
        (b"", "empty"),
        (FORMS["PNG"][:300], "corrupt"),
        (FORMS["WEBP"][:40], "corrupt"),
        (png_header(10_000, 10_000), "too large"),
        (png_header(1, 5_000_000), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(data, reason, recwarn):
    with pytest.raises(IssuefoldError, match=reason):
        read_picture(data)
    assert not recwarn


def test_a_large_or_missing_file_is_named(saved, monkeypatch):
    monkeypatch.setattr(picture, "MAX_BYTES", 1000)
    path = saved(FORMS["BMP"], "shot.bmp")
    assert len(picture_bytes(path)) == 1001
    with pytest.raises(IssuefoldError, match="too large"):
        open_picture(picture_bytes(path))
    with pytest.raises(IssuefoldError, match="cannot be opened"):
        picture_bytes(path.with_name("gone.png"))


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.sampled_from(sorted(FORMS)), st.integers(0, 200), st.binary(min_size=1, max_size=4))
def test_a_damaged_picture_opens_or_is_refused(form, at, noise):
    try:
        assert open_picture(FORMS[form][:at] + noise + FORMS[form][at + len(noise) :]).mode == "RGB"
    except IssuefoldError as error:
        assert str(error).startswith("it is ")


def test_the_demos_errors_come_whole_from_threads(demo):
    shots = [(demo / "shots" / f"{key}.png").read_bytes() for key in (355, 379)]
    with ThreadPoolExecutor(2) as pool:
        assert [messages(reading) for reading in pool.map(read_picture, shots)] == [
            ["RangeError: page index 7 out of bounds", "The export did not finish."],
            ["TypeError: Cannot read properties of null (reading 'footnoteRef')", "Could not open manuscript.docx"],
        ]


def test_a_wrapped_message_is_whole_and_apart_from_the_next_pane():
    panes = {
        (10, 10): "Outline\nError List\nBookmarks",
        (140, 10): "Could not save the file because the\ndisk is full.",
    }
    reading = read_picture(encoded(drawn(panes)))
    assert reading.text == "Outline\nError List\nBookmarks\n\nCould not save the file because the disk is full."
    assert messages(reading) == ["Could not save the file because the disk is full."]


@pytest.mark.parametrize(
    ("text", "ground", "ink", "kind"),
    [
        ("total = count(pages)\nif total == 0:\n    return None", "#1e1e1e", "white", "code"),
        ("kim@desk:~$ make docs\nBuilding the manual", "white", "black", "terminal"),
        ("Building the manual\nDone in two seconds", "black", "white", "terminal"),
        ("Preferences\nShow line numbers\nError List", "#2b2b2b", "white", "interface"),
        ("", "teal", "black", "no text"),
    ],
)
def test_kinds(text, ground, ink, kind):
    assert read_picture(encoded(drawn({(10, 10): text}, (300, 90), ground, ink))).kind == kind


@pytest.mark.parametrize("size", [(9000, 24), (340, 5000), (2560, 1440), (320, 18)])
def test_text_is_found_in_odd_shapes(size):
    assert read_picture(encoded(drawn({(2, size[1] - 19): ERROR}, size))).text == ERROR


@pytest.mark.parametrize("size", [(1, 1), (100_000, 1), (2, 3000)])
def test_a_sliver_has_no_text(size):
    assert read_picture(encoded(Image.new("RGB", size))) == Reading("", "no text")


def test_too_much_text_keeps_its_top_and_bottom(monkeypatch):
    monkeypatch.setattr("issuefold.text.ocr._MOST_TEXT", 40)
    log = "\n".join(["Starting the build", *(f"Compiled part {part}" for part in range(12)), ERROR])
    lines = read_picture(encoded(drawn({(10, 10): log}, (340, 330)))).text.split("\n")
    assert (lines[0], lines[-1]) == ("Starting the build", ERROR)
    assert "Compiled part 6" not in lines


def test_the_engine_loads_late_and_prints_nothing(demo):
    program = (
        "import sys; from issuefold.text import ocr, picture; assert 'rapidocr' not in sys.modules;"
        "ocr.read_picture(picture.picture_bytes(sys.argv[1]))"
    )
    done = subprocess.run([sys.executable, "-c", program, demo / "shots" / "355.png"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def rows(*lines):
    return [Piece(line, 40, 40 + 8 * len(line), 20 * at, 18) for at, line in enumerate(lines)]


@pytest.mark.parametrize(
    "lines",
    [
        ('File "/srv/writer/export.py", line 156, in as_pages', "return self.pages"),
        ("Error: the module pager is not in the path", "at load (pager.js:4:2)"),
        ("Error: the module pager is missing from here", "kim@desk:~$ ls"),
        ("Write the results to a file", "Browse"),
    ],
)
def test_lines_that_are_no_wrapped_sentence_stay_apart(lines):
    assert laid_out(rows(*lines)) == "\n".join(lines)


def test_line_numbers_and_icons_are_dropped():
    gutter = [Piece("119", 10, 34, 0, 18), Piece("120", 10, 34, 20, 18), Piece("×", 20, 34, 40, 18)]
    assert laid_out(gutter + rows("Opening", "Saving", "Closing")) == "Opening\nSaving\nClosing"


@pytest.mark.parametrize(
    "line",
    [
        "Could not save the file",
        "Access Denied",
        "Installer failed with exit code: 2",
        "java.lang.NullPointerException",
        "error[E0308]: mismatched types",
        "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'pager'",
        "Uncaught TypeError: pages.at is not a function",
        "bash: pager: command not found",
        "Writer has stopped working",
        "Task completed with errors",
        "2026-03-01 12:00:01 ERROR pager: no pages",
        "12:00:01 WARN pager: the cache is nearly full",
    ],
)
def test_a_message_is_found(line):
    assert messages(Reading(f"File Edit View\n\n{line}", "error")) == [line]


@pytest.mark.parametrize(
    "line",
    [
        "Error List",
        "Syntax Error",
        "Error Count: 1",
        "Failed Tests",
        "Stop Thread on Error",
        "Action to take after a sampler error",
        "Show a warning when a file cannot be saved",
        "Send mail if the build has failed",
        "12 passed, 0 failed",
        "A closed driver has code that we can't review or improve.",
        "Warning: This program is protected by copyright law.",
        "ERROR IS HERE !!!",
        "This action cannot be undone.",
        'raise TypeError("cannot read the page")',
        "except ValueError: pass",
        "} catch (IOException error) {",
        "public void save() throws java.io.IOException",
        'log.warn("could not save the file")',
        "// the page could not be read",
        "at writer.PageException.<init>(PageException.java:11)",
    ],
)
def test_a_mention_of_errors_is_no_message(line):
    assert messages(Reading(f"File Edit View\n\n{line}\n\nOK", "interface")) == []


def test_messages_come_best_first_and_once():
    text = f"warning: the font is old\nCould not print:\nThe tray is empty\n{ERROR}\n{ERROR}"
    best = [ERROR, "Could not print: The tray is empty", "warning: the font is old"]
    assert messages(Reading(text, "error")) == best


def test_a_line_number_is_no_part_of_a_message():
    said = ["2026-03-01 12:00:01 ERROR pager: no pages", "java.lang.NullPointerException: null"]
    assert messages(Reading(f"21{said[0]}\n22 {said[1]}", "error")) == said


def test_an_error_dialog_speaks_in_any_language():
    said = "Die Datei ist zu groß."
    assert messages(Reading(f"Fehler\n\n{said}\n\nOK", "error")) == [said]
    assert messages(Reading(f"Hinweis\n\n{said}\n\nOK", "interface")) == []
