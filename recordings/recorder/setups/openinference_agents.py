# /// script
# dependencies = [
#   "openinference-instrumentation-openai-agents==2.6.0",
#   "openai-agents==0.28.0",
#   "openai==3.76.1",
#   "opentelemetry-instrumentation==0.67b1",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""OpenInference on the OpenAI Agents SDK."""

import asyncio
from typing import Any

from agents import Agent, ModelSettings, OpenAIChatCompletionsModel, OpenAIResponsesModel, Runner, function_tool
from openai import AsyncOpenAI
from openinference.instrumentation import using_attributes
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor
from scenarios import story
from scenarios.harness import export_with_otlp, play, suite, twice
from scenarios.openai_responses import IMAGE


def assistant(api: Any, *, tools: bool = False, reasons: bool = False) -> Any:
    return Agent(
        name="travel_agent",
        instructions=story.SYSTEM,
        model=api(story.REASONING_GPT if reasons else story.GPT, AsyncOpenAI(max_retries=0)),
        model_settings=ModelSettings(**story.limits(reasons), include_usage=True),
        tools=[function_tool(tool) for tool in story.TOOLS.values()] if tools else [],
    )


def plain(api: Any) -> None:
    Runner.run_sync(assistant(api), story.QUESTION)


def streamed(api: Any) -> None:
    async def run() -> None:
        async for _ in Runner.run_streamed(assistant(api), story.QUESTION).stream_events():
            pass

    asyncio.run(run())


def retry(api: Any) -> None:
    twice(lambda: plain(api))


def cached_reasoning(api: Any) -> None:
    for question in (story.QUESTION, story.FOLLOW_UP):
        Runner.run_sync(assistant(api, reasons=True), question)


def image(api: Any) -> None:
    Runner.run_sync(assistant(api), [{"role": "user", "content": IMAGE}])


def agent(api: Any) -> None:
    Runner.run_sync(assistant(api, tools=True), story.TOOL_QUESTION)


export_with_otlp()
# Being the only processor also stops the SDK's own upload of traces to OpenAI.
OpenAIAgentsInstrumentor().instrument(exclusive_processor=True)

scenarios = suite("responses", [plain, streamed, retry, cached_reasoning, image, agent], OpenAIResponsesModel)
scenarios |= suite("openai", [streamed, cached_reasoning, agent], OpenAIChatCompletionsModel)
play(scenarios, identify=lambda: using_attributes(session_id=story.SESSION_ID, user_id=story.USER_ID))
