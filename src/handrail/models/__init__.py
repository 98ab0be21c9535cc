"""What passes between Handrail and a model, for back ends and test doubles of your own."""

from handrail.models.backend import Answer, Backend, Message, Request, ToolSpec, TransportError

__all__ = ["Answer", "Backend", "Message", "Request", "ToolSpec", "TransportError"]
