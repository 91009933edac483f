"""Puts the binary among the wheel's scripts. Cargo builds it, unless TELLWHY_BIN names one that is built."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

_CARGO = ["cargo", "build", "--release", "--locked", "--package", "tellwhy", "--message-format=json-render-diagnostics"]


class Binary(BuildHookInterface):  # type: ignore[type-arg]  # its parameters differ between versions of hatchling
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        given = os.environ.get("TELLWHY_BIN")
        binary = _absolute(given) if given else _build(self.root)
        _check(binary, self.metadata.version)
        self.app.display_info(f"The wheel carries {binary}")
        build_data["shared_scripts"] = {str(binary): "tellwhy.exe" if os.name == "nt" else "tellwhy"}
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{_platform()}"


def _absolute(given: str) -> Path:
    if not Path(given).is_absolute():
        raise SystemExit(f"TELLWHY_BIN must be an absolute path, since a wheel is built in another folder: {given}")
    return Path(given).resolve()


def _build(root: str) -> Path:
    try:
        built = subprocess.run(_CARGO, cwd=root, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    except FileNotFoundError:
        raise SystemExit(
            "cargo is not on PATH. Install Rust (https://rustup.rs), or set TELLWHY_BIN to a built binary. "
            "The SDK alone needs neither: install sdks/python."
        ) from None
    except subprocess.CalledProcessError as failure:
        raise SystemExit(f"cargo could not build tellwhy (exit {failure.returncode})") from None
    # Cargo's settings can move its output anywhere, so it is asked.
    messages = [json.loads(line) for line in built.stdout.splitlines() if line.startswith("{")]
    programs = {message["target"]["name"]: message["executable"] for message in messages if message.get("executable")}
    return Path(programs["tellwhy"])


def _check(binary: Path, version: str) -> None:
    """A binary that runs here is also one for the platform that the wheel names."""
    try:
        said = subprocess.check_output([binary, "--version"], encoding="utf-8", errors="replace").strip()
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"{binary} does not run here: {error}") from None
    if said != f"tellwhy {version}":
        raise SystemExit(f"{binary} is not tellwhy {version}: its --version says {said!r}")


def _platform() -> str:
    """`manylinux` and `musllinux` promise old C libraries, which only `auditwheel` can vouch for."""
    return next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
