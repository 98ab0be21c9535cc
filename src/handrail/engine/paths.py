"""A path names a node in one run: its address, with the item or turn of each scope around it."""

import re
from urllib.parse import quote

_ITEM = re.compile(r"\[[^\]]*\]")


def address_of(path: str) -> str:
    return _ITEM.sub("", path)


def item_path(path: str, key: object) -> str:
    return f"{path}[{quote(str(key), safe=' :@,+#')}]"


def is_under(path: str, scope: str) -> bool:
    return path.startswith(scope + "/")
