"""Any value of the application's, read or written as text."""

import dataclasses
import enum
import json
import numbers
import re
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+>")


def fields(holder: Any) -> Mapping[str, Any]:
    """Clients give dictionaries or models. A stream has hundreds, so those two cases come first."""
    if type(holder) is dict:
        return holder
    if (extra := getattr(holder, "__pydantic_extra__", None)) is not None:
        return holder.__dict__ | extra if extra else holder.__dict__  # type: ignore[no-any-return]
    if holder is None or isinstance(holder, str):
        return {}
    if isinstance(holder, Mapping):
        return holder
    slots = getattr(holder, "_fields", None) or getattr(holder, "__slots__", ())
    return getattr(holder, "__dict__", None) or {name: getattr(holder, name, None) for name in slots}


def field(holder: Any, *names: str) -> Any:
    """The first of the fields that is there and not None."""
    known = fields(holder)
    for name in names:
        if (value := known.get(name)) is not None:
            return value
    return None


def items(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def as_data(value: Any) -> Any:
    """As JSON's types, without nulls. None for what is no data, such as a client or its mark for "not given"."""
    if isinstance(value, enum.Enum):
        return as_data(value.value)
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, numbers.Real):  # NumPy's
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, list | tuple):
        return [data for item in value if (data := as_data(item)) is not None]
    if isinstance(value, type):
        return value.model_json_schema() if hasattr(value, "model_json_schema") else None
    if isinstance(value, Mapping | SimpleNamespace) or dataclasses.is_dataclass(value) or hasattr(value, "model_dump"):
        return {str(name): data for name, item in fields(value).items() if (data := as_data(item)) is not None}
    return None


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
