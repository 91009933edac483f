// Carries the current span to other services, and the session and experiment to the code inside them.

import {
  context,
  createContextKey,
  isSpanContextValid,
  propagation,
  ROOT_CONTEXT,
  trace,
  type Context,
} from "@opentelemetry/api";

const SESSION = createContextKey("tellwhy.session");
const EXPERIMENT = createContextKey("tellwhy.experiment");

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

export function inSession(session: string | undefined, parent = context.active()): Context {
  return session === undefined ? parent : parent.setValue(SESSION, session);
}

export function currentSession(): string | undefined {
  return context.active().getValue(SESSION) as string | undefined;
}

/** With no span in it, so that the next one begins a trace. */
export function inExperiment(experimentId: string): Context {
  return ROOT_CONTEXT.setValue(EXPERIMENT, experimentId);
}

export function experimentOf(parent: Context): string | undefined {
  return (parent.getValue(EXPERIMENT) ?? context.active().getValue(EXPERIMENT)) as string | undefined;
}
