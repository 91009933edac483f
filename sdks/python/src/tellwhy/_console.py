"""Prints each trace as a tree on standard error, for debugging with no server."""

import json
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from opentelemetry.sdk.trace import ReadableSpan

from ._export import PrivateSpan
from ._faults import quietly
from ._privacy import Privacy

_MAX_SPANS = 10_000
_SHOWN = {
    "gen_ai.request.model": "model",
    "llm.model_name": "model",
    "model_id": "model",
    "retry_count": "retry",
    "gen_ai.usage.input_tokens": "tokens_in",
    "llm.token_count.prompt": "tokens_in",
    "gen_ai.usage.output_tokens": "tokens_out",
    "llm.token_count.completion": "tokens_out",
    "retriever_version_id": "retriever",
    "prompt_template_id": "template",
    "gen_ai.evaluation.name": "score",
    "gen_ai.evaluation.score.value": "value",
    "gen_ai.retrieval.query.text": "query",
    "input.value": "input",
    "output.value": "output",
}


@dataclass
class _Trace:
    open: int = 0
    ended: list[ReadableSpan] = field(default_factory=list)


class Console:
    def __init__(self, privacy: Privacy) -> None:
        self._privacy = privacy
        self.reset()

    def reset(self) -> None:
        self._lock = threading.RLock()
        self._traces: defaultdict[int, _Trace] = defaultdict(_Trace)

    def started(self, span: ReadableSpan) -> None:
        with self._lock:
            self._traces[span.context.trace_id].open += 1

    def ended(self, span: ReadableSpan) -> None:
        with self._lock:
            trace = self._traces[span.context.trace_id]
            trace.open -= 1
            trace.ended.append(span)
            if trace.open <= 0:
                del self._traces[span.context.trace_id]
            if trace.open <= 0 or len(trace.ended) >= _MAX_SPANS:
                self._print(trace)

    def flush(self) -> None:
        with self._lock:
            for trace in list(self._traces.values()):
                self._print(trace)

    @quietly
    def _print(self, trace: _Trace) -> None:
        spans, trace.ended = sorted(trace.ended, key=lambda span: span.start_time or 0), []
        ids = {span.context.span_id for span in spans}
        children: defaultdict[int | None, list[ReadableSpan]] = defaultdict(list)
        for span in spans:
            children[span.parent.span_id if span.parent and span.parent.span_id in ids else None].append(span)

        def lines(parent: int | None, indent: str) -> Iterator[str]:
            for span in children[parent]:
                is_last = span is children[parent][-1]
                yield indent + ("└─ " if is_last else "├─ ") + _line(PrivateSpan(span, self._privacy, span.resource))
                yield from lines(span.context.span_id, indent + ("   " if is_last else "│  "))

        if spans:
            sys.stderr.write("\n".join([f"trace {spans[0].context.trace_id:032x}", *lines(None, ""), ""]))


def _line(span: ReadableSpan) -> str:
    attributes = span.attributes or {}
    facts = {label: attributes[key] for key, label in _SHOWN.items() if key in attributes}
    if not span.status.is_ok:
        facts["error"] = span.status.description or True
    milliseconds = ((span.end_time or 0) - (span.start_time or 0)) / 1e6
    words = [_short(span.name), f"{milliseconds:.1f} ms", *(f"{label}={_short(fact)}" for label, fact in facts.items())]
    return "  ".join(words)


def _short(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    # A prompt must not be able to drive the terminal.
    return "".join(char if char.isprintable() else " " for char in text[:60]) + "…" * (len(text) > 60)
