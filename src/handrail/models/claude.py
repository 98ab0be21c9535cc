"""The `anthropic` back end."""

import os
import threading
from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from handrail.errors import InputError
from handrail.graph.schema_paths import Schema
from handrail.models import claude_tools
from handrail.models.attachments import PDF, read_attachment
from handrail.models.backend import Answer, Message, Request, Stop, encodable
from handrail.models.enum_case import mend_enum_case
from handrail.models.options import ModelOptions, Price
from handrail.models.portable import translate
from handrail.models.prices import PriceList, Usage
from handrail.models.service import Service, TooLongError
from handrail.models.throttle import Throttle

if TYPE_CHECKING:
    import anthropic

_API = "https://api.anthropic.com"
# Thinking counts towards the limit, so it has to be generous.
_DEFAULT_MAX_TOKENS = 16_000
# A longer answer can leave a connection silent for so long that it is dropped on the way.
_STREAM_ABOVE = 16_000

# For the default model, which genai-prices does not list yet.
_LIST_PRICES: Mapping[str, Price] = {
    "claude-sonnet-5-6": Price(
        input=Decimal(2), output=Decimal(10), cache_read=Decimal("0.2"), cache_write=Decimal("2.5")
    ),
}

_STOPS: Mapping[str, tuple[Stop, str]] = {
    "end_turn": ("done", ""),
    "max_tokens": ("cut_off", "The answer was cut off at its limit of {limit} tokens."),
    "refusal": ("refused", "Claude declined to answer."),
    "model_context_window_exceeded": (
        "too_long",
        "The prompt of {prompt} tokens left no room for the whole answer. Give the step less text.",
    ),
    "schema_enforcement_failed": ("invalid", "Claude could not keep its answer to the schema."),
}
# No stop sequence is sent, so any other reason but a call of a tool means no answer.
_OTHER_STOP: tuple[Stop, str] = ("invalid", "Claude stopped without an answer, for '{reason}'.")

