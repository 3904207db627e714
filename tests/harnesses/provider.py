"""A model provider on loopback that gives a scenario's replies in order.

The last reply is held back until it is released, so that a live run can be read while it stands still. An answer is
held in mid-stream and an error before its status line. The last reply is also given to every later request, since
some harnesses retry even a 401.
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.harnesses import wire
from tests.harnesses.script import PROMPT, Answer, HttpError


class Provider(ThreadingHTTPServer):
    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = replies
        self.requests = 0
        self.holding = threading.Event()
        self.released = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def next_reply(self, request):
        """Return the reply to a request, and whether to hold it back."""
        if wire.shell_tool(request) is None:
            # The title repeats the prompt, so a conversation has one name whether or not its harness asks for one.
            return Answer(PROMPT, prompt_tokens=50, output_tokens=9), False
        self.requests += 1
        if self.requests < len(self.replies):
            return self.replies[self.requests - 1], False
        return self.replies[-1], True

    def hold(self):
        self.holding.set()
        self.released.wait()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        events_of = wire.EVENTS_BY_PATH.get(urlsplit(self.path).path)
        if events_of is None:
            self.send_error(404)
            return
        request = json.loads(body)
        reply, held = self.server.next_reply(request)
        # A harness that was killed has closed its end.
        with suppress(ConnectionError):
            if isinstance(reply, HttpError):
                self.send_whole(reply.status, wire.error_body(reply), held)
            elif events_of is wire.chat_events and not request.get("stream"):
                self.send_whole(200, *events_of(request, reply), held)
            else:
                self.stream(events_of(request, reply), held)

    def send_whole(self, status, body, held):
        if held:
            self.server.hold()
        self.begin(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def stream(self, events, held):
        self.begin(200, "text/event-stream")
        for sent, event in enumerate(events):
            if held and sent == wire.EVENTS_BEFORE_HOLD:
                self.server.hold()
            self.wfile.write(wire.framed(event))

    def begin(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, *_):
        """Keep requests out of the printed table."""
