"""Opening a file as a document, or saying why it cannot be."""

from pathlib import Path
from typing import Literal

from handrail.documents.document import Document
from handrail.documents.layout import Word, lay_out
from handrail.documents.plain import decode, typeset
from handrail.errors import InputError

MAX_BYTES = 30_000_000
MAX_TEXT_BYTES = 1_000_000
MAX_PAGES = 100

Format = Literal["pdf", "image", "text"]

_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*")


def load_document(path: Path | str) -> Document:
    """Read a PDF or a text file. One that cannot be read raises `InputError`."""
    path = Path(path)
    kind = format_of(path)
    pages = tuple(lay_out(words) for words in _words_of(path, kind))

    if not any(char.isalnum() for page in pages for char in page.text):
        if kind == "text":
            raise InputError(f"{path} holds no text: check that it was saved in full.")
        raise InputError(
            f"{path} has no text layer, so it is a scan or a picture: "
            "run OCR on it, or ask for the original PDF."
        )
    media_type = "application/pdf" if kind == "pdf" else "text/plain"
    return Document(path=path.resolve(), name=path.name, media_type=media_type, pages=pages)


def format_of(path: Path) -> Format:
    """What a file is, going by its content, since names mislead."""
    head = _head(path)
    if b"%PDF-" in head:
        return "pdf"
    if head.startswith(_IMAGES) or (head.startswith(b"RIFF") and head[8:12] == b"WEBP"):
        return "image"
    if path.suffix.lower() == ".pdf":
        # Often an error page that was saved in place of the download.
        raise InputError(f"{path} is damaged or is not a PDF: download or export it again.")
    return "text"


def require_few_pages(path: Path, count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(f"{path} has {count} pages, and the limit is {MAX_PAGES}: split it.")


def _words_of(path: Path, kind: Format) -> list[list[Word]]:
    if kind == "image":
        return []
    if kind == "text":
        _require_small(path, MAX_TEXT_BYTES)
        pages = typeset(decode(path.read_bytes(), path))
        require_few_pages(path, len(pages))
        return pages

    from handrail.documents import pdf

    require_few_pages(path, pdf.count_pages(path))
    return [sheet.words for sheet in pdf.read_sheets(path)]


def _head(path: Path) -> bytes:
    try:
        if not path.exists():
            raise InputError(f"There is no file at {path}: check the path.")
        if not path.is_file():
            raise InputError(f"{path} is not a file: give the path of one document.")
        _require_small(path, MAX_BYTES)
        with path.open("rb") as file:
            head = file.read(1024)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}): check its path and permissions."
        ) from None

    if not head:
        raise InputError(f"{path} is empty: download or save it again.")
    return head


def _require_small(path: Path, limit: int) -> None:
    if (size := path.stat().st_size) > limit:
        raise InputError(
            f"{path} is {size / 1e6:.1f} MB, and the limit for such a file is "
            f"{limit / 1e6:.0f} MB: split it or make it smaller."
        )
