"""Requests and back ends for the tests in this folder."""

from pathlib import Path

from pydantic import BaseModel

from handrail.models.backend import Message, Request
from handrail.models.specs import open_backend
from handrail.settings import Settings

TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


class Capital(BaseModel):
    city: str


def ask(text="What is the capital of France?", schema=Capital, attachments=(), **more):
    document = schema if isinstance(schema, dict) else schema.model_json_schema()
    return Request("the_step", (Message("user", text, attachments=attachments),), document, **more)


def backend(spec, **options):
    # A tiny model gains little from a second thread, and loses much when tests run side by side.
    options.setdefault("local_threads", 1)
    return open_backend(spec, Settings(Path.cwd(), Path.cwd(), "", None, {"models": options}))
