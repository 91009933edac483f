import logging
import os

import pytest

pytest.register_assert_rewrite("support")

from support import Server  # noqa: E402

for variable in list(os.environ):
    if variable.startswith(("OTEL_", "LANGFUSE_", "TELLWHY_")) and variable != "TELLWHY_BIN":
        del os.environ[variable]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture(autouse=True)
def logged_errors(caplog):
    """The clients log most failures and raise none, so a logged error fails the test, unless the test clears it."""
    yield caplog
    errors = [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert errors == []
