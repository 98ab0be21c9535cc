"""Scans and photos as pictures, the right way up."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps

from handrail.documents.parts import Part
from handrail.errors import InputError


def count_pages(part: Part) -> int:
    with _opened(part) as image:
        # The further frames of a photo are previews, and only a TIFF has pages.
        return int(getattr(image, "n_frames", 1)) if image.format == "TIFF" else 1


def draw(part: Part, index: int, scale: float, longest_side: int) -> Image.Image:
    with _opened(part) as image:
        image.seek(index)
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    scale = min(scale, longest_side / max(upright.size))
    width, height = (max(1, round(side * scale)) for side in upright.size)
    upright = upright.resize((width, height))

    # Without paper behind it, black print on a clear ground would be all black.
    paper = Image.new("RGB", upright.size, "white")
    paper.paste(upright, mask=upright)
    return paper


@contextmanager
def _opened(part: Part) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(part.content)) as image:
            yield image
    except Image.DecompressionBombError:
        raise InputError(f"{part.title} has too many pixels to draw: save it smaller.") from None
    except (OSError, SyntaxError, EOFError):
        raise InputError(f"{part.title} is a damaged image: scan or save it again.") from None
