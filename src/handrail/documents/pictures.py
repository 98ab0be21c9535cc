"""Showing a document to a person: its pages as pictures, and where a value is on them."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from handrail.documents.files import format_of, require_few_pages
from handrail.documents.layout import Word, cells_of, lay_out, rows_of
from handrail.documents.notation import Notation, Value
from handrail.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

# In pixels. A file can claim a page of any size, and must not be able to exhaust the memory.
_LONGEST_SIDE = 5000


class Box(NamedTuple):
    """A place on a page. Pages count from 1; the rest are fractions, from the top left."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


def page_count(path: Path | str) -> int:
    """How many pages `render_page` can draw, which for a text file is none."""
    path = Path(path)
    match format_of(path):
        case "pdf":
            from handrail.documents import pdf

            return pdf.count_pages(path)
        case "image":
            with _opened(path) as image:
                return int(getattr(image, "n_frames", 1))
        case "text":
            return 0


def render_page(path: Path | str, page: int = 1, scale: float = 1.5) -> bytes:
    """A page of a PDF or an image, as a PNG. At scale 1 a PDF has 72 pixels to the inch."""
    path = Path(path)
    if not (count := page_count(path)):
        raise InputError(f"{path} is a text file, with no pages to draw: show its text.")
    if not 1 <= page <= count:
        raise InputError(f"{path} has no page {page}: choose one from 1 to {count}.")
    if not scale > 0:
        raise InputError(f"A page cannot be drawn at scale {scale}: give a number above 0.")

    if format_of(path) == "pdf":
        from handrail.documents import pdf

        picture = pdf.draw(path, page - 1, scale, _LONGEST_SIDE)
    else:
        picture = _frame(path, page - 1, scale)

    png = io.BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()


def locate(path: Path | str, value: Value) -> list[Box]:
    """Every place where a PDF prints the value, in whatever way. Other files give no places.

    An amount or a date may be given as it is in JSON: `"1234.50"`, `"2024-05-16"`.
    """
    return locate_all(path, [value])[0]


def locate_all(path: Path | str, values: Sequence[Value]) -> list[list[Box]]:
    """`locate` for each of the values, reading the file once."""
    path = Path(path)
    found: list[list[Box]] = [[] for _ in values]
    if format_of(path) != "pdf":
        return found

    from handrail.documents import pdf

    require_few_pages(path, pdf.count_pages(path))
    sheets = pdf.read_sheets(path)
    notation = Notation.of("\n".join(lay_out(sheet.words).text for sheet in sheets))

    for number, sheet in enumerate(sheets, start=1):
        for cell in (cell for row in rows_of(sheet.words) for cell in cells_of(row)):
            text = " ".join(word.text for word in cell)
            for value, boxes in zip(values, found, strict=True):
                for span in notation.spans(value, text):
                    words = list(_covered(cell, *span))
                    upright = (
                        words[0].left / sheet.width,
                        min(word.top for word in words) / sheet.height,
                        words[-1].right / sheet.width,
                        max(word.bottom for word in words) / sheet.height,
                    )
                    boxes.append(Box(number, *pdf.turned(upright, 1, 1, sheet.turns)))
    return found


def _covered(words: Sequence[Word], start: int, end: int) -> Iterator[Word]:
    position = 0
    for word in words:
        if position < end and start < position + len(word.text):
            yield word
        position += len(word.text) + 1


def _frame(path: Path, index: int, scale: float) -> "Image":
    from PIL import ImageOps

    with _opened(path) as image:
        image.seek(index)
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    scale = min(scale, _LONGEST_SIDE / max(upright.size))
    width, height = (max(1, round(side * scale)) for side in upright.size)
    return upright.resize((width, height))


@contextmanager
def _opened(path: Path) -> Iterator["Image"]:
    from PIL import Image

    try:
        with Image.open(path) as image:
            yield image
    except Image.DecompressionBombError:
        raise InputError(f"{path} has too many pixels to draw: save it smaller.") from None
    except (OSError, SyntaxError, EOFError):
        raise InputError(f"{path} is a damaged image: scan or save it again.") from None
