"""A simulated model on loopback: it speaks `/chat/completions`, waits, and echoes the prompt.

It prints its port, and ends when its standard input closes.
"""

import asyncio
import json
import sys
from contextlib import suppress
from typing import Any

from benchmarks.speed.workload import MODEL_SECONDS


class SimulatedModel:
    def __init__(self) -> None:
        self._calls = self._running = self._peak = 0

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                if head.startswith(b"get"):
                    reply = self._take_counts()
                else:
                    length = int(head.partition(b"content-length:")[2].partition(b"\r")[0])
                    reply = await self._complete(json.loads(await reader.readexactly(length)))
                body = json.dumps(reply).encode()
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
                    b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
                )
        writer.close()

    async def _complete(self, request: dict[str, Any]) -> dict[str, Any]:
        self._calls += 1
        self._running += 1
        self._peak = max(self._peak, self._running)
        await asyncio.sleep(MODEL_SECONDS)
        self._running -= 1

        prompt = request["messages"][-1]["content"]
        message = {"role": "assistant", "content": json.dumps({"text": prompt})}
        return {
            "choices": [{"message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": len(prompt), "completion_tokens": len(prompt)},
        }

    def _take_counts(self) -> dict[str, Any]:
        counts = {"calls": self._calls, "peak": self._peak}
        self._calls = self._peak = 0
        return counts


async def serve() -> None:
    server = await asyncio.start_server(SimulatedModel().converse, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve())
