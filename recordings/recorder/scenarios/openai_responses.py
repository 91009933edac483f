"""The Responses API, through OpenAI's client."""

import json
from typing import Any

from scenarios import story
from scenarios.harness import suite, twice
from scenarios.openai_chat import TOOLS, client
from scenarios.story import Json

IMAGE = [{"type": "input_text", "text": story.IMAGE_QUESTION}, {"type": "input_image", "image_url": story.PNG_URL}]


def ask(content: str | list[Any], *later: Json, **options: Any) -> Any:
    settings = {"model": story.GPT, "temperature": story.TEMPERATURE, "max_output_tokens": story.MAX_TOKENS}
    items = [{"role": "user", "content": content}, *later]
    return client().responses.create(instructions=story.SYSTEM, input=items, **settings | options)


def streamed() -> None:
    list(ask(story.QUESTION, stream=True))


def tools() -> None:
    schemas = [{"type": "function", **tool["function"]} for tool in TOOLS]
    calls = ask(story.TOOL_QUESTION, tools=schemas).output
    items = [call.model_dump(exclude_none=True) for call in calls]
    for call in calls:
        result = story.TOOLS[call.name](json.loads(call.arguments)["city"])
        items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})
    ask(story.TOOL_QUESTION, *items, tools=schemas)


def retry() -> None:
    twice(lambda: ask(story.QUESTION))


def cached_reasoning() -> None:
    limits = {"temperature": story.REASONING_TEMPERATURE, "max_output_tokens": story.REASONING_MAX_TOKENS}
    for question in (story.QUESTION, story.FOLLOW_UP):
        ask(question, model=story.REASONING_GPT, reasoning={"effort": "low", "summary": "auto"}, **limits)


def image() -> None:
    ask(IMAGE)


SCENARIOS = suite("responses", [streamed, tools, retry, cached_reasoning, image])
