"""Traces every stage of an LLM request, as a thin layer on OpenTelemetry."""

from ._assemble import Chunk, Prompt, Template, assemble
from ._client import Client
from ._context import headers, trace_id
from ._datasets import Dataset, Item, add_items, dataset
from ._errors import ApiError
from ._experiments import compare, experiment, experiment_async, resume, resume_async
from ._inference import Inference, inference
from ._messages import prompt_hash
from ._observe import observe, span
from ._outbox import Stats
from ._prompts import prompt, prompt_async
from ._rows import Bill, Rows
from ._scores import feedback, score
from ._setup import flush, init, shutdown, stats
from ._stages import Judgement, Request, Retrieval, Validation, audit, judge, request, rerank, retrieve, route, validate
from ._step import Step
from ._version import PromptVersion

__all__ = [
    "ApiError",
    "Bill",
    "Chunk",
    "Client",
    "Dataset",
    "Inference",
    "Item",
    "Judgement",
    "Prompt",
    "PromptVersion",
    "Request",
    "Retrieval",
    "Rows",
    "Stats",
    "Step",
    "Template",
    "Validation",
    "add_items",
    "assemble",
    "audit",
    "compare",
    "dataset",
    "experiment",
    "experiment_async",
    "feedback",
    "flush",
    "headers",
    "inference",
    "init",
    "judge",
    "observe",
    "prompt",
    "prompt_async",
    "prompt_hash",
    "request",
    "rerank",
    "resume",
    "resume_async",
    "retrieve",
    "route",
    "score",
    "shutdown",
    "span",
    "stats",
    "trace_id",
    "validate",
]
