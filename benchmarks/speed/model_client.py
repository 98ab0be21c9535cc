"""How the peers call the simulated model: the leanest client, with no schema and no check."""

import json
from http.client import HTTPConnection
from queue import SimpleQueue

from benchmarks.speed.workload import CALLS_AT_ONCE, Data, Work


def model_caller(port: int) -> Work:
    lines: SimpleQueue[HTTPConnection] = SimpleQueue()
    for _ in range(CALLS_AT_ONCE):
        lines.put(HTTPConnection("127.0.0.1", port))

    def call(data: Data) -> Data:
        body = json.dumps({"messages": [{"role": "user", "content": data["text"]}]})
        line = lines.get()
        try:
            line.request("POST", "/v1/chat/completions", body.encode())
            completion = json.load(line.getresponse())
        finally:
            lines.put(line)
        return dict(json.loads(completion["choices"][0]["message"]["content"]))

    return call


def take_counts(port: int) -> dict[str, int]:
    """The calls that the server has seen since it was last asked, and the most at once."""
    line = HTTPConnection("127.0.0.1", port)
    line.request("GET", "/counts")
    return dict(json.load(line.getresponse()))
