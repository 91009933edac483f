"""Answers three questions from a staff handbook and traces each answer with OpenTelemetry."""

import argparse
import json
import os
import re
from dataclasses import asdict, dataclass

from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

CHAT_MODEL = "gpt-4o-mini"
EMBEDDING_MODEL = "text-embedding-3-small"
TOP_K = 3
SYSTEM_PROMPT = "You answer staff questions from the handbook. Be {style} and cite each passage by its id in brackets."

HANDBOOK = {
    "leave-allowance": "Employees get 25 days of paid leave each year, on top of the public holidays.",
    "leave-carryover": "Up to five unused days of paid leave carry over and expire in late March.",
    "leave-booking": "Book leave in the staff calendar and tell your manager at least two weeks ahead.",
    "travel-meals": "The daily limit for meals during business travel is 60 euros, including tips and drinks.",
    "travel-hotels": "The nightly limit for hotels during business travel is 180 euros, with breakfast included.",
    "travel-receipts": "Upload receipts for meals and travel within one month, or finance cannot pay you back.",
    "laptop-lost": "Report a lost or stolen laptop to security at once, so they can lock it.",
    "laptop-repair": "Bring a broken laptop to the help desk, which lends you a spare one meanwhile.",
}


@dataclass(frozen=True)
class Release:
    style: str
    template_version: str
    temperature: float
    retriever_version: str
    budget_tokens: int


@dataclass(frozen=True)
class Question:
    text: str
    tenant: str
    user: str
    feature: str
    stream: bool = False


@dataclass(frozen=True)
class Passage:
    id: str
    score: int
    content: str


RELEASES = {
    "v1": Release("precise", template_version="1", temperature=0.2, retriever_version="overlap-1", budget_tokens=50),
    "v2": Release("friendly", template_version="2", temperature=0.7, retriever_version="overlap-2", budget_tokens=35),
}

QUESTIONS = [
    Question("How many days of paid leave do employees get?", "acme", "ada", "search"),
    Question("What is the daily limit for meals during business travel?", "acme", "ben", "search"),
    Question("How do I report a lost laptop?", "globex", "cleo", "chat", stream=True),
]

tracer = trace.get_tracer("handbook")


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def retrieve(client: OpenAI, release: Release, query: str) -> list[Passage]:
    with tracer.start_as_current_span("retrieval.query") as span:
        client.embeddings.create(model=EMBEDDING_MODEL, input=query)
        # Shared words stand in for a vector store, so the ranking is the same with any provider.
        scored = [Passage(doc_id, len(words(query) & words(text)), text) for doc_id, text in HANDBOOK.items()]
        passages = sorted(scored, key=lambda passage: -passage.score)[:TOP_K]
        span.set_attributes(
            {
                "embedding_model": EMBEDDING_MODEL,
                "retriever_version_id": release.retriever_version,
                "top_k": TOP_K,
                "gen_ai.retrieval.query.text": query,
                "gen_ai.retrieval.documents": json.dumps([asdict(passage) for passage in passages]),
            }
        )
        return passages


def assemble(release: Release, passages: list[Passage]) -> list[Passage]:
    with tracer.start_as_current_span("context.assemble") as span:
        tokens = [len(passage.content.split()) for passage in passages]
        kept = len(passages)
        while sum(tokens[:kept]) > release.budget_tokens:
            kept -= 1
        blocks = [
            {"doc_id": passages[i].id, "chunk_index": 0, "order": i, "token_count": tokens[i]} for i in range(kept)
        ]
        plan = {
            "budget_tokens": release.budget_tokens,
            "dropped_blocks": len(passages) - kept,
            "dropped_tokens": sum(tokens[kept:]),
        }
        span.set_attributes(
            {
                "prompt_template_id": "handbook-answer",
                "prompt_template_version": release.template_version,
                "context_blocks": json.dumps(blocks),
                "truncation_plan": json.dumps(plan),
            }
        )
        return passages[:kept]


def generate(client: OpenAI, release: Release, question: Question, context: list[Passage]) -> str:
    # No span here: the instrumentor records the call, with its messages and usage.
    sources = "\n".join(f"[{passage.id}] {passage.content}" for passage in context)
    messages: list[ChatCompletionMessageParam] = [
        {"role": "system", "content": SYSTEM_PROMPT.format(style=release.style)},
        {"role": "user", "content": f"{sources}\n\nQuestion: {question.text}"},
    ]
    if question.stream:
        chunks = client.chat.completions.create(
            model=CHAT_MODEL,
            messages=messages,
            temperature=release.temperature,
            stream=True,
            stream_options={"include_usage": True},  # A stream has no token counts without this.
        )
        return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    reply = client.chat.completions.create(model=CHAT_MODEL, messages=messages, temperature=release.temperature)
    return reply.choices[0].message.content or ""


def validate(answer: str, context: list[Passage]) -> bool:
    with tracer.start_as_current_span("postprocess.validate") as span:
        valid = any(f"[{passage.id}]" in answer for passage in context)
        span.set_attributes({"schema_id": "cited-answer", "valid": valid})
        return valid


def ask(client: OpenAI, release: Release, question: Question) -> dict[str, str]:
    attributes = {
        "tenant_id": question.tenant,
        "user.id": question.user,
        "session.id": f"{question.tenant}-{question.user}",
        "feature": question.feature,
        "feature_flags": json.dumps({"streaming": question.stream}),
        "input.value": question.text,
    }
    with tracer.start_as_current_span("request.lifecycle", attributes=attributes) as span:
        context = assemble(release, retrieve(client, release, question.text))
        answer = generate(client, release, question, context)
        span.set_attributes({"output.value": answer, "outcome": validate(answer, context)})
        trace_id = trace.format_trace_id(span.get_span_context().trace_id)
        return {"trace_id": trace_id, "question": question.text, "answer": answer}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", choices=RELEASES, required=True)
    version = parser.parse_args().release

    # A long chat needs more than OpenTelemetry's 128 attributes a span.
    for limit in ("ATTRIBUTE", "SPAN_EVENT", "SPAN_LINK"):
        os.environ.setdefault(f"OTEL_{limit}_COUNT_LIMIT", "1000000")

    # The provider flushes its spans when the process exits.
    provider = TracerProvider(resource=Resource.create({"service.name": "handbook", "service.version": version}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    OpenAIInstrumentor().instrument()  # type: ignore[no-untyped-call]  # Its base class has no annotations.

    with OpenAI() as client:
        for question in QUESTIONS:
            print(json.dumps(ask(client, RELEASES[version], question)))


if __name__ == "__main__":
    main()
