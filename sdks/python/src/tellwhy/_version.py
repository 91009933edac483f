"""One version of a prompt that the server keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from . import _chat, _stamps
from ._context import trace_id
from ._step import Step

_FIELDS = ("model", "messages", "parameters", "tools", "response_format")


@dataclass(frozen=True)
class PromptVersion:
    """Its `messages` are templates. `version` is None for a fallback."""

    name: str
    version: int | None
    model: str
    messages: Sequence[Mapping[str, Any]]
    parameters: Mapping[str, Any]
    tools: Sequence[dict[str, Any]]
    response_format: dict[str, Any] | None
    _asked_for: str | None = field(default=None, repr=False, compare=False)

    @classmethod
    def _of_reply(cls, reply: Mapping[str, Any], asked_for: str) -> Self:
        fields = {name: reply[name] for name in _FIELDS}
        return cls(reply["name"], reply["version"], **fields, _asked_for=asked_for)

    @classmethod
    def _of_fallback(cls, name: str, file: Mapping[str, Any]) -> Self:
        """As in a prompt's file, a parameter may stand beside `model`."""
        if not isinstance(file, Mapping) or not file.get("model") or not file.get("messages"):
            raise ValueError("a fallback needs a `model`, and at least one of `messages`")
        parameters = {key: value for key, value in file.items() if key not in _FIELDS} | file.get("parameters", {})
        tools = file.get("tools", [])
        return cls(name, None, file["model"], file["messages"], parameters, tools, file.get("response_format"))

    def render(self, variables: Mapping[str, Any] | None = None, *, images: Sequence[str] = ()) -> dict[str, Any]:
        """The arguments of OpenAI's `chat.completions.create`. `images` go with the user's last message.

        Raises ValueError if a variable that it prints has no value.
        """
        messages = _chat.rendered(self.messages, variables or {}, images)
        stamp = self._stamp(variables)
        _stamps.remember(self.model, messages, stamp)
        # For a call that is recorded without its messages. With no trace around it, it would be a request of its own.
        if trace_id():
            Step("context.assemble", stamp).end()
        return self._request(messages)

    def _request(self, messages: list[Any]) -> dict[str, Any]:
        return {**_chat.settings(self.model, self.parameters, self.tools, self.response_format), "messages": messages}

    def _stamp(self, variables: Mapping[str, Any] | None) -> dict[str, Any]:
        version = "fallback" if self.version is None else str(self.version)
        return {
            "prompt_template_id": self.name,
            "prompt_template_version": version,
            "prompt_label": self._asked_for,
            "prompt_variables": variables,
        }
