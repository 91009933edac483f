"""Runs TELLWHY_BIN, or `tellwhy` on PATH, on one data folder."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def run(data: Path, *arguments: str) -> str:
    # The caller's server, project or key must not leak into the measurement.
    env = {name: value for name, value in os.environ.items() if not name.startswith("TELLWHY_")}
    command = [os.environ.get("TELLWHY_BIN", "tellwhy"), "--data", str(data), *arguments]
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def ask(data: Path, *arguments: str) -> Any:
    return json.loads(run(data, *arguments, "--json"))


def load(data: Path, recordings: Iterable[Path]) -> None:
    """Makes the folder anew, with just these traces."""
    if data.exists():
        shutil.rmtree(data)
    run(data, "import", *map(str, recordings))
