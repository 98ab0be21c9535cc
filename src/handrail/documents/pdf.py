"""The only module that touches PDFium."""

import math
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from handrail.documents.layout import Word, tidy
from handrail.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

# PDFium allows one call at a time in a process, even on different files.
_PDFIUM = threading.Lock()

# PDFium's mark for a hyphen at the end of a line.
_HYPHENS = (0x02, 0xFFFE, 0xAD)

# As a share of the type's height.
_NARROWEST_SPACE = 0.14

_MOST_LETTERS = 1_000_000
_MOST_LETTERS_ON_A_PAGE = 200_000

Rectangle = tuple[float, float, float, float]


class Sheet(NamedTuple):
    """A page's words, turned so that they read from left to right."""

    words: list[Word]
    width: float
    height: float
    turns: int
    """Clockwise quarter turns from this view to the page as it is displayed."""


def count_pages(path: Path) -> int:
    with _opened(path) as pdf:
        return len(pdf)


def read_sheets(path: Path) -> list[Sheet]:
    with _opened(path) as pdf:
        left = _MOST_LETTERS
        for _, text in _pages(pdf):
            left -= (letters := text.count_chars())
            if left < 0 or letters > _MOST_LETTERS_ON_A_PAGE:
                break
        else:
            return [_sheet(page, text) for page, text in _pages(pdf)]
        raise InputError(
            f"{path} has more text than the limit of {_MOST_LETTERS:,} letters, or "
            f"{_MOST_LETTERS_ON_A_PAGE:,} on a page: split it."
        )


def draw(path: Path, index: int, scale: float, longest_side: int) -> "Image":
    with _opened(path) as pdf, closing(pdf[index]) as page:
        scale = min(scale, longest_side / max(page.get_size()))
        with closing(page.render(scale=scale)) as bitmap:
            # The picture borrows the bitmap's memory until it is copied.
            picture: Image = bitmap.to_pil().copy()
            return picture


def turned(box: Rectangle, width: float, height: float, turns: int) -> Rectangle:
    """Where a box lies after its page has made so many clockwise quarter turns."""
    left, top, right, bottom = box
    for _ in range(turns % 4):
        left, top, right, bottom = height - bottom, left, height - top, right
        width, height = height, width
    return left, top, right, bottom


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    # Everything is closed inside the lock: a finaliser would run later, on any thread.
    with _PDFIUM:
        try:
            with closing(pdfium.PdfDocument(path)) as pdf:
                yield pdf
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError(
                    f"{path} is protected by a password: save a copy without one, and give that."
                ) from None
            raise InputError(
                f"{path} is a damaged PDF that cannot be opened: download or export it again."
            ) from None


def _pages(pdf: Any) -> Iterator[tuple[Any, Any]]:
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
            yield page, text


def _sheet(page: Any, text: Any) -> Sheet:
    left, bottom, right, top = page.get_bbox()
    letters = list(_letters(text, left, top))
    rotation = page.get_rotation() // 90

    width, height = right - left, top - bottom
    directions = Counter(turns for letter, turns in letters if letter.text.strip())
    usual = directions.most_common(1)[0][0] if directions else 0

    # Text in another direction is a stamp or a note in the margin, and would cut through the rows.
    words = _words(
        Word(letter.text, *turned(letter[1:], width, height, -usual))
        for letter, turns in letters
        if turns == usual or not letter.text.strip()
    )
    if usual % 2:
        width, height = height, width
    return Sheet(words, width, height, (usual + rotation) % 4)


def _letters(text: Any, page_left: float, page_top: float) -> Iterator[tuple[Word, int]]:
    """Each letter, with the clockwise quarter turns at which it is printed."""
    for index in range(text.count_chars()):
        # PDFium adds spaces of its own, some of them inside words. The gaps are a better guide.
        if raw.FPDFText_IsGenerated(text, index):
            continue
        code = raw.FPDFText_GetUnicode(text, index)
        char = "-" if code in _HYPHENS else " " if code <= 32 or code > 0x10FFFF else chr(code)
        left, bottom, right, top = text.get_charbox(index, loose=True)
        turns = round(raw.FPDFText_GetCharAngle(text, index) / (math.pi / 2)) % 4
        box = (left - page_left, page_top - top, right - page_left, page_top - bottom)
        yield Word(char, *box), turns


def _words(letters: Iterator[Word]) -> list[Word]:
    runs: list[list[Word]] = [[]]
    for letter in letters:
        if letter.text.isspace():
            runs.append([])
        elif runs[-1] and not _follows(runs[-1][-1], letter):
            runs.append([letter])
        else:
            runs[-1].append(letter)

    words = (
        Word(
            tidy("".join(letter.text for letter in run)).strip(),
            min(letter.left for letter in run),
            min(letter.top for letter in run),
            max(letter.right for letter in run),
            max(letter.bottom for letter in run),
        )
        for run in runs
        if run
    )
    # Bold type is sometimes faked by printing a word twice in the same place.
    once = {(word.text, round(word.left), round(word.top)): word for word in words if word.text}
    return list(once.values())


def _follows(before: Word, letter: Word) -> bool:
    size = max(before.height, letter.height)
    return (
        abs(letter.middle - before.middle) < size / 2
        and before.left - size / 2 <= letter.left < before.right + size * _NARROWEST_SPACE
    )
