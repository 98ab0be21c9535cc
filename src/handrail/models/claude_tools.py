"""Claude's native tool use, to and from the one form in which the engine sees a call."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from handrail.models.backend import Message, ToolSpec
from handrail.models.enum_case import mend_enum_case

if TYPE_CHECKING:
    import anthropic

Schemas = Mapping[str, dict[str, Any]]


def offer(tools: Sequence[ToolSpec], schemas: Schemas) -> dict[str, Any]:
    from anthropic import transform_schema

    return {
        "tools": [
            {
                "name": tool.name,
                "description": tool.description,
                "input_schema": transform_schema(schemas[tool.name]),
                "strict": True,
            }
            for tool in tools
        ],
        # Models that always think refuse to be forced into a call.
        "tool_choice": {"type": "auto", "disable_parallel_tool_use": True},
    }


def read(reply: "anthropic.types.Message", schemas: Schemas) -> tuple[str, str] | None:
    """The call, and the blocks up to it. Their thinking is signed, and must go back unchanged."""
    for end, block in enumerate(reply.content, 1):
        if block.type == "tool_use":
            arguments = mend_enum_case(json.dumps(block.input), schemas.get(block.name, {}))
            call = {"call": {"tool": block.name, "arguments": json.loads(arguments)}}
            kept = [part.model_dump(mode="json", exclude_none=True) for part in reply.content[:end]]
            return json.dumps(call, ensure_ascii=False), json.dumps(kept)
    return None


def blocks(message: Message, before: Message | None) -> list[dict[str, Any]] | None:
    """For a call, or for the result of one."""
    if message.native:
        return list(json.loads(message.native))
    if before and before.native:
        use = json.loads(before.native)[-1]["id"]
        result = {"tool_use_id": use, "content": message.text, "is_error": message.is_error}
        return [{"type": "tool_result", **result}]
    return None
