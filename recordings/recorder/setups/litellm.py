# /// script
# dependencies = [
#   "litellm==1.114.2",
#   "openai==3.76.1",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""LiteLLM's `otel` callback."""

import os
import time
from typing import Any

import litellm
from scenarios import story
from scenarios.harness import MOCK_URL, bare, export_with_otlp, play, suite, twice
from scenarios.openai_chat import IMAGE, TOOLS, WITH_USAGE, tool_turns
from scenarios.story import Json

IDENTITY = {"user": story.USER_ID, "litellm_session_id": story.SESSION_ID}
GPT: Json = {"model": story.GPT}
CLAUDE: Json = {"model": f"anthropic/{story.CLAUDE}", "api_base": MOCK_URL}


def ask(route: Json, content: str | list[Any], *later: Json, **options: Any) -> Any:
    messages = [{"role": "system", "content": story.SYSTEM}, {"role": "user", "content": content}, *later]
    return litellm.completion(messages=messages, max_retries=0, **IDENTITY | story.limits() | route | options)


def plain(route: Json) -> None:
    ask(route, story.QUESTION)


def streamed(route: Json) -> None:
    list(ask(route, story.QUESTION, **WITH_USAGE))


def streamed_without_usage(route: Json) -> None:
    list(ask(route, story.QUESTION, stream=True))


def tools(route: Json) -> None:
    message = ask(route, story.TOOL_QUESTION, tools=TOOLS).choices[0].message
    ask(route, story.TOOL_QUESTION, *tool_turns(message), tools=TOOLS)


def retry(route: Json) -> None:
    twice(lambda: plain(route))


def cached_reasoning(route: Json) -> None:
    thinking = {"model": story.REASONING_GPT} if route is GPT else {"thinking": story.THINKING}
    for question in (story.QUESTION, story.FOLLOW_UP):
        ask(route, question, **story.limits(reasons=True) | thinking)


def image(route: Json) -> None:
    ask(route, IMAGE)


def embeddings(_route: Json) -> None:
    litellm.embedding(model=story.EMBEDDER, input=[story.QUESTION, story.FOLLOW_UP], **IDENTITY)


def unknown_model(route: Json) -> None:
    ask(route, story.QUESTION, model="openai/travel-tuned-1")


COMMON = [streamed, tools, cached_reasoning]
OPENAI = suite("openai", [plain, *COMMON, streamed_without_usage, retry, image, embeddings, unknown_model], GPT)
ANTHROPIC = suite("anthropic", COMMON, CLAUDE)
# LiteLLM makes its spans on another thread, after the call has returned.
SETTLE_SECONDS = 1


def on_parent() -> None:
    cached_reasoning(GPT)
    time.sleep(SETTLE_SECONDS)


export_with_otlp()
litellm.callbacks = ["otel"]

# By default each call is written onto the application's span, over the call before, if that span is still open.
play({"openai-cached-reasoning-on-parent": on_parent} | bare(OPENAI, "openai-plain"), settle_seconds=SETTLE_SECONDS)
os.environ["USE_OTEL_LITELLM_REQUEST_SPAN"] = "true"
play(OPENAI | ANTHROPIC, settle_seconds=SETTLE_SECONDS)
