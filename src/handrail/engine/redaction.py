"""Keeps secrets out of the journal, where an error message or a prompt would carry them in."""

import os
import re
from functools import lru_cache

_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|PGPASSWORD)($|_)")
_URL_PASSWORD = re.compile(r"(://[^/\s:@]{0,200}:)[^/\s@]{1,200}@")
_SHORTEST = 8  # Anything shorter would match ordinary words.


class Redactor:
    def __init__(self) -> None:
        named = {name: os.environ.get(name, "") for name in _secret_names(tuple(os.environ))}
        self._secrets = {name: value for name, value in named.items() if len(value) >= _SHORTEST}

    def __call__(self, text: str) -> str:
        for name, secret in self._secrets.items():
            text = text.replace(secret, f"[{name}]")
        return _URL_PASSWORD.sub(r"\1***@", text).encode(errors="replace").decode()


@lru_cache(maxsize=1)
def _secret_names(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if _SECRET_NAME.search(name.upper())]
