"""Places on the machine that runs a workflow."""

from typing import Annotated

from pydantic import WithJsonSchema

Place = Annotated[str, WithJsonSchema({"type": "string", "format": "path"})]
"""A path that is not stored with the run, as a `Path` would be. The API refuses to take one."""
