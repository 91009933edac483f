// Spans and scores as plain data, which can be copied to another thread.

import { createTraceState, type Attributes, type SpanContext } from "@opentelemetry/api";
import { resourceFromAttributes, type Resource } from "@opentelemetry/resources";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import type { LateEvent, Sendable } from "./export.js";

type PlainContext = Omit<SpanContext, "traceState"> & { traceState?: string };
type PlainSpan = Omit<ReadableSpan, "spanContext" | "parentSpanContext" | "links" | "resource"> & {
  parent?: PlainContext;
  links: { context: PlainContext; attributes?: Attributes }[];
};
type PlainRecord = (PlainSpan | Omit<LateEvent, "spanContext" | "resource">) & { context: PlainContext };

/** The records of each resource. */
export type Parcel = { resource: Attributes; records: PlainRecord[] }[];

export function pack(records: Sendable[]): Parcel {
  const groups = new Map<Resource, PlainRecord[]>();
  for (const record of records) {
    const group = groups.get(record.resource) ?? [];
    groups.set(record.resource, group);
    group.push(plain(record));
  }
  return [...groups].map(([resource, records]) => ({ resource: resource.attributes, records }));
}

export function unpack(parcel: Parcel): Sendable[] {
  return parcel.flatMap((group) => {
    const resource = resourceFromAttributes(group.resource);
    return group.records.map((record) => revived(record, resource));
  });
}

function plain(record: Sendable): PlainRecord {
  if ("eventName" in record) {
    const { eventName, hrTime, attributes, spanContext } = record;
    return { eventName, hrTime, attributes, context: plainContext(spanContext) };
  }
  const uncopiable = { spanContext: undefined, parentSpanContext: undefined, resource: undefined };
  return {
    ...record,
    ...uncopiable,
    context: plainContext(record.spanContext()),
    parent: record.parentSpanContext && plainContext(record.parentSpanContext),
    links: record.links.map((link) => ({ ...link, context: plainContext(link.context) })),
  };
}

function revived(record: PlainRecord, resource: Resource): Sendable {
  const context = revivedContext(record.context);
  if ("eventName" in record) return { ...record, resource, spanContext: context };
  return {
    ...record,
    resource,
    spanContext: () => context,
    parentSpanContext: record.parent && revivedContext(record.parent),
    links: record.links.map((link) => ({ ...link, context: revivedContext(link.context) })),
  };
}

function plainContext(context: SpanContext): PlainContext {
  return { ...context, traceState: context.traceState?.serialize() };
}

function revivedContext(context: PlainContext): SpanContext {
  return { ...context, traceState: createTraceState(context.traceState) };
}
