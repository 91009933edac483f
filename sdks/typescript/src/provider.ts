// Finds the application's OpenTelemetry set-up, or makes what it lacks.

import {
  context,
  createContextKey,
  propagation,
  ROOT_CONTEXT,
  trace,
  type TextMapPropagator,
} from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  CompositePropagator,
  getStringListFromEnv,
  W3CBaggagePropagator,
  W3CTraceContextPropagator,
} from "@opentelemetry/core";
import type { Resource } from "@opentelemetry/resources";
import { BasicTracerProvider, type SpanProcessor } from "@opentelemetry/sdk-trace-base";
import { warnOnce } from "./faults.js";
import { spanLimits } from "./limits.js";

export function hasProvider(): boolean {
  // The API always gives a proxy, which has a tracer only once there is a provider behind it.
  const proxy = trace.getTracerProvider() as { getDelegateTracer?: (name: string) => unknown };
  return !proxy.getDelegateTracer || proxy.getDelegateTracer("tellwhy") !== undefined;
}

export function makeProvider(resource: Resource, processor: SpanProcessor): void {
  trace.setGlobalTracerProvider(
    new BasicTracerProvider({ resource, spanLimits: spanLimits(), spanProcessors: [processor] }),
  );
}

export function carryContext(): void {
  const probe = ROOT_CONTEXT.setValue(createContextKey("probe"), true);
  if (context.with(probe, () => context.active()) !== probe) {
    context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  }
  if (propagation.fields().length === 0) {
    const names = getStringListFromEnv("OTEL_PROPAGATORS") ?? ["tracecontext", "baggage"];
    const propagators = names.includes("none") ? [] : names.flatMap(propagatorsNamed);
    propagation.setGlobalPropagator(new CompositePropagator({ propagators }));
  }
}

function propagatorsNamed(name: string): TextMapPropagator[] {
  if (name === "tracecontext") return [new W3CTraceContextPropagator()];
  if (name === "baggage") return [new W3CBaggagePropagator()];
  warnOnce(`the propagator ${name} is not built in: register it before init`);
  return [];
}
