"""Runs a real, empty Phoenix on loopback, with its telemetry off. As a script, it serves until it is interrupted."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

# Phoenix binds its gRPC port on every interface, and no setting turns that off. Only HTTP is needed here.
SERVE_WITHOUT_GRPC = """
from unittest.mock import AsyncMock
from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main
GrpcServer.__aenter__ = AsyncMock()
main()
"""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_up(url: str) -> bool:
    try:
        return bool(httpx.get(f"{url}/healthz").is_success)
    except httpx.TransportError:
        return False


@contextmanager
def running_phoenix() -> Iterator[str]:
    """Yields the server's URL."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder:
        # The caller's own settings could name a real database.
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("PHOENIX_", "OTEL_"))}
        environment |= {
            "PHOENIX_HOST": "127.0.0.1",
            "PHOENIX_PORT": str(port),
            "PHOENIX_WORKING_DIR": folder,
            "PHOENIX_TELEMETRY_ENABLED": "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
            "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
            "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
            "PHOENIX_ENABLE_MCP_SERVER": "false",
        }
        log = Path(folder, "log")
        with log.open("w") as output:
            command = [sys.executable, "-c", SERVE_WITHOUT_GRPC, "serve"]
            server = subprocess.Popen(command, env=environment, cwd=folder, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + 180
            while not is_up(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Phoenix did not start:\n{log.read_text()}")
                time.sleep(0.2)
            yield url
        finally:
            server.kill()
            server.wait()


if __name__ == "__main__":
    with running_phoenix() as served_at:
        print(served_at, flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.pause()
