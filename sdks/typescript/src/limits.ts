// Lifts OpenTelemetry's limit of 128 attributes, events and links a span, which a long chat passes.

import { getNumberFromEnv } from "@opentelemetry/core";
import type { SpanLimits } from "@opentelemetry/sdk-trace-base";
import { field, isObject } from "./values.js";

const OPENTELEMETRY_DEFAULT = 128;

const lifted = new WeakSet<object>();

/** No limits, but those that the standard variables set. */
export function spanLimits(): SpanLimits {
  const first = (...names: string[]) =>
    names.map((name) => getNumberFromEnv(`OTEL_${name}_COUNT_LIMIT`)).find((limit) => limit !== undefined) ?? Infinity;
  return {
    attributeCountLimit: first("SPAN_ATTRIBUTE", "ATTRIBUTE"),
    attributePerEventCountLimit: first("SPAN_ATTRIBUTE_PER_EVENT", "EVENT_ATTRIBUTE", "ATTRIBUTE"),
    attributePerLinkCountLimit: first("SPAN_ATTRIBUTE_PER_LINK", "LINK_ATTRIBUTE", "ATTRIBUTE"),
    eventCountLimit: first("SPAN_EVENT"),
    linkCountLimit: first("SPAN_LINK"),
  };
}

/** For the application's provider, by way of a tracer or a span of it. A limit that the application chose stays. */
export function liftLimits(tracerOrSpan: object): void {
  // A provider has no setter. All its tracers and spans share this object.
  const limits = field(tracerOrSpan, "_spanLimits");
  if (!isObject(limits) || lifted.has(limits)) return;
  lifted.add(limits);
  for (const [name, limit] of Object.entries(spanLimits())) {
    if (limits[name] === OPENTELEMETRY_DEFAULT) Reflect.set(limits, name, limit);
  }
}
