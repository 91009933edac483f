import type { Schemas } from "@/api/client";
import type { Doubts } from "@/lib/doubts";

type Span = Schemas["SpanView"];

/** A call with a prompt. An outline has no messages, but keeps their hash. */
export const isChatCall = (span: Span) => span.kind === "llm" && (span.input.length > 0 || span.prompt_hash != null);

/** Leaves out each evaluator's span, and all that is under it. */
export function withoutJudges(spans: Span[]): Span[] {
  const judging = new Set<string>();
  const others = [];
  for (const span of spans) {
    if (span.kind === "evaluator" || judging.has(span.parent_span_id ?? "")) judging.add(span.span_id);
    else others.push(span);
  }
  return others;
}

/** The chat calls that have a prompt, without those that a judge made. */
export const applicationCalls = (spans: Span[]) => withoutJudges(spans).filter(isChatCall);

/** The last call that was answered, since its prompt holds the whole conversation; else the first span with text. */
export function openingSpan({ spans: all, outline, opens_on_steps }: Schemas["TraceView"]): Span | undefined {
  const isShown = (span: Span) => span.is_step || !opens_on_steps;
  const spans = all.filter(isShown);
  const calls = applicationCalls(all).filter(isShown);
  return (
    calls.findLast((span) => (outline ? !span.error : span.output.length > 0)) ??
    calls.at(-1) ??
    spans.find((span) => span.input.length + span.output.length > 0) ??
    spans[0]
  );
}

/** Just the steps, each under the nearest step above it. The span `keptId` stays too, since a link may lead to any. */
export function stepsOf(spans: Span[], keptId: string | undefined): Span[] {
  // Each span comes before its children, so its parent is known by then.
  const nearestStep = new Map<string, Span | undefined>();
  const steps = [];
  for (const span of spans) {
    const parent = span.depth > 0 ? nearestStep.get(span.parent_span_id ?? "") : undefined;
    const row = { ...span, parent_span_id: parent?.span_id, depth: parent ? parent.depth + 1 : 0 };
    if (span.is_step || span.span_id === keptId) steps.push(row);
    nearestStep.set(span.span_id, span.is_step ? row : parent);
  }
  return steps;
}

/** Stands in an address for the id of the span where the error began, which a list of traces does not know. */
export const ERROR_SPAN = "error";

/** Follows the outermost error down through the spans that passed it on. */
export function errorOrigin(spans: Span[]): Span | undefined {
  const parents = new Map(spans.map((span) => [span.span_id, span.parent_span_id ?? ""]));
  const failed = new Map(spans.filter((span) => span.error).map((span) => [span.span_id, span]));
  const byFailedAncestor = Map.groupBy(failed.values(), (span) => {
    let id = span.parent_span_id ?? "";
    // The depth bounds the walk, since a sender's parents may form a loop.
    for (let depth = span.depth; depth > 0; depth--) {
      if (failed.has(id)) return failed.get(id);
      id = parents.get(id) ?? "";
    }
    return undefined;
  });

  let origin = byFailedAncestor.get(undefined)?.[0];
  for (let below; origin && (below = byFailedAncestor.get(origin));) {
    const message = origin.error_message ?? "";
    // Of several failures, the earlier ones were survived, unless the message shows that one of them was passed on.
    origin = below.find((span) => span.error_message && message.includes(span.error_message)) ?? below.at(-1);
  }
  return origin;
}

export const doubtsOf = (span: Span): Doubts => ({
  estimated_calls: Number(span.estimated),
  incomplete_calls: Number(span.incomplete),
  upper_bound_calls: Number(span.upper_bound),
});
