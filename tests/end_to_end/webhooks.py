"""A receiver of webhooks on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer


class Receiver(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.messages = []
        self.credentials = set()
        # For the next requests, before it answers with 200 again.
        self.refusals = []
        self.retry_after = None
        # The time and the size of each request.
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def take(self, path="/"):
        """What has arrived at a path since the last call."""
        taken = [message for message in self.messages if message[0] == path]
        for message in taken:
            self.messages.remove(message)
        return [body for _, body in taken]

    def events(self, path="/"):
        return [message["event"] for message in self.take(path)]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.headers.get_content_type() == "application/json"
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.credentials.add(self.headers["Authorization"])
        self.server.requests.append((time.monotonic(), int(self.headers["Content-Length"])))
        status = self.server.refusals.pop(0) if self.server.refusals else 200
        if status == 200:
            self.server.messages.append((self.path, body))
        self.send_response(status)
        if status != 200 and self.server.retry_after:
            self.send_header("Retry-After", str(self.server.retry_after))
        self.end_headers()

    def log_message(self, *_):
        pass