# An error in mid-stream comes after the status 200 has been sent.
_STATUS_OF_ERROR: Mapping[str, int] = {
    "invalid_request_error": 400,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class Claude:
    def __init__(self, model: str, options: ModelOptions) -> None:
        self.name = f"anthropic:{model}"
        self._model = model
        self._options = options
        self._throttle = Throttle(options.at_once)
        self._prices = PriceList(model, _API, options.prices, _LIST_PRICES.get(model))
        self._opening = threading.Lock()
        self._connection: tuple[anthropic.Anthropic, Service] | None = None

    def schema_faults(self, schema: Schema) -> list[str]:
        """The engine asks before a run starts."""
        return translate(schema)[1]

    def complete(self, request: Request) -> Answer:
        tools = {tool.name: _portable(tool.schema, tool.name) for tool in request.tools}
        schema = {} if tools else _portable(request.schema, request.step)
        limit = request.max_tokens or self._options.max_tokens or _DEFAULT_MAX_TOKENS

        parameters = _parameters(encodable(request), self._model, limit)
        parameters |= claude_tools.offer(request.tools, tools) if tools else _format(schema)

        try:
            with self._throttle.slot():
                reply = self._send(parameters)
        except TooLongError as error:
            return Answer("", self.name, stop="too_long", detail=str(error), cost=Decimal(0))

        usage = _usage(reply.usage)
        stop, detail = _STOPS.get(reply.stop_reason or "", _OTHER_STOP)
        detail = detail.format(limit=limit, prompt=usage.input_tokens, reason=reply.stop_reason)
        if stop == "refused" and reply.stop_details and reply.stop_details.explanation:
            detail += f" {reply.stop_details.explanation}"

        text = "".join(block.text for block in reply.content if block.type == "text")
        native = None
        if tools and reply.stop_reason == "tool_use" and (used := claude_tools.read(reply, tools)):
            (text, native), stop, detail = used, "done", ""
        elif stop == "done" and not tools:
            text = mend_enum_case(text, schema)
        return Answer(
            text=text,
            model=self.name,
            stop=stop,
            detail=detail,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cost=self._prices.cost(usage),
            native=native,
        )

    def close(self) -> None:
        with self._opening:
            if self._connection:
                self._connection[0].close()
            self._connection = None

    def _connect(self) -> tuple["anthropic.Anthropic", Service]:
        import anthropic

        with self._opening:
            if self._connection is None:
                url = os.environ.get("ANTHROPIC_BASE_URL") or _API
                service = Service.at(url, self.name, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")
                if not service.key:
                    raise InputError(
                        f"{self.name} needs a key: set ANTHROPIC_API_KEY, or use --model local."
                    )
                client = anthropic.Anthropic(
                    api_key=service.key,
                    base_url=url,
                    timeout=anthropic.Timeout(self._options.timeout, connect=10),
                    max_retries=0,  # The engine retries, and journals that it did.
                )
                self._connection = (client, service)
            return self._connection

    def _send(self, parameters: dict[str, Any]) -> "anthropic.types.Message":
        import anthropic
        import httpx2

        client, service = self._connect()
        reply: object
        try:
            if parameters["max_tokens"] > _STREAM_ABOVE:
                with client.messages.stream(**parameters) as stream:
                    inputs = claude_tools.streamed_inputs(stream)
                    reply = stream.get_final_message()
            else:
                response = client.messages.with_raw_response.create(**parameters)
                reply, inputs = (
                    response.parse(),
                    claude_tools.inputs_in(response.http_response.text),
                )
        except anthropic.APIStatusError as error:
            status = error.status_code
            if status == httpx2.codes.OK:
                status = _STATUS_OF_ERROR.get(error.type or "", 500)
            raise service.failure(status, error.body, error.response.headers) from None
        except (anthropic.APIConnectionError, httpx2.RequestError) as error:
            late = isinstance(error, anthropic.APITimeoutError | httpx2.TimeoutException)
            raise service.unreachable(timed_out=late) from None
        except (ValueError, AssertionError):
            # The SDK's ways of saying that a body is not JSON, or that a stream held no message.
            raise service.garbled() from None

        if not (isinstance(reply, anthropic.types.Message) and reply.stop_reason and reply.usage):
            raise service.garbled()
        for place, block in enumerate(reply.content):
            if block.type == "tool_use":
                block.input = inputs.get(place, block.input)
        return reply


def _portable(schema: Schema, name: str) -> dict[str, Any]:
    translated, faults = translate(schema)
    if faults:
        raise InputError(f"Claude cannot be held to the schema of '{name}'. {faults[0]}")
    return translated


def _format(schema: dict[str, Any]) -> dict[str, Any]:
    from anthropic import transform_schema

    shape = {"type": "json_schema", "schema": transform_schema(schema)}
    return {"output_config": {"format": shape}}


def _parameters(request: Request, model: str, limit: int) -> dict[str, Any]:
    turns = [
        claude_tools.blocks(message, before) or _blocks(message)
        for before, message in zip((None, *request.messages), request.messages, strict=False)
    ]
    system = [{"type": "text", "text": request.system}] if request.system else []
    # Instructions and examples recur from call to call. The last turn seldom does, and writing
    # it to the cache would cost extra.
    for shared in (system, *turns[-2:-1]):
        if shared:
            shared[-1]["cache_control"] = {"type": "ephemeral"}

    return {
        "model": model,
        "max_tokens": limit,
        **({"system": system} if system else {}),
        "messages": [
            {"role": message.role, "content": blocks}
            for message, blocks in zip(request.messages, turns, strict=True)
        ],
    }


def _blocks(message: Message) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = [
        {
            "type": "document" if part.media_type == PDF else "image",
            "source": {"type": "base64", "media_type": part.media_type, "data": part.base64},
        }
        for file in message.attachments
        for part in read_attachment(file)
    ]
    if message.text.strip():
        blocks.append({"type": "text", "text": message.text})
    # The API refuses an empty turn, which is what a retry holds after an empty answer.
    return blocks or [{"type": "text", "text": "(empty)"}]


def _usage(counted: "anthropic.types.Usage") -> Usage:
    read = counted.cache_read_input_tokens or 0
    written = counted.cache_creation_input_tokens or 0
    return Usage(counted.input_tokens + read + written, counted.output_tokens, read, written)
