# /// script
# dependencies = [
#   "pydantic-ai-slim[openai,anthropic]==2.82.0",
#   "openai==3.76.1",
#   "anthropic==2.25.0",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""Pydantic AI's built-in instrumentation."""

import base64
from typing import Any

from anthropic import AsyncAnthropic
from openai import AsyncOpenAI
from pydantic_ai import Agent, BinaryContent, Embedder
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
from scenarios import story
from scenarios.harness import export_with_otlp, play, suite, twice

IDENTITY = {"conversation_id": story.SESSION_ID, "metadata": {"user_id": story.USER_ID}}


def assistant(api: str, *, reasons: bool = False, **options: Any) -> Any:
    settings = story.limits(reasons)
    if api == "anthropic":
        model = AnthropicModel(story.CLAUDE, provider=AnthropicProvider(anthropic_client=AsyncAnthropic(max_retries=0)))
        settings |= {"anthropic_thinking": story.THINKING} if reasons else {}
    else:
        kind = OpenAIChatModel if api == "openai" else OpenAIResponsesModel
        provider = OpenAIProvider(openai_client=AsyncOpenAI(max_retries=0))
        model = kind(story.REASONING_GPT if reasons else story.GPT, provider=provider)
    return Agent(model, name="travel_agent", instructions=story.SYSTEM, model_settings=settings, **options)


def plain(api: str) -> None:
    assistant(api).run_sync(story.QUESTION, **IDENTITY)


def streamed(api: str) -> None:
    async def drain(_context: Any, events: Any) -> None:
        async for _ in events:
            pass

    assistant(api).run_sync(story.QUESTION, event_stream_handler=drain, **IDENTITY)


def streamed_without_usage(api: str) -> None:
    streamed(api)


def retry(api: str) -> None:
    twice(lambda: plain(api))


def cached_reasoning(api: str) -> None:
    for question in (story.QUESTION, story.FOLLOW_UP):
        assistant(api, reasons=True).run_sync(question, **IDENTITY)


def image(api: str) -> None:
    picture = BinaryContent(base64.b64decode(story.PNG), media_type="image/png")
    assistant(api).run_sync([story.IMAGE_QUESTION, picture], **IDENTITY)


def embeddings(api: str) -> None:
    Embedder(f"{api}:{story.EMBEDDER}", instrument=True).embed_documents_sync([story.QUESTION, story.FOLLOW_UP])


def agent(api: str) -> None:
    assistant(api, tools=list(story.TOOLS.values())).run_sync(story.TOOL_QUESTION, **IDENTITY)


export_with_otlp()
Agent.instrument_all()

common = [plain, streamed, cached_reasoning, agent]
scenarios = suite("openai", [*common, retry, streamed_without_usage, image, embeddings], "openai")
play(scenarios | suite("responses", [cached_reasoning], "responses") | suite("anthropic", common, "anthropic"))
