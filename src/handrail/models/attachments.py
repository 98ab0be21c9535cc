"""Files that go with a prompt, in the forms that hosted models accept."""

import base64
import io
import re
from dataclasses import dataclass
from email import message_from_bytes
from email.message import Message
from pathlib import Path

from handrail.errors import InputError

PDF = "application/pdf"

_MAIL = re.compile(rb"From |[\w-]+:")
_TAKEN_AS_THEY_ARE = ("JPEG", "PNG", "GIF", "WEBP")
_LONGEST_SIDE = 8000
_LARGEST_IMAGE = 3_700_000  # Just under 5 MB once it is in base64.
_SHRUNK_SIDE = 2000


@dataclass(frozen=True)
class Attachment:
    media_type: str
    base64: str


def read_attachment(file: Path) -> list[Attachment]:
    """A PDF, an image's pages, or those attached to a mail. Content tells which, not the name."""
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(
            f"The attachment {file} cannot be read: {error.strerror}. Check its path."
        ) from None
    if _MAIL.match(content) and (mail := message_from_bytes(content))["Content-Type"]:
        return [found for leaf in mail.walk() for found in _attached_to_mail(file, leaf)]
    if b"%PDF-" in content[:1024]:
        return [_encoded(PDF, content)]
    return [] if file.suffix == ".eml" else _images(file, content)


def _attached_to_mail(file: Path, leaf: Message) -> list[Attachment]:
    content = leaf.get_payload(decode=True)
    if not isinstance(content, bytes):
        return []
    if b"%PDF-" in content[:1024]:
        return [_encoded(PDF, content)]
    if leaf["Content-ID"] and leaf.get_content_disposition() != "attachment":
        return []  # A logo in the text of the mail.
    try:
        return _images(file, content)
    except InputError:
        return []


def _images(file: Path, content: bytes) -> list[Attachment]:
    from PIL import ExifTags, Image, ImageOps, ImageSequence

    try:
        with Image.open(io.BytesIO(content)) as image:
            small = max(image.size) <= _LONGEST_SIDE and len(content) <= _LARGEST_IMAGE
            upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            if image.format in _TAKEN_AS_THEY_ARE and small and upright:
                return [_encoded(Image.MIME[image.format], content)]

            pages = []
            for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
                page = ImageOps.exif_transpose(frame).convert("RGBA")
                page.thumbnail((_SHRUNK_SIDE, _SHRUNK_SIDE))
                # Without paper behind it, black print on a clear ground would be all black.
                paper = Image.new("RGB", page.size, "white")
                paper.paste(page, mask=page)
                paper.save(saved := io.BytesIO(), "JPEG", quality=90)
                pages.append(_encoded("image/jpeg", saved.getvalue()))
            return pages
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError(
            f"The attachment {file} is not a PDF or a readable image. "
            "Attach one of those, or put its text in the prompt."
        ) from None


def _encoded(media_type: str, content: bytes) -> Attachment:
    return Attachment(media_type, base64.b64encode(content).decode("ascii"))
