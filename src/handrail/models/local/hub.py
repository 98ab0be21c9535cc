"""Files from the model hub. A download that is interrupted carries on where it stopped."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

from handrail.errors import InputError
from handrail.models.backend import TransportError

_PATIENCE = 30
_SHA256_DIGITS = 64


@dataclass(frozen=True)
class HubFile:
    name: str
    url: str
    size: int
    etag: str

    def saved_in(self, folder: Path) -> Path:
        return folder / Path(self.name).name

    def partial_in(self, folder: Path) -> Path:
        # Named by content, so that bytes of an older revision are never continued.
        return folder / f"{hashlib.sha256(self.etag.encode()).hexdigest()[:16]}.part"

    def bytes_in(self, folder: Path) -> int:
        found = [file for file in (self.saved_in(folder), self.partial_in(folder)) if file.exists()]
        return found[0].stat().st_size if found else 0


class Repository:
    """One revision of a model, so that its files belong together."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._api = hub.HfApi(endpoint=os.environ.get("HF_ENDPOINT"))
        with self._explained():
            info = self._api.model_info(name, timeout=_PATIENCE)
        self.revision = info.sha or "main"
        self.files = [sibling.rfilename for sibling in info.siblings or ()]

    def describe(self, name: str) -> HubFile:
        url = hub.hf_hub_url(self.name, name, revision=self.revision, endpoint=self._api.endpoint)
        with self._explained():
            found = hub.get_hf_file_metadata(url, timeout=_PATIENCE, endpoint=self._api.endpoint)
        return HubFile(name, url, found.size or 0, found.etag or url)

    def download(self, file: HubFile, folder: Path, advance: Callable[[int], None]) -> None:
        partial = file.partial_in(folder)
        have = file.bytes_in(folder)
        advance(have)
        if file.saved_in(folder).exists():
            return

        if not have or have < file.size:
            headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"}
            if token := hub.get_token():
                headers["Authorization"] = f"Bearer {token}"
            fetch = hub.get_session().stream(
                "GET", file.url, headers=headers, timeout=_PATIENCE * 4, follow_redirects=True
            )
            with self._explained(), fetch as response:
                hub.hf_raise_for_status(response)
                continued = response.status_code == httpx2.codes.PARTIAL_CONTENT
                advance(0 if continued else -have)
                with partial.open("ab" if continued else "wb") as stream:
                    for chunk in response.iter_bytes():
                        advance(stream.write(chunk))

        if not _intact(partial, file):
            partial.unlink()
            raise TransportError(f"{file.name} of {self.name} arrived damaged. Try again.")
        partial.replace(file.saved_in(folder))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except HfHubHTTPError as error:
            status = error.response.status_code
            if status == httpx2.codes.TOO_MANY_REQUESTS or error.response.is_server_error:
                raise TransportError(
                    f"The model hub answered {status} for {self.name}. Try again later."
                ) from None
            raise InputError(
                f"The model hub does not give out {self.name} (HTTP {status}). Check the name, "
                "and set HF_TOKEN if the model is private or gated."
            ) from None
        except (
            httpx2.ConnectError,
            httpx2.ConnectTimeout,
            httpx2.ProxyError,
            OfflineModeIsEnabled,
        ):
            raise InputError(
                f"{self.name} has to be downloaded once, and the model hub cannot be reached. "
                "Connect to the network (with HF_HUB_OFFLINE unset), or use local:FILE.gguf."
            ) from None
        except httpx2.RequestError:
            raise TransportError(
                f"The download of {self.name} broke off. Try again: it carries on where it stopped."
            ) from None


def _intact(partial: Path, file: HubFile) -> bool:
    if file.size and partial.stat().st_size != file.size:
        return False
    # The hub's tag for a large file is its SHA-256; for a small one it is something else.
    if len(file.etag) != _SHA256_DIGITS:
        return True
    with partial.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == file.etag
