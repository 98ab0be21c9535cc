"""Lets a file be edited as plain text, and saved again the way that it was."""

import codecs
from contextlib import suppress
from dataclasses import dataclass

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class TextFile:
    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""
    newline: str = "\n"

    @classmethod
    def of(cls, content: bytes) -> "TextFile | None":
        """None for a binary file. A wrong guess of code page still saves the same bytes."""
        mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
        for encoding in [_MARKS[mark]] if mark else ["utf-8", "cp1252", "latin-1"]:
            with suppress(UnicodeDecodeError):
                text = content.removeprefix(mark).decode(encoding)
                newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
                plain = text.replace(newline, "\n")
                return None if "\0" in text else cls(plain, encoding, mark, newline)
        return None

    def saved_with(self, text: str) -> bytes:
        lines = text.replace(self.newline, "\n").replace("\n", self.newline)
        return self.mark + lines.encode(self.encoding)
