"""A provider's request, parted into its prompt and its parameters. `sdks/request-parameters.json` has the cases."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from ._values import as_data, field, fields, items, to_json

# What these hold are parameters of the request itself.
_WRAPPERS = ("config", "generation_config", "extra_body")
# Messages, tools, what differs from one request to the next, and settings of the client.
_LEFT_OUT = frozenset(
    """
    messages input contents prompt system instructions system_instruction prediction suffix documents
    tools functions mcp_servers
    user metadata labels safety_identifier conversation container cached_content
    timeout signal abort_signal extra_query http_options client api_base
    """.split()  # noqa: SIM905
)
# Secrets and ids. A number by such a name, as `eos_token_id` is, is neither.
_PRIVATE = re.compile(
    r"(^|_)(headers?|secrets?|password|credentials?|auth|authorization|authentication|cookies?)(_|$)"
    r"|(^|_)((api)?keys?|token|url)$|(?<!model)(?<!deployment)(^|_)ids?$"
)
# A schema's keys are the application's own words, so it stays one value.
_WHOLE = re.compile(r"(^|[._])(schema|format)$")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|-")


def unwrapped(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """With names in snake case, and the wrappers opened."""
    request: dict[str, Any] = {}
    for name, value in parameters.items():
        if value is None:
            continue
        if _snake_case(name) in _WRAPPERS:
            request |= unwrapped(fields(value))
        else:
            request[_snake_case(name)] = value
    return request


def prompt_in(messages: Sequence[Any] | str, request: Mapping[str, Any]) -> list[Any]:
    """The messages, with what a provider's request holds apart from them."""
    given = messages or request.get("input") or request.get("contents") or request.get("prompt") or ()
    is_one = isinstance(given, str | Mapping) or hasattr(given, "model_dump")
    prompt = [given] if is_one else list(given)
    if system := request.get("system") or request.get("instructions") or request.get("system_instruction"):
        prompt.insert(0, {"role": "system", "content": field(system, "parts") or system})
    return prompt


def parameter_attributes(request: Mapping[str, Any]) -> dict[str, Any]:
    parameters = {name: as_data(value) for name, value in request.items() if name not in _LEFT_OUT}
    return dict(_flattened("gen_ai.request", _public(parameters)))


def server_attributes(base_url: str) -> dict[str, Any]:
    url = urlsplit(base_url if "://" in base_url else f"//{base_url}")
    return {"server.address": url.hostname, "server.port": url.port or {"http": 80, "https": 443}.get(url.scheme)}


@functools.lru_cache(maxsize=256)
def _snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).lower()


def _public(value: Any) -> Any:
    if isinstance(value, list):
        return [_public(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for name, item in value.items():
        word = _snake_case(name)
        is_numeric = all(isinstance(each, int | float) for each in items(item))
        if item is None or (not is_numeric and (word in _LEFT_OUT or _PRIVATE.search(word))):
            continue
        kept[name] = item if _WHOLE.search(word) else _public(item)
    return kept


def _flattened(prefix: str, parameters: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in parameters.items():
        key = f"{prefix}.{_snake_case(name)}"
        # Keys that are data, as those of `logit_bias` are, must not become names of attributes.
        if isinstance(value, dict) and value and all(map(_NAME.fullmatch, value)) and not _WHOLE.search(key):
            yield from _flattened(key, value)
        else:
            yield key, to_json(value) if isinstance(value, dict | list) else value
