"""llama.cpp, loaded into this process.

It is spoken to over its own loopback port, because the binding's direct calls can neither
tokenise nor be interrupted.
"""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx2
import psutil

from handrail.errors import InputError
from handrail.models.backend import TransportError
from handrail.models.options import ModelOptions

_SILENT = -1
_SAVED_PROMPTS_MIB = 1024


class Runtime:
    """The binding has no method to stop: it frees the model when the last reference goes."""

    def __init__(self, file: Path, options: ModelOptions) -> None:
        _check_is_gguf(file)
        key = secrets.token_urlsafe()
        binding = _import_binding()
        try:
            self._server = binding.Server(_configure(binding.CommonParams(), file, options, key))
        except RuntimeError:
            raise InputError(
                f"llama.cpp cannot load {file}. If the file is damaged, delete it and fetch it "
                "again; if memory is short, lower HANDRAIL_MODELS_LOCAL_CONTEXT."
            ) from None

        self._client = httpx2.Client(
            base_url=self._server.listening_address,
            headers={"Authorization": f"Bearer {key}", "Connection": "close"},
            timeout=None,
            trust_env=False,
            verify=False,  # Plain HTTP on loopback: loading certificates would only cost time.
        )
        self.context: int = self._call("/props")["default_generation_settings"]["n_ctx"]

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
        opening, *rest = self._call("/apply-template", chat)["prompt"].split(marker)
        tokens = self._tokenize(opening, parse_special=True, add_special=True)
        for plain, piece in zip(literal, rest, strict=True):
            tokens += plain + self._tokenize(piece, parse_special=True)
        return tokens

    def generate(self, prompt: list[int], grammar: str, limit: int) -> dict[str, Any]:
        greedy = {"temperature": 0, "samplers": ["temperature"], "cache_prompt": True}
        return self._call(
            "/completion", {"prompt": prompt, "grammar": grammar, "n_predict": limit, **greedy}
        )

    def _tokenize(self, text: str, **how: bool) -> list[int]:
        return list(self._call("/tokenize", {"content": text, **how})["tokens"])

    def _call(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        try:
            response = self._client.request("POST" if body else "GET", path, json=body)
        except httpx2.TransportError:
            raise TransportError("The local model stopped before it had answered.") from None
        if response.is_error:
            raise InputError(
                f"The local model cannot take this request ({response.text[:300]}). "
                "Check that it is a chat model, or choose another with --model."
            )
        return dict(response.json())


def _check_is_gguf(file: Path) -> None:
    try:
        with file.open("rb") as stream:
            magic = stream.read(4)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}. Check the path.") from None
    if magic != b"GGUF":
        raise InputError(f"{file} is not a GGUF model. Give a .gguf file, or use --model local.")


def _import_binding() -> Any:
    """OpenMP reads this setting once, as it loads.

    By default a waiting thread spins for milliseconds, and on a busy machine that takes the core
    from the very thread it is waiting for.
    """
    chosen = os.environ.keys() & {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"}
    if not chosen:
        os.environ["GOMP_SPINCOUNT"] = "10000"
    try:
        import xllamacpp
    finally:
        if not chosen:
            os.environ.pop("GOMP_SPINCOUNT", None)
    return xllamacpp


def _configure(parameters: Any, file: Path, options: ModelOptions, key: str) -> Any:
    parameters.model.path = str(file)
    parameters.n_ctx = options.local_context
    parameters.ctx_shift = False
    parameters.n_parallel = 1
    parameters.cache_ram_mib = _SAVED_PROMPTS_MIB
    parameters.cpuparams.n_threads = options.local_threads or _cores()
    parameters.cpuparams_batch.n_threads = parameters.cpuparams.n_threads
    parameters.warmup = False
    parameters.verbosity = _SILENT

    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.endpoint_slots = False
    return parameters


def _cores() -> int:
    """Threads wait for each other at every layer, so one too many is far worse than one too few."""
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text(encoding="ascii").split()
        limits.append(int(quota) // int(period))
    except (OSError, ValueError):
        pass  # Not in a container with a CPU quota.
    return max(1, min(limits))
