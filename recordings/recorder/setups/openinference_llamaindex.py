# /// script
# dependencies = [
#   "openinference-instrumentation-llama-index==4.6.1",
#   "llama-index-core==0.14.26",
#   "llama-index-llms-openai==0.9.1",
#   "llama-index-embeddings-openai==0.8.0",
#   "openai==3.76.1",
#   "opentelemetry-instrumentation==0.67b1",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""OpenInference on LlamaIndex."""

import asyncio
from typing import Any

from llama_index.core import VectorStoreIndex
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage, ImageBlock, TextBlock
from llama_index.core.schema import TextNode
from llama_index.embeddings.openai import OpenAIEmbedding
from llama_index.llms.openai import OpenAI
from openinference.instrumentation import using_attributes
from openinference.instrumentation.llama_index import LlamaIndexInstrumentor
from scenarios import story
from scenarios.harness import Script, export_with_otlp, play, suite, twice

WITH_USAGE = {"stream_options": {"include_usage": True}}


def model(**options: Any) -> Any:
    settings = {"model": story.GPT, "temperature": story.TEMPERATURE, "max_tokens": story.MAX_TOKENS}
    return OpenAI(max_retries=0, **settings | options)


def conversation(question: str, *blocks: Any) -> list[Any]:
    return [ChatMessage(story.SYSTEM, role="system"), ChatMessage(blocks=[TextBlock(text=question), *blocks])]


def plain() -> None:
    model().chat(conversation(story.QUESTION))


def streamed() -> None:
    list(model(additional_kwargs=WITH_USAGE).stream_chat(conversation(story.QUESTION)))


def streamed_without_usage() -> None:
    list(model().stream_chat(conversation(story.QUESTION)))


def retry() -> None:
    twice(plain)


def cached_reasoning() -> None:
    for question in (story.QUESTION, story.FOLLOW_UP):
        model(model=story.REASONING_GPT, **story.limits(reasons=True)).chat(conversation(question))


def image() -> None:
    model().chat(conversation(story.IMAGE_QUESTION, ImageBlock(url=story.PNG_URL)))


def retrieval() -> list[str]:
    nodes = [TextNode(id_=name, text=text) for name, text in story.DOCUMENTS.items()]
    index = VectorStoreIndex(nodes, embed_model=OpenAIEmbedding(model=story.EMBEDDER))
    answer = index.as_query_engine(llm=model(), similarity_top_k=2).query(story.SEARCH)
    return [node.text for node in answer.source_nodes]


def agent() -> None:
    async def run() -> None:
        assistant = FunctionAgent(
            llm=model(), tools=list(story.TOOLS.values()), system_prompt=story.SYSTEM, streaming=False
        )
        await assistant.run(story.TOOL_QUESTION)

    asyncio.run(run())


export_with_otlp()
LlamaIndexInstrumentor().instrument()

scripts: list[Script] = [plain, streamed, streamed_without_usage, retry, cached_reasoning, image, retrieval, agent]
play(suite("openai", scripts), identify=lambda: using_attributes(session_id=story.SESSION_ID, user_id=story.USER_ID))
