"""Comparing words without regard to case, accents or punctuation."""

import re
import unicodedata

# These letters have no plain form in Unicode's own decomposition.
_STROKED = str.maketrans("łøđı", "lodi")


def fold(text: str) -> str:
    """The text in lower case, without accents."""
    parts = unicodedata.normalize("NFKD", text.casefold().translate(_STROKED))
    return "".join(char for char in parts if not unicodedata.combining(char))


def words_in(text: str) -> list[str]:
    """The runs of letters and digits, folded."""
    return re.findall(r"[^\W_]+", fold(text))
