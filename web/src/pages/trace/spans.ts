import type { Schemas } from "@/api/client";
import type { Doubts } from "@/lib/doubts";

type Span = Schemas["SpanView"];

/** A call with a prompt. An outline has no messages, but keeps their hash. */
export const isChatCall = (span: Span) => span.kind === "llm" && (span.input.length > 0 || span.prompt_hash != null);

/** The chat calls that have a prompt, without those that a judge made. */
export function applicationCalls(spans: Span[]): Span[] {
  const judging = new Set<string>();
  const calls = [];
  for (const span of spans) {
    if (span.kind === "evaluator" || judging.has(span.parent_span_id ?? "")) judging.add(span.span_id);
    else if (isChatCall(span)) calls.push(span);
  }
  return calls;
}

/** The last call that was answered, since its prompt holds the whole conversation; else the first span with text. */
export function openingSpan({ spans, outline }: Schemas["TraceView"]): Span | undefined {
  const calls = applicationCalls(spans);
  return (
    calls.findLast((span) => (outline ? !span.error : span.output.length > 0)) ??
    calls.at(-1) ??
    spans.find((span) => span.input.length + span.output.length > 0) ??
    spans[0]
  );
}

export const doubtsOf = (span: Span): Doubts => ({
  estimated_calls: Number(span.estimated),
  incomplete_calls: Number(span.incomplete),
  upper_bound_calls: Number(span.upper_bound),
});
