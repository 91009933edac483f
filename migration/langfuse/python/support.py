"""A real tellwhy server, read through its own API, and a proxy that loses a reply."""

import base64
import json
import os
import struct
import subprocess
import threading
import time
import uuid
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

import httpx


class Server:
    """It has keys unless `is_open`, and `key` is then an admin's."""

    def __init__(self, data, is_open=False):
        self.command = [os.environ["TELLWHY_BIN"], "--data", str(data), "--json"]
        self.key = "anything" if is_open else self.create_key("admin")
        self.start("127.0.0.1:0")

    def start(self, address):
        ports = ["--listen", address, "--grpc-listen", "127.0.0.1:0"]
        self.process = subprocess.Popen([*self.command, "serve", *ports], stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.http = httpx.Client(base_url=self.url, headers={"Authorization": f"Bearer {self.key}"}, timeout=60)

    def kill(self):
        self.http.close()
        self.process.kill()
        self.process.communicate()

    def crash_and_restart(self):
        self.kill()
        self.start(urlsplit(self.url).netloc)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def run(self, *arguments):
        return json.loads(subprocess.check_output([*self.command, *arguments]))

    def create_key(self, role):
        return self.run("keys", "create", "--role", role)["key"]

    def get(self, *segments, **query):
        path = "/".join(quote(segment, safe="") for segment in segments)
        reply = self.http.get(f"/api/v1/{path}", params=query)
        assert reply.status_code == 200, f"GET {path}: {reply.status_code} {reply.text}"
        return reply.json()

    def has(self, *segments):
        path = "/".join(quote(segment, safe="") for segment in segments)
        return self.http.get(f"/api/v1/{path}").status_code != 404

    def settle(self):
        """Writes out the traces that still wait for more spans."""
        self.http.post("/api/v1/flush").raise_for_status()

    def opened_by(self, link, page):
        """The id in the address of the page that a browser reaches by the link. A browser sends no key."""
        reply = httpx.get(link)
        assert reply.is_redirect, f"GET {link}: {reply.status_code} {reply.text[:200]}"
        path = urlsplit(reply.headers["location"]).path
        assert path.startswith(f"/{page}/"), f"{link} leads to {path}"
        return unquote(path.removeprefix(f"/{page}/"))

    def spans(self, trace_id):
        return {span["name"]: span for span in self.get("traces", trace_id)["spans"]}

    def scores(self, trace_id):
        """All that were sent for the trace, also those that no longer count."""
        return [score for score in self.get("traces", trace_id)["scores"] if score["source"] != "signal"]

    def items(self, dataset):
        return {item["id"]: item for item in self.get("datasets", dataset, limit=200)["items"]}

    def runs(self, experiment):
        """The one run of each item that has run, by the item's input."""
        found = {}
        for row in self.get("experiments", experiment, "runs", limit=200)["rows"]:
            if row["runs"]:
                [found[row["item"]["input"]]] = row["runs"]
        return found

    def means(self, experiment):
        return {score["name"]: score["mean"] for score in self.get("experiments", experiment)["totals"]["scores"]}


class LossyProxy(ThreadingHTTPServer):
    """Passes each POST to the server, but answers the first with 503, so that the client sends it again."""

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), LossyHandler)
        self.target = server.url
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts = 0
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class LossyHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
        reply = httpx.post(self.server.target + self.path, content=body, headers=headers, timeout=60)
        self.server.posts += 1
        self.send_response(503 if self.server.posts == 1 else reply.status_code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply.content)))
        self.end_headers()
        self.wfile.write(reply.content)

    def log_message(self, *_):
        pass


def eventually(check, seconds=20):
    """Calls `check` until its assertions hold, for what the server puts together in the background."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def new_image():
    """A PNG of one pixel as a data URL. No two are the same, so each has to be uploaded."""

    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    png = b"\x89PNG\r\n\x1a\n"
    png += chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    png += chunk(b"tEXt", b"Comment\0" + uuid.uuid4().hex.encode())
    png += chunk(b"IDAT", zlib.compress(b"\0\0"))
    png += chunk(b"IEND", b"")
    return "data:image/png;base64," + base64.b64encode(png).decode()


def question_about(image):
    parts = [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": image}}]
    return [{"role": "user", "content": parts}]


def images_in(span):
    return [block["text"] for message in span["input"] for block in message["blocks"] if block["kind"] == "image"]
