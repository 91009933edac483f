"""The work of a request, which is the same however it is traced."""

import random
from collections.abc import AsyncIterable
from typing import Any

import numpy
from openai import AsyncOpenAI
from openai.types import CreateEmbeddingResponse
from openai.types.chat import ChatCompletionChunk
from provider import DIMENSIONS

MODEL, EMBEDDING_MODEL = "gpt-4o-mini", "text-embedding-3-small"
INSTRUCTIONS = "Answer from the passages alone, and cite each one that you use.\n\n{context}"
PASSAGES, HITS, KEPT = 20_000, 10, 6

Hit = tuple[str, str, float]  # id, text, score

_words = random.Random(1)
VOCABULARY = ["".join(_words.choices("etaoinshrdlu", k=_words.randint(2, 9))) for _ in range(5000)]
_texts = [" ".join(_words.choices(VOCABULARY, k=150)) for _ in range(PASSAGES)]
_index = numpy.random.default_rng(1).standard_normal((PASSAGES, DIMENSIONS), numpy.float32)
_client = AsyncOpenAI(max_retries=0)


async def embed(question: str) -> CreateEmbeddingResponse:
    return await _client.embeddings.create(model=EMBEDDING_MODEL, input=question)


def search(embedded: CreateEmbeddingResponse) -> list[Hit]:
    scores = _index @ numpy.array(embedded.data[0].embedding, numpy.float32)
    return [(f"doc-{at}", _texts[at], float(scores[at])) for at in numpy.argpartition(-scores, HITS)[:HITS]]


def rerank(question: str, hits: list[Hit]) -> list[Hit]:
    asked = set(question.split())
    return sorted(hits, key=lambda hit: (len(asked.intersection(hit[1].split())), hit[2]), reverse=True)[:KEPT]


def prompt(question: str, hits: list[Hit]) -> list[Any]:
    context = "\n\n".join(f"[{name}] {text}" for name, text, _ in hits)
    return [{"role": "system", "content": INSTRUCTIONS.format(context=context)}, {"role": "user", "content": question}]


async def generate(messages: list[Any]) -> AsyncIterable[ChatCompletionChunk]:
    return await _client.chat.completions.create(
        model=MODEL, messages=messages, stream=True, stream_options={"include_usage": True}
    )


async def read(chunks: AsyncIterable[ChatCompletionChunk]) -> str:
    return "".join([choice.delta.content or "" async for chunk in chunks for choice in chunk.choices])
