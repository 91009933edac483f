"""Any value of the application's, read or written as text."""

import dataclasses
import json
import re
from collections.abc import Mapping
from typing import Any

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+>")


def field(holder: Any, *names: str) -> Any:
    """The first of the keys or attributes that is there and not None. Clients give dictionaries or objects."""
    if holder is None or isinstance(holder, str):
        return None
    # A miss in a model's own `__getattr__` is slow, and a stream has many.
    members = holder if isinstance(holder, dict | Mapping) else getattr(holder, "__dict__", None)
    if members is not holder and (extra := getattr(holder, "__pydantic_extra__", None)):
        members = {**(members or {}), **extra}
    for name in names:
        value = getattr(holder, name, None) if members is None else members.get(name)
        if value is not None:
            return value
    return None


def items(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def _plain(value: Any) -> Any:
    if isinstance(value, bytes | bytearray):
        return f"<{len(value)} bytes>"
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return list(value)
    if isinstance(value, type):
        return repr(value)
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value) if each.repr}
    if hasattr(type(value), "model_dump"):
        return value.model_dump(exclude_none=True)
    # A default `repr` has an address in it, which would make equal calls differ.
    return _ADDRESS.sub(">", str(value))


to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain).encode


def to_text(value: Any) -> str:
    """A string as it is, and anything else as JSON if it can be."""
    if isinstance(value, str):
        return value
    for write in (to_json, repr):
        try:
            return write(value)
        except Exception:
            continue
    return f"<{type(value).__name__}>"


def well_formed(text: str) -> str:
    """Half a surrogate pair cannot be written as UTF-8, and would fail a whole batch."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
