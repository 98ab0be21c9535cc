"""The table `[prefect]`."""

from pydantic import BaseModel, NonNegativeInt, PositiveFloat, PositiveInt

from handrail.settings import Settings


class PrefectOptions(BaseModel):
    pool: str = "handrail"
    limit: PositiveInt = 4
    """Flow runs at a time, on one worker."""
    poll_seconds: PositiveFloat = 1
    survey_seconds: PositiveFloat = 10
    grace_seconds: PositiveFloat = 90
    """How long a flow run may be pending or running with no sign of life in the journal."""
    max_recoveries: NonNegativeInt = 5
    inbox_url: str | None = None

    @classmethod
    def of(cls, settings: Settings) -> "PrefectOptions":
        return settings.section("prefect", cls)
