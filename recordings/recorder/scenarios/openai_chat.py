"""Chat completions and embeddings, through OpenAI's client."""

import json
from typing import Any

import openai

from scenarios import story
from scenarios.harness import suite, twice
from scenarios.story import Json

TOOLS: list[Json] = [
    {"type": "function", "function": {"name": name, "description": tool.__doc__, "parameters": story.TOOL_PARAMETERS}}
    for name, tool in story.TOOLS.items()
]
IMAGE = [{"type": "text", "text": story.IMAGE_QUESTION}, {"type": "image_url", "image_url": {"url": story.PNG_URL}}]
WITH_USAGE: Json = {"stream": True, "stream_options": {"include_usage": True}}


def client() -> Any:
    return openai.OpenAI(max_retries=0)


def ask(content: str | list[Any], *later: Json, **options: Any) -> Any:
    messages = [{"role": "system", "content": story.SYSTEM}, {"role": "user", "content": content}, *later]
    settings = {"model": story.GPT, "temperature": story.TEMPERATURE}
    limit = {} if "max_completion_tokens" in options else {"max_tokens": story.MAX_TOKENS}
    return client().chat.completions.create(messages=messages, **settings | limit | options)


def embed(texts: list[str]) -> list[list[float]]:
    return [each.embedding for each in client().embeddings.create(model=story.EMBEDDER, input=texts).data]


def tool_turns(message: Any) -> list[Json]:
    """The assistant's tool calls, then their results."""
    turns: list[Json] = [{"role": "assistant", "tool_calls": [call.model_dump() for call in message.tool_calls]}]
    for call in message.tool_calls:
        result = story.TOOLS[call.function.name](json.loads(call.function.arguments)["city"])
        turns.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return turns


def plain() -> None:
    ask(story.QUESTION)


def streamed() -> None:
    list(ask(story.QUESTION, **WITH_USAGE))


def streamed_without_usage() -> None:
    list(ask(story.QUESTION, stream=True))


def streamed_tools() -> None:
    list(ask(story.TOOL_QUESTION, tools=TOOLS, **WITH_USAGE))


def tools() -> None:
    turns: list[Json] = []
    while (message := ask(story.TOOL_QUESTION, *turns, tools=TOOLS).choices[0].message).tool_calls:
        turns += tool_turns(message)


def retry() -> None:
    twice(plain)


def cached() -> None:
    ask(story.QUESTION)
    ask(story.FOLLOW_UP)


def reasoning() -> None:
    limits = {"temperature": story.REASONING_TEMPERATURE, "max_completion_tokens": story.REASONING_MAX_TOKENS}
    ask(story.QUESTION, model=story.REASONING_GPT, reasoning_effort="low", **limits)


def image() -> None:
    ask(IMAGE)


def embeddings() -> None:
    embed([story.QUESTION, story.FOLLOW_UP])


STREAMS = [streamed, streamed_without_usage, streamed_tools]
SCENARIOS = suite("openai", [plain, *STREAMS, tools, retry, cached, reasoning, image, embeddings])
