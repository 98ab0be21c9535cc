"""A loaded model: a chat becomes tokens, and tokens get a continuation."""

import secrets
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from handrail.models.local.server import Server
from handrail.models.options import SAMPLING, ModelOptions


class Runtime:
    def __init__(self, file: Path, options: ModelOptions) -> None:
        self.server = Server(file, options)
        # This also runs at exit, where a request still under way would crash the process.
        self.close = weakref.finalize(self, self.server.stop)
        self.context: int = self.server.call("/props")["default_generation_settings"]["n_ctx"]

    def prompt_tokens(self, turns: Sequence[tuple[str, str]]) -> list[int]:
        """The chat as tokens. Only the template can end a turn; the same words in a text cannot."""
        marker = secrets.token_hex()
        literal = []
        messages = []
        for role, text in turns:
            plain = self._tokenize(text, parse_special=False)
            if plain != self._tokenize(text, parse_special=True):
                literal.append(plain)
                text = marker
            messages.append({"role": role, "content": text})

        chat = {"messages": messages, "chat_template_kwargs": {"enable_thinking": False}}
        opening, *rest = self.server.call("/apply-template", chat)["prompt"].split(marker)
        tokens = self._tokenize(opening, parse_special=True, add_special=True)
        for plain, piece in zip(literal, rest, strict=True):
            tokens += plain + self._tokenize(piece, parse_special=True)
        return tokens

    def generate(
        self, prompt: list[int], grammar: str, limit: int, draw: int = 0
    ) -> dict[str, Any]:
        asked = {"prompt": prompt, "grammar": grammar, "n_predict": limit, "cache_prompt": True}
        greedy = {"temperature": 0, "samplers": ["temperature"]}
        sampled = {"temperature": SAMPLING, "samplers": ["min_p", "temperature"], "seed": draw}
        return self.server.call("/completion", asked | (sampled if draw else greedy))

    def _tokenize(self, text: str, **how: bool) -> list[int]:
        return list(self.server.call("/tokenize", {"content": text, **how})["tokens"])
