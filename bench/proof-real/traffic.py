"""Runs the application on every question, and keeps its OTLP, so that the model answers each only once."""

import hashlib
import sys
from pathlib import Path

import guide
from app import App
from config import Config
from openai import OpenAI
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter


def record(folder: Path, url: str, version: str, config: Config) -> Path:
    """The file of one version's traces. A trace's session is `VERSION/NUMBER`, with the number of its question."""
    documents, questions = guide.generate()
    key = hashlib.sha256(repr((config, documents, questions)).encode()).hexdigest()[:8]
    file = folder / f"{version}-{key}.pb"
    if file.exists():
        return file

    print(f"Running {version} on {len(questions)} questions", file=sys.stderr)
    exporter = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource({"service.name": "island-guide", "service.version": version}))
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    instrumentor = OpenAIInstrumentor()  # type: ignore[no-untyped-call]  # Its base class has no annotations.
    instrumentor.instrument(tracer_provider=provider)
    try:
        with OpenAI(base_url=url, api_key="none") as client:
            app = App(config, documents, client, provider.get_tracer("island-guide"))
            for number, question in enumerate(questions):
                app.ask(question, session=f"{version}/{number}")
    finally:
        instrumentor.uninstrument()
    folder.mkdir(parents=True, exist_ok=True)
    file.write_bytes(encode_spans(exporter.get_finished_spans()).SerializeToString())
    return file
