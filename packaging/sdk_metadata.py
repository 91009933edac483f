"""Gives the wheel that carries the binary the version and the requirements of the pure SDK."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class SdkMetadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        sdk = tomllib.loads(Path(self.root, "sdks/python/pyproject.toml").read_text(encoding="utf-8"))["project"]
        metadata.update({name: sdk[name] for name in metadata["dynamic"]})
