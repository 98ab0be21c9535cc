"""A scripted model behind `/chat/completions`, since flow runs are processes of their own.

It copies the number and the amount from the prompt, and misreads a bill that is called `smudged`.
"""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MISREAD = "999"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Its callers are killed on purpose.
            super().handle()

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        number, amount = re.search(r"<(\S+) (\S+)>", request).groups()
        bill = {"number": number, "amount": MISREAD if "smudged" in number else amount}
        message = {"role": "assistant", "content": json.dumps(bill)}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()

        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def scripted_model():
    """Gives the variables that lead Handrail to it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield {
                "HANDRAIL_MODEL": "openai:scripted",
                "OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
                "OPENAI_API_KEY": "dummy",
            }
        finally:
            server.shutdown()
