"""What a model answered, whole or in chunks, through OpenAI's Chat and Responses APIs or Anthropic's Messages API."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ._messages import Json, standard
from ._values import field, fields, items

_NAMES = {"id": "gen_ai.response.id", "model": "gen_ai.response.model", "service_tier": "gen_ai.response.service_tier"}


class _Draft:
    """One choice, as far as it has been streamed."""

    def __init__(self) -> None:
        self.reasoning: list[str] = []
        self.text: list[str] = []
        self.calls: defaultdict[Any, Json] = defaultdict(lambda: {"id": None, "name": None, "arguments": ""})

    def add_to_call(self, index: Any, call_id: Any, name: Any, arguments: Any) -> None:
        call = self.calls[index]
        call.update(
            id=call["id"] or call_id, name=call["name"] or name, arguments=call["arguments"] + (arguments or "")
        )

    def message(self) -> Json:
        return {
            "role": "assistant",
            "reasoning_content": "".join(self.reasoning),
            "content": "".join(self.text),
            "tool_calls": list(self.calls.values()),
        }


class Reply:
    def __init__(self) -> None:
        self._facts: Json = {}
        self._messages: list[Json] = []
        self._drafts: defaultdict[int, _Draft] = defaultdict(_Draft)
        self._finish_reasons: list[str] = []
        self._logprobs: list[float] = []
        self._usage: Json = {}

    def read_whole(self, response: Any) -> None:
        self._read_facts(response)
        if choices := field(response, "choices"):
            for choice in choices:
                self._read_ending(choice)
            messages = [field(choice, "message", "text") for choice in choices]
        else:
            self._read_ending(field(response, "incomplete_details") or response)
            messages = field(response, "output") or [response] * (field(response, "content") is not None)
        self._messages = standard(messages, "assistant")

    def read_chunk(self, chunk: Any) -> bool:
        """Says whether the chunk holds output, and not only a role or a count."""
        if isinstance(chunk, str):
            self._drafts[0].text.append(chunk)
            return bool(chunk)
        chunk = fields(chunk)
        if (choices := chunk.get("choices")) is not None:
            if "gen_ai.response.id" not in self._facts or chunk.get("usage"):
                self._read_facts(chunk)
            elif tier := chunk.get("service_tier"):
                self._facts["gen_ai.response.service_tier"] = tier
            has_output = False
            for choice in choices:
                has_output |= self._read_choice(fields(choice))
            return has_output
        kind = chunk.get("type")
        if isinstance(kind, str) and kind.startswith("response."):
            return self._read_responses_event(chunk, kind)
        if isinstance(kind, str) and kind.startswith(("message_", "content_block_", "ping")):
            return self._read_messages_event(chunk, kind)
        return True

    def attributes(self) -> Json:
        messages = self._messages or standard(draft.message() for _, draft in sorted(self._drafts.items()))
        return {
            "gen_ai.response.service_tier": self._usage.get("service_tier"),  # where Anthropic has it
            **self._facts,
            **_counts(self._usage),
            "gen_ai.usage.raw": self._usage,
            "gen_ai.output.messages": messages or None,
            "gen_ai.response.finish_reasons": self._finish_reasons or None,
            "logprobs": self._logprobs or None,
        }

    def _read_facts(self, response: Any) -> None:
        self._facts.update({key: value for name, key in _NAMES.items() if (value := field(response, name))})
        # Anthropic sends some counts at the start, and some at the end.
        counts = fields(field(response, "usage"))
        self._usage.update({name: count for name, count in counts.items() if count is not None})

    def _read_ending(self, holder: Any) -> None:
        if reason := field(holder, "finish_reason", "stop_reason", "reason"):
            self._finish_reasons.append(reason)
        self._logprobs += [field(token, "logprob") for token in items(field(field(holder, "logprobs"), "content"))]

    def _read_choice(self, choice: Mapping[str, Any]) -> bool:
        if choice.get("finish_reason") or choice.get("logprobs"):
            self._read_ending(choice)
        delta, draft = fields(choice.get("delta") or choice), self._drafts[choice.get("index") or 0]
        if text := delta.get("content") or delta.get("refusal") or delta.get("text"):
            draft.text.append(text)
        if thought := delta.get("reasoning_content") or delta.get("reasoning"):
            draft.reasoning.append(thought)
        for call in (calls := delta.get("tool_calls") or ()):
            function = fields(field(call, "function"))
            draft.add_to_call(field(call, "index"), field(call, "id"), function.get("name"), function.get("arguments"))
        return bool(text or thought or calls)

    def _read_responses_event(self, event: Any, kind: str) -> bool:
        if response := field(event, "response"):
            self.read_whole(response)
        elif kind == "response.output_text.delta":
            self._drafts[0].text.append(field(event, "delta"))
        return kind.endswith(".delta")

    def _read_messages_event(self, event: Any, kind: str) -> bool:
        delta, draft, index = field(event, "delta"), self._drafts[0], field(event, "index")
        if kind == "message_start":
            self._read_facts(field(event, "message"))
            self._usage.pop("output_tokens", None)  # only a first count, wrong if the stream breaks off
        elif kind == "message_delta":
            self._read_facts(event)
            self._read_ending(delta)
        elif name := field(block := field(event, "content_block"), "name"):
            draft.add_to_call(index, field(block, "id"), name, None)
        elif kind == "content_block_delta":
            draft.text.append(field(delta, "text") or "")
            draft.reasoning.append(field(delta, "thinking") or "")
            if arguments := field(delta, "partial_json"):
                draft.add_to_call(index, None, None, arguments)
        return kind == "content_block_delta"


def _counts(usage: Json) -> Json:
    input_details = field(usage, "prompt_tokens_details", "input_tokens_details")
    output_details = field(usage, "completion_tokens_details", "output_tokens_details")
    input_tokens = field(usage, "prompt_tokens", "input_tokens")
    read, written = usage.get("cache_read_input_tokens"), usage.get("cache_creation_input_tokens")
    if "input_tokens" in usage:
        input_tokens += (read or 0) + (written or 0)  # Anthropic counts the cached ones apart
    return {
        "gen_ai.usage.input_tokens": input_tokens,
        "gen_ai.usage.output_tokens": field(usage, "completion_tokens", "output_tokens"),
        "gen_ai.usage.total_tokens": usage.get("total_tokens"),
        "gen_ai.usage.cache_read.input_tokens": read or field(input_details, "cached_tokens"),
        "gen_ai.usage.cache_creation.input_tokens": written or field(input_details, "cache_write_tokens"),
        "gen_ai.usage.cache_creation.ephemeral_1h_input_tokens": field(
            usage.get("cache_creation"), "ephemeral_1h_input_tokens"
        ),
        "gen_ai.usage.reasoning.output_tokens": field(output_details, "reasoning_tokens", "thinking_tokens"),
        "gen_ai.usage.audio.input_tokens": field(input_details, "audio_tokens"),
        "gen_ai.usage.audio.output_tokens": field(output_details, "audio_tokens"),
    }
