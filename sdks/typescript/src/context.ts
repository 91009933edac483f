// Carries the current span to other services.

import { context, isSpanContextValid, propagation, trace, type Context } from "@opentelemetry/api";

/** Node's, or those of `fetch`. */
export type IncomingHeaders = Record<string, string | string[] | undefined> | Iterable<[string, string]>;

/** The current trace's id, to keep for feedback. */
export function traceId(): string | undefined {
  const current = trace.getSpanContext(context.active());
  return current && isSpanContextValid(current) ? current.traceId : undefined;
}

/** The W3C headers with which another service continues this trace. */
export function headers(): Record<string, string> {
  const carrier = {};
  propagation.inject(context.active(), carrier);
  return carrier;
}

/** The caller's context, unless a web framework's instrumentor has continued it already. */
export function continued(incoming: IncomingHeaders = {}): Context {
  const entries = Symbol.iterator in incoming ? [...incoming] : Object.entries(incoming);
  const carrier = Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
  const caller = propagation.extract(context.active(), carrier);
  return traceId() && trace.getSpanContext(caller)?.traceId === traceId() ? context.active() : caller;
}
