"""Which process owns a run, and whether it is known to be dead."""

import os
import socket
from functools import cache
from pathlib import Path


def this_process() -> str:
    return f"{os.getpid()}@{_machine()}"


def is_dead(owner: str) -> bool:
    """False wherever it cannot be known: on another machine, or when its number is in use again."""
    import psutil

    pid, _, machine = owner.partition("@")
    if machine != _machine():
        return False
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False


@cache
def _machine() -> str:
    """Containers may share a host name, yet cannot see one another's processes."""
    try:
        return f"{socket.gethostname()}/{Path('/proc/self/ns/pid').stat().st_ino}"
    except OSError:
        return socket.gethostname()
