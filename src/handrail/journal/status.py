"""How a run stands. Apart from the records, so that `--help` need not import pydantic."""

from typing import Literal

Status = Literal["running", "waiting", "completed", "rejected", "failed", "cancelled"]
