"""The variables under which Prefect runs. It reads them as it is imported, so they come first."""

import os
import socket
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from handrail.errors import InputError
from handrail.orchestration.options import PrefectOptions
from handrail.settings import Settings

LOOPBACK = "127.0.0.1"

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_OF_ANOTHER_SERVER = (
    "PREFECT_API_",
    "PREFECT_UI_",
    "PREFECT_SERVER_DATABASE_",
    "PREFECT_SERVER_UI",
)


def given_api() -> str | None:
    url = os.environ.get("PREFECT_API_URL", "").strip().rstrip("/")
    if url and (urlsplit(url).scheme not in ("http", "https") or "/api" not in urlsplit(url).path):
        raise InputError(
            "PREFECT_API_URL is not the address of a Prefect API. "
            f"It looks like http://{LOOPBACK}:4200/api."
        )
    return url or None


def for_client(
    inherited: Mapping[str, str], settings: Settings, options: PrefectOptions, api: str
) -> dict[str, str]:
    """Prefect's files go under Handrail's home, so the user's own profile is not even read."""
    home = settings.home / "prefect"
    defaults = {
        "PREFECT_UI_URL": api.removesuffix("/api"),
        "PREFECT_WORKER_QUERY_SECONDS": str(options.poll_seconds),
        # A flow run that is fetched early holds one of the worker's places while it waits.
        "PREFECT_WORKER_PREFETCH_SECONDS": "1",
        "PREFECT_LOGGING_EXTRA_LOGGERS": "flows,steps",
    }
    fixed = {
        "PREFECT_API_URL": api,
        "PREFECT_HOME": str(home),
        "PREFECT_PROFILES_PATH": str(home / "profiles.toml"),
        "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), inherited.get("PATH", "")]),
        "PYTHONUNBUFFERED": "1",
    }
    kept = {name: value for name, value in inherited.items() if name != "PREFECT_PROFILE"}
    return defaults | kept | _NO_TELEMETRY | fixed


def for_own_server(
    inherited: Mapping[str, str], settings: Settings, options: PrefectOptions, port: int
) -> dict[str, str]:
    origin, home = f"http://{LOOPBACK}:{port}", settings.home / "prefect"
    kept = {n: value for n, value in inherited.items() if not n.startswith(_OF_ANOTHER_SERVER)}
    direct = ",".join(filter(None, [kept.get("no_proxy") or kept.get("NO_PROXY"), LOOPBACK]))
    return for_client(kept, settings, options, f"{origin}/api") | {
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{home / 'prefect.db'}",
        "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        # By default any web page that the user visits may read and call this API.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": origin,
        "NO_PROXY": direct,
        "no_proxy": direct,
    }


def require_free(port: int, purpose: str, option: str) -> None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used for {purpose}: {os.strerror(error.errno or 0)}. "
            f"Stop {_listener(port)}, or choose another with {option}."
        ) from None


def _listener(port: int) -> str:
    with suppress(psutil.Error):
        for held in psutil.net_connections("tcp"):
            if held.status == psutil.CONN_LISTEN and held.laddr[1:] == (port,) and held.pid:
                return f"process {held.pid} ({psutil.Process(held.pid).name()})"
    return "what is using it"
