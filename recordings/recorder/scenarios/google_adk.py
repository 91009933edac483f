"""Google's Agent Development Kit, on Gemini."""

import asyncio
import base64
from typing import Any

from google.adk.agents import Agent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.planners import BuiltInPlanner
from google.adk.runners import InMemoryRunner
from google.genai import types

from scenarios import story
from scenarios.harness import suite, twice


def ask(question: str, *parts: Any, streaming: Any = StreamingMode.NONE, **options: Any) -> None:
    config = types.GenerateContentConfig(temperature=story.TEMPERATURE, max_output_tokens=story.MAX_TOKENS)
    assistant = Agent(
        name="travel_agent", model=story.GEMINI, instruction=story.SYSTEM, generate_content_config=config, **options
    )
    runner = InMemoryRunner(assistant, app_name="travel_desk")
    identity = {"user_id": story.USER_ID, "session_id": story.SESSION_ID}
    message = types.Content(role="user", parts=[types.Part(text=question), *parts])

    async def run() -> None:
        await runner.session_service.create_session(app_name="travel_desk", **identity)
        async for _ in runner.run_async(
            new_message=message, run_config=RunConfig(streaming_mode=streaming), **identity
        ):
            pass

    asyncio.run(run())


def plain() -> None:
    ask(story.QUESTION)


def streamed() -> None:
    ask(story.QUESTION, streaming=StreamingMode.SSE)


def tools() -> None:
    ask(story.TOOL_QUESTION, tools=list(story.TOOLS.values()))


def agent() -> None:
    tools()


def retry() -> None:
    twice(plain)


def cached_reasoning() -> None:
    for question in (story.QUESTION, story.FOLLOW_UP):
        ask(question, planner=BuiltInPlanner(thinking_config=types.ThinkingConfig(include_thoughts=True)))


def image() -> None:
    ask(story.IMAGE_QUESTION, types.Part.from_bytes(data=base64.b64decode(story.PNG), mime_type="image/png"))


SCENARIOS = suite("gemini", [plain, streamed, tools, agent, retry, cached_reasoning, image])
