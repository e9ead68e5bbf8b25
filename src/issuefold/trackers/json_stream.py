"""Streams the records of a JSON file: lines, arrays, pages back to back, or a wrapper around a list."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec
from msgspec import Struct

from issuefold.errors import IssuefoldError
from issuefold.trackers.limits import next_read

# A longer one may hold many pages back to back, and is not waited for.
_LONG_LINE = 1 << 22
_MAX_LIST_DEPTH = 8
# Pages come as lists in a list, and hardly any is empty.
_MAX_EMPTY_LISTS = 100_000
_SPACE = re.compile(r"\s*")
_WRAPPER = re.compile(
    r'\{(?:\s*"\w+"\s*:\s*(?:"[^"\\]*"|[\w.+-]+|\{[^{}]*\}|\[[^\[\]{}]*\])\s*,)*'
    r'\s*"(?:issues|bugs|items|tickets|records|results|data)"\s*:\s*(?=\[\s*[{\]])',
    re.I,
)
_OWN_KEY = re.compile(r'"(?:key|id|number)"\s*:', re.I)
_DECODER = json.JSONDecoder()
_UNPARSED = object()


class Item(Struct):
    line: int
    value: Any
    raw: str = ""
    fault: str | None = None

    def parsed(self) -> "list[Item]":
        """A line of JSON Lines is parsed only now, so that one which is already known costs next to nothing."""
        if self.value is not _UNPARSED:
            return [self]
        try:
            return [Item(self.line, msgspec.json.decode(self.raw), self.raw)]
        except (ValueError, RecursionError):
            pass
        try:
            # The standard parser also takes NaN, half an emoji, and several records on a line.
            return list(JsonStream(io.StringIO(self.raw)))
        except _MalformedError as error:
            return [Item(self.line, None, fault=f"it is not valid JSON ({error.reason})")]


class _MalformedError(IssuefoldError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"the JSON is broken or cut short at line {line} ({reason}); export it again")
        self.reason = reason


class JsonStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._buffer = ""
        self._at = 0
        self._line = 1
        self._empty_lists = 0

    def __iter__(self) -> Iterator[Item]:
        one_a_line = False
        while True:
            if one_a_line:
                yield from self._whole_lines()
            if not self._peek():
                return
            if self._peek() == "[" and not one_a_line:
                yield from self._list(0)
            elif wrapper := self._wrapper():
                self._advance(wrapper.end())
                yield from self._list(0)
                self._finish_wrapper()
            else:
                try:
                    item = self._value()
                    one_a_line = "\n" not in item.raw
                except _MalformedError as error:
                    item = self._skip_line(error, one_a_line)
                yield item

    def _whole_lines(self) -> Iterator[Item]:
        """For as long as each looks like one object."""
        while self._buffer.startswith("\n{", self._at):
            end = self._buffer.find("\n", self._at + 1)
            if end < 0 and len(self._buffer) - self._at < _LONG_LINE and self._fill():
                continue
            if end < 0 or self._buffer[end - 1] != "}":
                return
            self._line += 1
            raw, self._at = self._buffer[self._at + 1 : end], end
            yield Item(self._line, _UNPARSED, raw)

    def _wrapper(self) -> re.Match[str] | None:
        if len(self._buffer) - self._at < 4096:
            self._fill()
        found = _WRAPPER.match(self._buffer, self._at, self._at + 4096)
        # An issue may have a list named "items" of its own.
        return found if found and not _OWN_KEY.search(found[0]) else None

    def _list(self, depth: int) -> Iterator[Item]:
        if depth > _MAX_LIST_DEPTH:
            raise _MalformedError(self._line, "lists nested too deeply")
        self._take("[")
        self._empty_lists += self._peek() == "]"
        if self._empty_lists > _MAX_EMPTY_LISTS:
            raise IssuefoldError(f"it holds over {_MAX_EMPTY_LISTS:,} empty lists, so it is no export of issues")
        while self._peek() != "]":
            if self._peek() == "[":
                yield from self._list(depth + 1)
            else:
                yield self._value()
            if self._peek() != "]":
                self._take(",")
        self._take("]")

    def _finish_wrapper(self) -> None:
        while self._peek() == ",":
            self._take(",")
            self._value()
            self._take(":")
            self._value()
        self._take("}")

    def _value(self) -> Item:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault with a line break after it is not for want of input.
                if self._buffer.find("\n", error.pos) < 0 and self._fill():
                    continue
                line = self._line + self._buffer.count("\n", self._at, error.pos)
                raise _MalformedError(line, error.msg.lower().removesuffix(" at")) from None
            except RecursionError:
                raise _MalformedError(self._line, "a value is nested too deeply") from None
            except ValueError:
                raise _MalformedError(self._line, "a number is too long") from None
            if end == len(self._buffer) and self._fill():
                continue
            item = Item(self._line, value, self._buffer[self._at : end])
            self._advance(end)
            return item

    def _skip_line(self, error: _MalformedError, one_a_line: bool) -> Item:
        """In JSON Lines a broken line costs only itself, unless it is where the file was cut."""
        line = self._line
        end = self._buffer.find("\n", self._at)
        if end < 0 or not (one_a_line or self._buffer[end : end + 99].lstrip("\n").startswith("{")):
            raise error
        self._advance(end)
        return Item(line, None, fault=f"it is not valid JSON ({error.reason})")

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise _MalformedError(self._line, f"expecting {mark!r}")
        self._advance(self._at + 1)

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._advance(space.end())
            if self._at < len(self._buffer) or not self._fill():
                return self._buffer[self._at : self._at + 1]

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _fill(self) -> bool:
        pending = len(self._buffer) - self._at
        more = self._stream.read(next_read(pending, self._line))
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
