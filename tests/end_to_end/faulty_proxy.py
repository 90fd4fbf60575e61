"""A proxy on the loopback interface, in front of a cloud server, that records requests and spoils chosen ones."""

import itertools
import random
import select
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

CONDITIONS = ("if-match", "if-none-match")
OF_ONE_CONNECTION = ("connection", "keep-alive", "transfer-encoding")


@dataclass
class Exchange:
    method: str
    target: str
    headers: dict
    body: bytes
    fault: object = None
    status: int = 0
    reply_size: int = 0

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def is_listing(self):
        return "list-type" in self.query or self.query.get("comp") == "list"

    @property
    def is_commit(self):
        return self.method == "PUT" and "/_delta_log/" in self.path and self.path.endswith(".json")


# A fault is a function of the handler and the exchange.


def forward(handler, exchange):
    handler.reply(*handler.ask_server(exchange))


def drop_request(handler, exchange):
    handler.close_connection = True


def drop_reply(handler, exchange):
    handler.ask_server(exchange)
    handler.close_connection = True


def cut_reply(handler, exchange):
    status, headers, body = handler.ask_server(exchange)
    handler.reply(status, headers, body, sent=len(body) // 2)
    handler.close_connection = True


def fail_after_forwarding(handler, exchange):
    handler.ask_server(exchange)
    handler.reply(503, {}, b"")


def answer(status, headers=None, body=b""):
    return lambda handler, exchange: handler.reply(status, headers or {}, body)


def strip_conditions(handler, exchange):
    """As a store that does not know them."""
    headers = {name: value for name, value in exchange.headers.items() if name not in CONDITIONS}
    handler.reply(*handler.ask_server(exchange, headers=headers))


def shorten_pages(size):
    def fault(handler, exchange):
        query = exchange.query | {"max-keys" if "list-type" in exchange.query else "maxresults": size}
        target = f"{urlsplit(exchange.target).path}?{urlencode(query).replace('+', '%20')}"
        handler.reply(*handler.ask_server(exchange, target=target))

    return lambda exchange: fault if exchange.is_listing else forward


PASSING_FAULTS = [drop_request, drop_reply, cut_reply, fail_after_forwarding, answer(429), answer(503)]


def at_random(share, seed):
    chance = random.Random(seed)
    return lambda exchange: chance.choice(PASSING_FAULTS) if chance.random() < share else forward


def first(count, condition, fault):
    seen = itertools.count()
    return lambda exchange: fault if condition(exchange) and next(seen) < count else forward


class Pause:
    """Holds back the first request of which `condition` holds, and all later ones, until it is released."""

    def __init__(self, condition: Callable[[Exchange], bool]) -> None:
        self.condition = condition
        self.reached, self.released = threading.Event(), threading.Event()

    def __call__(self, exchange: Exchange) -> Callable[["Handler", Exchange], None]:
        if self.reached.is_set() or self.condition(exchange):
            self.reached.set()
            return self.hold
        return forward

    def hold(self, handler: "Handler", exchange: Exchange) -> None:
        self.released.wait()
        forward(handler, exchange)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.upstream = self.server.cloud.connect()
        try:
            super().handle()
        except ConnectionError:
            pass  # The program has ended, or was killed.
        finally:
            self.upstream.close()

    def serve(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        size = int(headers.get("content-length", 0))
        self.exchange = Exchange(self.command, self.path, headers, self.rfile.read(size))
        if len(self.exchange.body) < size:
            raise ConnectionError
        self.exchange.fault = self.server.choose(self.exchange)
        self.server.exchanges.append(self.exchange)
        self.exchange.fault(self, self.exchange)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def ask_server(self, exchange, target=None, headers=None):
        """A request with another target or other headers is signed again."""
        is_changed = target or headers
        target, headers = target or exchange.target, dict(headers or exchange.headers)
        headers.pop("expect", None)
        if is_changed:
            headers = self.server.cloud.sign(exchange.method, target, headers)
        # The server may have closed a connection that was idle.
        if self.upstream.sock and is_closed(self.upstream.sock):
            self.upstream.close()
        self.upstream.request(exchange.method, target, exchange.body or None, headers)
        response = self.upstream.getresponse()
        return response.status, {name.lower(): value for name, value in response.getheaders()}, response.read()

    def reply(self, status, headers, body, sent=None):
        self.exchange.status, self.exchange.reply_size = status, len(body)
        self.send_response_only(status)
        length = {"content-length": str(len(body))}
        for name, value in (length | headers if self.command == "HEAD" else headers | length).items():
            if name not in OF_ONE_CONNECTION:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


def is_closed(connection):
    return bool(select.select([connection], [], [], 0)[0])


class Proxy(ThreadingHTTPServer):
    """`choose` gives the fault of each exchange."""

    request_queue_size = socket.SOMAXCONN

    def __init__(self, cloud):
        super().__init__(("127.0.0.1", 0), Handler)
        self.cloud, self.port, self.exchanges = cloud, self.server_address[1], []
        self.heal()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def heal(self):
        self.choose = lambda exchange: forward

    def take(self):
        """The exchanges since the last call."""
        taken, self.exchanges = self.exchanges, []
        return taken
