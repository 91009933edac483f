"""Traces every stage of an LLM request, as a thin layer on OpenTelemetry."""

from ._assemble import Chunk, Prompt, Template, assemble
from ._client import ApiError, Client
from ._context import headers, trace_id
from ._inference import Inference, inference
from ._messages import prompt_hash
from ._observe import observe, span
from ._outbox import Stats
from ._scores import feedback, score
from ._setup import flush, init, shutdown, stats
from ._stages import Judgement, Request, Retrieval, Validation, audit, judge, request, rerank, retrieve, route, validate
from ._step import Step

__all__ = [
    "ApiError",
    "Chunk",
    "Client",
    "Inference",
    "Judgement",
    "Prompt",
    "Request",
    "Retrieval",
    "Stats",
    "Step",
    "Template",
    "Validation",
    "assemble",
    "audit",
    "feedback",
    "flush",
    "headers",
    "inference",
    "init",
    "judge",
    "observe",
    "prompt_hash",
    "request",
    "rerank",
    "retrieve",
    "route",
    "score",
    "shutdown",
    "span",
    "stats",
    "trace_id",
    "validate",
]
