"""Arize Phoenix with its defaults, on SQLite."""

import contextlib
import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from programs import fetch

PORT = 6006


@contextlib.contextmanager
def serving(program: str, folder: Path) -> Iterator[tuple[int, float]]:
    """Gives its process id, and its seconds to start."""
    folder.mkdir()
    settings = {
        "PHOENIX_WORKING_DIR": str(folder),
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": str(PORT),
        "PHOENIX_TELEMETRY_ENABLED": "false",
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    }
    began = time.monotonic()
    with folder.with_suffix(".log").open("w") as log:
        process = subprocess.Popen([program, "serve"], env=os.environ | settings, stdout=log, stderr=log)
    try:
        while not _is_ready():
            assert process.poll() is None, folder.with_suffix(".log").read_text()[-2000:]
            time.sleep(0.1)
        yield process.pid, time.monotonic() - began
    finally:
        process.terminate()
        process.wait()


def _is_ready() -> bool:
    try:
        return bool(fetch(f"http://127.0.0.1:{PORT}/healthz"))
    except OSError:
        return False


def stored_spans(folder: Path) -> int:
    with contextlib.closing(sqlite3.connect(folder / "phoenix.db")) as database:
        return int(database.execute("SELECT count(*) FROM spans").fetchone()[0])
