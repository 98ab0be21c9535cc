"""The table `[prefect]`."""

import os

from pydantic import BaseModel, NonNegativeInt, PositiveFloat, PositiveInt

from handrail.settings import Settings


class PrefectOptions(BaseModel):
    pool: str = "handrail"
    limit: PositiveInt = 4
    """Flow runs at a time, on one worker."""
    poll_seconds: PositiveFloat = 1
    survey_seconds: PositiveFloat = 10
    grace_seconds: PositiveFloat = 90
    """How long a flow run may be pending or running with no sign of life."""
    max_recoveries: NonNegativeInt = 5

    @classmethod
    def of(cls, settings: Settings) -> "PrefectOptions":
        return settings.section("prefect", cls)


INBOX_URL = "HANDRAIL_INBOX_URL"


def inbox_url(settings: Settings) -> str | None:
    """Where links lead. The table `[inbox]` is the inbox's own to validate."""
    return os.environ.get(INBOX_URL) or settings.tables.get("inbox", {}).get("url")
