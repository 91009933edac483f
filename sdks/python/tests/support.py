"""The real server, a model provider and a collector, all on loopback."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import tellwhy

PACKAGE = Path(__file__).parents[1]
BINARY = shutil.which(os.environ.get("TELLWHY_BIN") or "tellwhy")
assert BINARY, "set TELLWHY_BIN, or put tellwhy on PATH"
BINARY = os.path.abspath(BINARY)
JSON = {"content-type": "application/json"}
QUESTION = [{"role": "user", "content": "Where is my order?"}]


def run(code, status=0, python=sys.executable, **variables):
    """Runs a program of its own, for what a process can do only once."""
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE / "src"), **variables}
    command = [python, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done


class Server:
    def __init__(self, data, binary=BINARY, options=()):
        self.binary, self.data = binary, data
        ports = ["--listen", "127.0.0.1:0", "--grpc-listen", "127.0.0.1:0"]
        self.process = subprocess.Popen(
            [self.binary, "serve", "--data", data, *ports, *options, "--json"], stdout=subprocess.PIPE
        )
        addresses = json.loads(self.process.stdout.readline())
        self.url, self.grpc = addresses["url"], addresses["grpc"]
        self.client = tellwhy.Client(self.url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def command(self, *arguments):
        return json.loads(subprocess.check_output([self.binary, "--data", self.data, "--json", *arguments]))

    def ask(self, method, route, body=None, **query):
        """As its admin."""
        return self.client._ask(method, route, json=body, params=query)

    def add_prompt(self, name, *texts, labels=("production",), **settings):
        """The last text is the user's message, and any before it the system's."""
        messages = [{"role": "system", "content": text} for text in texts[:-1]]
        messages.append({"role": "user", "content": texts[-1]})
        definition = {"model": "gpt-4o-mini", "messages": messages, **settings}
        return self.ask("POST", "prompts", {"name": name, "definition": definition, "labels": labels})["version"]

    def use_model(self, model):
        settings = [f"endpoints.mock.url={model.url}/v1", "endpoints.mock.models=gpt*"]
        settings += ["endpoints.mock.calls_a_minute=600000", f"judge.url={model.url}/v1"]
        self.command("settings", *settings)

    def sql(self, query):
        assert tellwhy.flush(60)
        return self.client.sql(query)

    def spans(self, trace_id):
        assert tellwhy.flush(60)
        return self.client.trace(trace_id.strip())["spans"]

    def named(self, trace_id):
        return {span["name"]: span for span in self.spans(trace_id)}

    def tree(self, trace_id):
        """Each span's name with its parent's."""
        spans = self.spans(trace_id)
        names = {span["span_id"]: span["name"] for span in spans}
        return Counter((names.get(span["parent_span_id"]), span["name"]) for span in spans)


class Mock(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on purpose."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, headers, body = self.server.answer(self, self.rfile.read(int(self.headers["content-length"])))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Collector(Mock):
    """Keeps the bytes that left the process. It hangs while `open` is clear, and gives the `refusals` first."""

    def __init__(self):
        super().__init__()
        self.status, self.bytes, self.headers = 200, b"", None
        self.refusals, self.reply, self.times = [], b"", []
        self.open, self.asked = threading.Event(), threading.Event()
        self.open.set()

    def answer(self, request, body):
        self.asked.set()
        self.open.wait(120)
        self.bytes += body
        self.headers = request.headers
        self.times.append(time.monotonic())
        status, headers = self.refusals.pop(0) if self.refusals else (self.status, {})
        return status, {"content-type": "application/x-protobuf", **headers}, self.reply


class Provider(Mock):
    """Bills an input token for each character of the last message. `failures` counts down for each such message."""

    def __init__(self):
        super().__init__()
        self.failures = Counter()

    def answer(self, request, body):
        asked = json.loads(body)
        question = asked["messages"][-1]["content"] if "messages" in asked else asked["input"]
        if self.failures[question] > 0:
            self.failures[question] -= 1
            return 500, JSON, b'{"error": {"message": "overloaded"}}'
        api = {"completions": chat, "responses": responses, "messages": messages}[request.path.rsplit("/", 1)[1]]
        whole, events = api({"id": f"id-{os.urandom(8).hex()}", "model": asked["model"]}, len(question))
        if not asked.get("stream"):
            return 200, JSON, json.dumps(whole).encode()
        lines = [f"event: {event.get('type', 'chunk')}\ndata: {json.dumps(event)}\n\n" for event in events]
        return 200, {"content-type": "text/event-stream"}, "".join(lines).encode()


class Model(Mock):
    """Answers with what `reply` makes of the request, by default its last message. It keeps the `requests`."""

    def __init__(self, reply=lambda asked: asked["messages"][-1]["content"]):
        super().__init__()
        self.reply, self.requests = reply, []

    def answer(self, request, body):
        self.requests.append(asked := json.loads(body))
        message = {"role": "assistant", "content": str(self.reply(asked))}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        usage = {"prompt_tokens": 1000, "completion_tokens": 0, "total_tokens": 1000}
        whole = {"id": os.urandom(8).hex(), "model": asked["model"], "choices": choices, "usage": usage}
        return 200, JSON, json.dumps(whole).encode()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def chat(head, tokens):
    usage = {"prompt_tokens": tokens, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 4}}
    call = {"index": 0, "id": "c1", "type": "function", "function": {"name": "track", "arguments": '{"id":7}'}}
    message = {"role": "assistant", "content": "On its way.", "tool_calls": [call]}
    deltas = [
        {"role": "assistant", "content": ""},
        {"content": "On its"},
        {"content": " way."},
        {"tool_calls": [{**call, "function": {"name": "track", "arguments": '{"id"'}}]},
        {"tool_calls": [{"index": 0, "function": {"arguments": ":7}"}}]},
    ]
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": "tool_calls"}]
    events = [{**head, "choices": [{"index": 0, **choice}]} for choice in choices]
    whole = {**head, "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}], "usage": usage}
    return whole, [*events, {**head, "choices": [], "usage": usage}]


def responses(head, tokens):
    output = [
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "On its way."}]},
        {"type": "function_call", "call_id": "c1", "name": "track", "arguments": '{"id":7}'},
    ]
    usage = {"input_tokens": tokens, "output_tokens": 9, "input_tokens_details": {"cached_tokens": 4}}
    whole = {**head, "output": output, "usage": usage}
    return whole, [
        {"type": "response.created", "response": {**head, "output": []}},
        *({"type": "response.output_text.delta", "delta": text} for text in ("On its", " way.")),
        *({"type": "response.function_call_arguments.delta", "delta": text} for text in ('{"id"', ":7}")),
        {"type": "response.completed", "response": whole},
    ]


def messages(head, tokens):
    head = {**head, "type": "message", "role": "assistant"}
    usage = {"input_tokens": tokens - 4, "cache_read_input_tokens": 4, "output_tokens": 9}
    call = {"type": "tool_use", "id": "c1", "name": "track", "input": {"id": 7}}
    whole = {
        **head,
        "content": [{"type": "text", "text": "On its way."}, call],
        "stop_reason": "tool_use",
        "usage": usage,
    }

    def deltas(index, kind, key, *pieces):
        return [{"type": "content_block_delta", "index": index, "delta": {"type": kind, key: it}} for it in pieces]

    return whole, [
        {"type": "message_start", "message": {**head, "content": [], "usage": {**usage, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *deltas(0, "text_delta", "text", "On its", " way."),
        {"type": "content_block_start", "index": 1, "content_block": {**call, "input": {}}},
        *deltas(1, "input_json_delta", "partial_json", '{"id"', ":7}"),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    ]
