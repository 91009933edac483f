"""The application: it finds passages, fits them to a budget, and asks the model."""

import json
from dataclasses import asdict, dataclass

from config import Config
from guide import Document
from openai import OpenAI
from opentelemetry.trace import Tracer
from search import Hit, search

MODEL = "smollm2-135m-instruct"


@dataclass(frozen=True)
class App:
    config: Config
    documents: list[Document]
    client: OpenAI
    tracer: Tracer

    def ask(self, question: str, session: str) -> None:
        attributes = {"session.id": session, "input.value": question}
        with self.tracer.start_as_current_span("request.lifecycle", attributes=attributes) as span:
            span.set_attribute("output.value", self.generate(question, self.assemble(self.retrieve(question))))

    def retrieve(self, question: str) -> list[Hit]:
        with self.tracer.start_as_current_span("retrieval.query") as span:
            hits = [Hit("notice", 100, self.config.notice)]
            hits += search(self.documents, self.config.index, question, self.config.top_k)
            span.set_attributes(
                {
                    "retriever_version_id": self.config.index,
                    "top_k": self.config.top_k,
                    "gen_ai.retrieval.query.text": question,
                    "gen_ai.retrieval.documents": json.dumps([asdict(hit) for hit in hits]),
                }
            )
            return hits

    def assemble(self, hits: list[Hit]) -> list[Hit]:
        with self.tracer.start_as_current_span("context.assemble") as span:
            kept = list(hits)
            while length(kept) > self.config.budget_words:
                kept.pop()
            if self.config.best_last:
                kept.reverse()
            blocks = [
                {"doc_id": hit.id, "chunk_index": 0, "order": order, "token_count": length([hit])}
                for order, hit in enumerate(kept)
            ]
            plan = {
                "budget_tokens": self.config.budget_words,
                "dropped_blocks": len(hits) - len(kept),
                "dropped_tokens": length(hits) - length(kept),
            }
            span.set_attributes({"context_blocks": json.dumps(blocks), "truncation_plan": json.dumps(plan)})
            return kept

    def generate(self, question: str, passages: list[Hit]) -> str:
        # No span here: the instrumentation library records the call.
        config = self.config
        context = "\n".join(passage.content for passage in passages)
        reply = self.client.chat.completions.create(
            model=MODEL,
            messages=[
                {"role": "system", "content": f"{config.role} {config.rule} {config.style}"},
                {"role": "user", "content": f"Passages:\n{context}\n\nQuestion: {question}\n{config.closing}".strip()},
            ],
            temperature=config.temperature,
            top_p=config.top_p,
            max_tokens=config.max_tokens,
            presence_penalty=config.presence_penalty,
        )
        return reply.choices[0].message.content or ""


def length(hits: list[Hit]) -> int:
    return sum(len(hit.content.split()) for hit in hits)
