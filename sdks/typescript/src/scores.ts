// Scores and feedback, as OpenTelemetry's evaluation events.

import { isValidSpanId, isValidTraceId, trace, TraceFlags } from "@opentelemetry/api";
import { now } from "./clock.js";
import { quietly, warnOnce } from "./faults.js";
import { sendEvent } from "./setup.js";
import { asAttributes } from "./step.js";
import type { Json } from "./values.js";

const EVENT = "gen_ai.evaluation.result";
// A session's score belongs to no trace, so its trace id is the invalid one.
const SESSION_CONTEXT = { traceId: "0".repeat(32), spanId: "", traceFlags: TraceFlags.SAMPLED };

export type ScoreValue = number | boolean | string;

export interface ScoreOptions {
  traceId?: string;
  spanId?: string;
  /** In place of `traceId`, for a score of a whole session. */
  sessionId?: string;
  reason?: string;
  source?: "user" | "human" | "evaluator";
  model?: string;
  rubric?: string;
  rubricTime?: string;
  threshold?: number;
}

export function evaluation(name: string, value: ScoreValue, reason?: string): Json {
  const isLabel = typeof value === "string";
  if (!isLabel && typeof value !== "boolean" && !Number.isFinite(value)) throw new TypeError("not a score");
  return {
    "gen_ai.evaluation.name": name,
    "gen_ai.evaluation.explanation": reason,
    [`gen_ai.evaluation.score.${isLabel ? "label" : "value"}`]: isLabel ? value : Number(value),
  };
}

/** Scores the current span, or the trace or session with that id, which may be long over. A string is a label. */
export function score(name: string, value: ScoreValue, options: ScoreOptions = {}): void {
  quietly("a score", () => {
    const { traceId, sessionId, spanId = "" } = options;
    const attributes = asAttributes({
      ...evaluation(name, value, options.reason),
      score_source: options.source ?? "evaluator",
      judge_model_id: options.model,
      rubric_id: options.rubric,
      rubric_time: options.rubricTime,
      threshold: options.threshold,
    });
    const current = trace.getActiveSpan();
    if (traceId !== undefined && isValidTraceId(traceId) && (!spanId || isValidSpanId(spanId))) {
      sendEvent(EVENT, { traceId, spanId, traceFlags: TraceFlags.SAMPLED }, attributes);
    } else if (traceId !== undefined) {
      warnOnce("a score was left out: a trace id has 32 hex digits, and a span id 16");
    } else if (sessionId?.trim() && !spanId) {
      sendEvent(EVENT, SESSION_CONTEXT, { ...attributes, score_session_id: sessionId });
    } else if (sessionId !== undefined) {
      warnOnce("a score was left out: a session's score needs an id that is not empty, and takes no span id");
    } else if (current?.isRecording()) {
      current.addEvent(EVENT, attributes, now());
    } else if (current && current.spanContext().traceFlags & TraceFlags.SAMPLED) {
      sendEvent(EVENT, current.spanContext(), attributes); // a task that outlived its span
    }
  });
}

/** What the user thought of an answer. */
export function feedback(
  traceId: string | undefined,
  value: ScoreValue,
  details: { name?: string; reason?: string } = {},
): void {
  score(details.name ?? "feedback", value, { traceId: traceId ?? "", reason: details.reason, source: "user" });
}
