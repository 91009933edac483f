"""Scores and feedback, as OpenTelemetry's evaluation events."""

import re
from typing import Any, Literal

from opentelemetry import trace

from . import _setup
from ._faults import quietly, warn_once
from ._step import as_attributes

_EVENT = "gen_ai.evaluation.result"
_IDS = re.compile("[0-9a-f]{32}/([0-9a-f]{16})?", re.IGNORECASE)
# A session's score belongs to no trace, so its trace id is the invalid one.
_SESSION_TRACE_ID = 0


def evaluation(name: str, value: float | bool | str, reason: str | None) -> dict[str, Any]:
    scored = {"label": value} if isinstance(value, str) else {"value": float(value)}
    return {
        "gen_ai.evaluation.name": name,
        "gen_ai.evaluation.explanation": reason,
        **{f"gen_ai.evaluation.score.{key}": each for key, each in scored.items()},
    }


@quietly
def score(
    name: str,
    value: float | bool | str,
    *,
    trace_id: str | None = None,
    span_id: str | None = None,
    session_id: str | None = None,
    reason: str | None = None,
    source: Literal["user", "human", "evaluator"] = "evaluator",
    model: str | None = None,
    rubric: str | None = None,
    rubric_time: str | None = None,
    threshold: float | None = None,
) -> None:
    """Scores the current span, or the trace or session with that id, which may be long over. A string is a label."""
    judged_by = {"judge_model_id": model, "rubric_id": rubric, "rubric_time": rubric_time, "threshold": threshold}
    attributes = as_attributes({**evaluation(name, value, reason), "score_source": source, **judged_by})
    current = trace.get_current_span()
    ids = current.get_span_context()
    if trace_id is not None and _IDS.fullmatch(f"{trace_id}/{span_id or ''}"):
        _setup.send_event(_EVENT, int(trace_id, 16), int(span_id or "0", 16), attributes)
    elif trace_id is not None:
        warn_once("a score was left out: a trace id has 32 hex digits, and a span id 16")
    elif session_id is not None and str(session_id).strip() and not span_id:
        _setup.send_event(_EVENT, _SESSION_TRACE_ID, 0, {**attributes, "score_session_id": str(session_id)})
    elif session_id is not None:
        warn_once("a score was left out: a session's score needs an id that is not empty, and takes no span id")
    elif current.is_recording():
        current.add_event(_EVENT, attributes)
    elif ids.trace_flags.sampled:  # a task that outlived its span
        _setup.send_event(_EVENT, ids.trace_id, ids.span_id, attributes)


def feedback(trace_id: str, value: float | bool | str, *, name: str = "feedback", reason: str | None = None) -> None:
    """What the user thought of an answer."""
    score(name, value, trace_id=trace_id or "", reason=reason, source="user")
