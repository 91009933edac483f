"""Messages, through Anthropic's client."""

from typing import Any

import anthropic

from scenarios import story
from scenarios.harness import suite, twice
from scenarios.story import Json

TOOLS = [
    {"name": name, "description": tool.__doc__, "input_schema": story.TOOL_PARAMETERS}
    for name, tool in story.TOOLS.items()
]
IMAGE = [
    {"type": "text", "text": story.IMAGE_QUESTION},
    {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": story.PNG}},
]
CACHED_SYSTEM = [{"type": "text", "text": story.SYSTEM, "cache_control": {"type": "ephemeral", "ttl": "1h"}}]

# For a set-up that configures the client itself.
client_options: Json = {}


def client() -> Any:
    return anthropic.Anthropic(max_retries=0, **client_options)


def request(content: str | list[Any], *later: Json, temperature: float = story.TEMPERATURE, **options: Any) -> Json:
    # Newer clients have no such parameter.
    settings: Json = {"temperature": temperature} if anthropic.__version__.startswith("0.") else {}
    settings |= {"model": story.CLAUDE, "max_tokens": story.MAX_TOKENS, "system": story.SYSTEM}
    return settings | options | {"messages": [{"role": "user", "content": content}, *later]}


def ask(content: str | list[Any], *later: Json, **options: Any) -> Any:
    return client().messages.create(**request(content, *later, **options))


def cacheable(question: str) -> list[Json]:
    return [{"type": "text", "text": question, "cache_control": {"type": "ephemeral"}}]


def plain() -> None:
    ask(story.QUESTION)


def streamed() -> None:
    list(ask(story.QUESTION, stream=True))


def streamed_helper() -> None:
    with client().messages.stream(**request(story.QUESTION)) as stream:
        list(stream)


def streamed_tools() -> None:
    list(ask(story.TOOL_QUESTION, tools=TOOLS, stream=True))


def streamed_cached() -> None:
    for question in (story.QUESTION, story.FOLLOW_UP):
        list(ask(cacheable(question), system=CACHED_SYSTEM, stream=True))


def tools() -> None:
    calls = ask(story.TOOL_QUESTION, tools=TOOLS).content
    results = [
        {"type": "tool_result", "tool_use_id": call.id, "content": story.TOOLS[call.name](call.input["city"])}
        for call in calls
    ]
    assistant = {"role": "assistant", "content": [call.model_dump(exclude_none=True) for call in calls]}
    ask(story.TOOL_QUESTION, assistant, {"role": "user", "content": results}, tools=TOOLS)


def retry() -> None:
    twice(plain)


def cached() -> None:
    for question in (story.QUESTION, story.FOLLOW_UP):
        ask(cacheable(question), system=CACHED_SYSTEM)


def reasoning() -> None:
    ask(story.QUESTION, thinking=story.THINKING, **story.limits(reasons=True))


def image() -> None:
    ask(IMAGE)


STREAMS = [streamed, streamed_helper, streamed_tools, streamed_cached]
SCENARIOS = suite("anthropic", [plain, *STREAMS, tools, retry, cached, reasoning, image])
