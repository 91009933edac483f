// Prints each trace as a tree on standard error, for debugging with no server.

import { SpanStatusCode, type HrTime } from "@opentelemetry/api";
import { hrTimeToMilliseconds } from "@opentelemetry/core";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { quietly } from "./faults.js";
import type { Privacy } from "./privacy.js";
import { toText } from "./values.js";

const MAX_SPANS = 10_000;
const SHOWN = Object.entries({
  model: ["gen_ai.request.model", "llm.model_name", "model_id"],
  retry: ["retry_count"],
  tokens_in: ["gen_ai.usage.input_tokens", "llm.token_count.prompt"],
  tokens_out: ["gen_ai.usage.output_tokens", "llm.token_count.completion"],
  retriever: ["retriever_version_id"],
  template: ["prompt_template_id"],
  score: ["gen_ai.evaluation.name"],
  value: ["gen_ai.evaluation.score.value"],
  query: ["gen_ai.retrieval.query.text"],
  input: ["input.value"],
  output: ["output.value"],
});

export class Console {
  readonly #traces = new Map<string, { open: number; ended: ReadableSpan[] }>();

  constructor(private readonly privacy: Privacy) {}

  started(span: ReadableSpan): void {
    this.#traceOf(span).open++;
  }

  ended(span: ReadableSpan): void {
    const trace = this.#traceOf(span);
    trace.ended.push(span);
    if (--trace.open <= 0) this.#traces.delete(span.spanContext().traceId);
    if (trace.open <= 0 || trace.ended.length >= MAX_SPANS) this.#print(trace.ended.splice(0));
  }

  flush(): void {
    for (const trace of this.#traces.values()) this.#print(trace.ended.splice(0));
  }

  #traceOf(span: ReadableSpan) {
    const trace = this.#traces.get(span.spanContext().traceId) ?? { open: 0, ended: [] };
    this.#traces.set(span.spanContext().traceId, trace);
    return trace;
  }

  #print(spans: ReadableSpan[]): void {
    const children = new Map<string | undefined, ReadableSpan[]>(spans.map((span) => [span.spanContext().spanId, []]));
    const roots: ReadableSpan[] = [];
    for (const span of spans.sort((a, b) => earlier(a.startTime, b.startTime))) {
      (children.get(span.parentSpanContext?.spanId) ?? roots).push(span);
    }
    const lines = (siblings: ReadableSpan[], indent: string): string[] =>
      siblings.flatMap((span) => {
        const [branch, below] = span === siblings.at(-1) ? ["└─ ", "   "] : ["├─ ", "│  "];
        const own = indent + branch + line(this.privacy.span(span));
        return [own, ...lines(children.get(span.spanContext().spanId) ?? [], indent + below)];
      });
    quietly("a trace's tree", () => {
      if (roots[0]) console.error([`trace ${roots[0].spanContext().traceId}`, ...lines(roots, "")].join("\n"));
    });
  }
}

function earlier(a: HrTime, b: HrTime): number {
  return a[0] - b[0] || a[1] - b[1];
}

function line({ name, duration, attributes, status }: ReadableSpan): string {
  const words = [short(name), `${hrTimeToMilliseconds(duration).toFixed(1)} ms`];
  for (const [label, keys] of SHOWN) {
    const key = keys.find((each) => each in attributes);
    if (key) words.push(`${label}=${short(attributes[key])}`);
  }
  if (status.code === SpanStatusCode.ERROR) words.push(`error=${short(status.message ?? true)}`);
  return words.join("  ");
}

function short(value: unknown): string {
  const text = toText(value);
  // A prompt must not be able to drive the terminal.
  return text.slice(0, 60).replace(/[\p{C}\p{Z}]/gu, " ") + (text.length > 60 ? "…" : "");
}
