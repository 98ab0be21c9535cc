"""A loopback server that speaks the Anthropic and OpenAI wire formats. No model is behind it.

with Wire(error(429, retry_after="2"), claude('{"total": 5}')) as wire:
    monkeypatch.setenv("ANTHROPIC_BASE_URL", wire.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)

Replies are given in order, and the last one is repeated. A reply may also be a function from
the `Received` request to a reply.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "dummy-key-for-loopback"

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    port: int


@dataclass
class Reply:
    body: dict | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    # In a stream, these events are sent in place of the closing ones.
    ending: list | None = None


def claude(text, stop_reason="end_turn", *, stop_details=None, ending=None, **usage):
    message = {
        "id": "msg_loopback",
        "type": "message",
        "role": "assistant",
        "model": "loopback",
        "content": [
            {"type": "thinking", "thinking": "Not part of the answer.", "signature": "c2ln"},
            {"type": "text", "text": text},
        ],
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "stop_details": stop_details,
        "usage": {"input_tokens": 100, "output_tokens": 20, **usage},
    }
    return Reply(message, ending=ending)


def chat(text, finish_reason="stop", *, refusal=None, **usage):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Reply(
        {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, **usage},
        }
    )


def error(status, message="Scripted failure", *, retry_after=None):
    fault = {"type": ERROR_TYPES.get(status, "api_error"), "message": message}
    headers = {"retry-after": retry_after} if retry_after else {}
    return Reply({"type": "error", "error": fault}, status, headers)


def hang_up(received):
    """Closes the connection without a reply."""


class Loopback(ThreadingHTTPServer):
    """Serves on a free port for as long as its `with` block lasts."""

    request_queue_size = 256

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *raised):
        self.shutdown()
        self.server_close()


class QuietHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *parts):
        pass

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


class Wire(Loopback):
    def __init__(self, *replies):
        super().__init__(_Handler)
        self.replies = list(replies)
        self.received = []
        self._lock = threading.Lock()

    def reply_to(self, received):
        with self._lock:
            self.received.append(received)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return reply(received) if callable(reply) else reply


class _Handler(QuietHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.reply_to(Received(self.path, headers, body, self.client_address[1]))
        if reply is None:
            self.close_connection = True
            return

        if isinstance(reply.body, bytes):
            kind, content = "text/html", reply.body
        elif body.get("stream") and reply.status == 200:
            events = [f"event: {it['type']}\ndata: {_written(it)}\n\n" for it in _events(reply)]
            kind, content = "text/event-stream", "".join(events).encode()
        else:
            kind, content = "application/json", _written(reply.body).encode()
        self.begin(
            reply.status, {"content-type": kind, "content-length": len(content), **reply.headers}
        )
        self.wfile.write(content)


def _written(value):
    """A Decimal becomes a JSON number with all its digits."""
    return re.sub(r'"<([\d.]+)>"', r"\1", json.dumps(value, default=lambda number: f"<{number}>"))


def _events(reply):
    message = reply.body
    stop = {name: message[name] for name in ("stop_reason", "stop_sequence", "stop_details")}
    so_far = {**message["usage"], "output_tokens": 1}
    opening = {**message, **dict.fromkeys(stop), "content": [], "usage": so_far}
    yield {"type": "message_start", "message": opening}

    for index, block in enumerate(message["content"]):
        kind = block["type"]
        if kind == "tool_use":
            empty, text = {"input": {}}, _written(block["input"])
            kind, field = "input_json", "partial_json"
        else:
            empty, text, field = {kind: ""}, block[kind], kind
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for start in range(0, len(text), 5):
            delta = {"type": f"{kind}_delta", field: text[start : start + 5]}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}

    if reply.ending is not None:
        yield from reply.ending
        return
    usage = {"output_tokens": message["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}
