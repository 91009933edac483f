import os
import socket

import pytest
import tellwhy
from hypothesis import HealthCheck, settings
from support import Collector, Provider, Server

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith(("OTEL_", "TELLWHY_")) and name != "TELLWHY_BIN"]:
    del os.environ[name]


@pytest.fixture(scope="session")
def running_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture
def server(running_server):
    """The real server, with this process sending to it."""
    tellwhy.init(service="tests", url=running_server.url)
    yield running_server
    tellwhy.shutdown()


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def collector():
    with Collector() as collector:
        yield collector
        tellwhy.shutdown(0)


@pytest.fixture
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
