// Traces as an application would send them, in OTLP's JSON.

import { randomBytes } from "node:crypto";

export interface Span {
  name: string;
  /** Milliseconds from the trace's start. */
  at?: number;
  lasts?: number;
  error?: string;
  /** What is not a string, a number or a boolean is sent as JSON. */
  attributes?: Record<string, unknown>;
  children?: Span[];
}

export interface Trace {
  /** To add spans to a trace that was sent before. */
  id?: string;
  root: Span;
  release?: string;
  environment?: string;
  /** The instrumentation library. */
  scope?: string;
  minutesAgo?: number;
}

/** Sends one trace, and gives its id. */
export const send = async (url: string, root: Span, release = "v1") => (await sendAll(url, [{ root, release }]))[0]!;

/** Sends traces in one request, and gives their ids. */
export async function sendAll(url: string, traces: Trace[]): Promise<string[]> {
  const ids = traces.map(({ id }) => id ?? randomBytes(16).toString("hex"));
  const reply = await fetch(`${url}/v1/traces`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ resourceSpans: traces.map((trace, index) => resourceSpans(trace, ids[index]!)) }),
  });
  if (!reply.ok) throw new Error(`the traces were refused: ${await reply.text()}`);
  return ids;
}

export const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));

function resourceSpans({ root, release = "v1", environment, scope, minutesAgo = 1 }: Trace, traceId: string) {
  const start = Date.now() - minutesAgo * 60_000;
  const nanoseconds = (ms: number) => `${Math.round(start + ms)}000000`;

  function flatten(span: Span, parentSpanId?: string): object[] {
    const { name, at = 0, lasts = 900, error, attributes = {}, children = [] } = span;
    const spanId = randomBytes(8).toString("hex");
    const own = {
      traceId,
      spanId,
      parentSpanId,
      name,
      startTimeUnixNano: nanoseconds(at),
      endTimeUnixNano: nanoseconds(at + lasts),
      attributes: encode(attributes),
      status: error ? { code: 2, message: error } : {},
    };
    return [own, ...children.flatMap((child) => flatten(child, spanId))];
  }

  const attributes = encode({
    "service.name": "travel-agent",
    "service.version": release,
    ...(environment && { "deployment.environment.name": environment }),
  });
  return { resource: { attributes }, scopeSpans: [{ scope: { name: scope }, spans: flatten(root) }] };
}

const encode = (attributes: Record<string, unknown>) =>
  Object.entries(attributes).map(([key, value]) => ({ key, value: anyValue(value) }));

function anyValue(value: unknown) {
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value === "bigint") return { intValue: String(value) };
  if (typeof value === "number") return Number.isInteger(value) ? { intValue: value } : { doubleValue: value };
  return { stringValue: typeof value === "string" ? value : JSON.stringify(value) };
}

export const message = (role: string, ...parts: (string | object)[]) => ({
  role,
  parts: parts.map((part) => (typeof part === "string" ? { type: "text", content: part } : part)),
});

/** A call to a model that has a price. */
export const chat = (input: object[], output: object, attributes: Record<string, unknown> = {}): Span => ({
  name: "chat gpt-4o",
  attributes: {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "gpt-4o",
    "gen_ai.input.messages": input,
    "gen_ai.output.messages": [output],
    "gen_ai.usage.input_tokens": 1200,
    "gen_ai.usage.output_tokens": 80,
    ...attributes,
  },
});

export const exchange = (question: string, answer: string, attributes?: Record<string, unknown>) =>
  chat([message("user", question)], message("assistant", answer), attributes);
