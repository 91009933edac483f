"""The server's template language. `sdks/prompt-cases.json` holds both to the same results."""

import json
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import minijinja

from ._values import to_json, well_formed

_FUEL = 1_000_000


class _Fields(dict[str, Any]):
    """The engine takes an attribute for a missing key, so that `order.items` would be a method of `dict`."""

    _missing: str | None = None

    def __missing__(self, name: str) -> Any:
        self._missing = name
        raise KeyError(name)

    def __getattribute__(self, name: str) -> Any:
        if name == super().__getattribute__("_missing"):
            self._missing = None
            raise AttributeError(name)
        return super().__getattribute__(name)


def plain_variables(variables: Mapping[str, Any]) -> dict[str, Any]:
    """A copy in JSON's types, so that a template reads what the server would, and reaches no object's methods."""
    return dict(json.loads(well_formed(to_json(variables)), object_hook=_Fields, parse_constant=lambda _: None))


def fill(source: str, variables: dict[str, Any]) -> str:
    """`variables` are from `plain_variables`."""
    # A shared environment has a lock, which a fork could leave held.
    environment = minijinja.Environment(  # type: ignore[call-overload]  # its stubs lack `semi_strict`
        filters={"tojson": _json, "join": _join, "length": len},
        undefined_behavior="semi_strict",
        auto_escape_callback=lambda _: False,
        finalizer=_shown,
        fuel=_FUEL,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        pycompat=False,
        debug=False,  # an error would quote the variables
    )
    for name in list(environment.globals):
        environment.remove_global(name)
    for name, value in variables.items():
        environment.add_global(name, value)
    try:
        return str(environment.render_str(source))
    except minijinja.TemplateError as error:
        if error.kind != "UndefinedError":
            raise ValueError(f"line {error.line or 1} of the prompt cannot be filled in: {error.kind}") from None
        if missing := sorted(environment.undeclared_variables_in_str(source) - set(variables)):
            raise ValueError(f"the prompt needs a value for {', '.join(f'`{name}`' for name in missing)}") from None
        raise ValueError(f"line {error.line or 1} of the prompt reads a field that its variable lacks") from None
    except TypeError:
        raise ValueError("the prompt gives a filter a missing variable, or one of the wrong type") from None


def _shown(value: Any) -> str:
    """Text is itself, null is nothing, and all else is JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else _json(value)


def _join(values: Any, between: str | None = None) -> str:
    return (between or "").join(map(_shown, () if values is None else values))


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(str(name))}:{_json(item)}" for name, item in dict.items(value)) + "}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_json, value))}]"
    return _number(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _number(value: float) -> str:
    """Python writes `2.0` and `1e-05`, where the server writes `2` and `0.00001`."""
    if not math.isfinite(value):
        return "null"
    if value == 0 or 1e-5 <= abs(value) < 1e21:
        return format(Decimal(repr(value)), "f").removesuffix(".0")
    return repr(value).replace("e-0", "e-")
