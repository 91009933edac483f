// Takes finished spans and scores off the request's path, applies the privacy rules, and sends them.

import { context, ROOT_CONTEXT, type Attributes, type HrTime, type SpanContext } from "@opentelemetry/api";
import { ExportResultCode, suppressTracing, type ExportResult } from "@opentelemetry/core";
import type { Resource } from "@opentelemetry/resources";
import type { ReadableLogRecord } from "@opentelemetry/sdk-logs";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { sendBlocking } from "./courier.js";
import { quietly, warnOnce } from "./faults.js";
import { exporter, type Exporter } from "./otlp.js";
import { Outbox } from "./outbox.js";
import type { Privacy } from "./privacy.js";

/** It goes as a log record, which does not lengthen its trace as a span would. */
export interface LateEvent {
  eventName: string;
  hrTime: HrTime;
  spanContext: SpanContext;
  attributes: Attributes;
  resource: Resource;
}

export type Sendable = ReadableSpan | LateEvent;

export interface Destination {
  url?: string;
  key?: string;
}

const SCOPE = { name: "tellwhy" };

export class Export {
  readonly outbox: Outbox<Sendable>;
  readonly #spans: Exporter<ReadableSpan>;
  readonly #logs: Exporter<ReadableLogRecord>;
  readonly #merged = new WeakMap<Resource, Resource>();

  /** `named` is what `init` was told, and goes over the resource of a provider that was there before. */
  constructor(
    private readonly destination: Destination,
    private readonly privacy: Privacy,
    private readonly named: Resource,
  ) {
    this.#spans = exporter("traces", destination);
    this.#logs = exporter("logs", destination);
    this.outbox = new Outbox((batch) => this.#send(batch));
  }

  put(record: Sendable): void {
    let chars = 0;
    for (const value of Object.values(record.attributes)) if (typeof value === "string") chars += value.length;
    this.outbox.put(record, chars);
  }

  async close(timeoutMs: number): Promise<void> {
    await this.outbox.flush(timeoutMs);
    this.outbox.close();
    // They wait for a request that is under way, which may hang.
    void Promise.allSettled([this.#spans.shutdown(), this.#logs.shutdown()]);
  }

  /** For a process that is about to end. */
  closeBlocking(timeoutMs: number): void {
    this.outbox.drain((records) => {
      let sent = 0;
      quietly("the last export", () => (sent = sendBlocking(this.destination, this.#private(records), timeoutMs)));
      return sent;
    });
  }

  async #send(batch: Sendable[]): Promise<number> {
    for (const resource of new Set(batch.map((record) => record.resource))) await resource.waitForAsyncAttributes?.();
    const spans: ReadableSpan[] = [];
    const logs: ReadableLogRecord[] = [];
    for (const record of this.#private(batch)) {
      if ("eventName" in record) logs.push(logRecord(record));
      else spans.push(record);
    }
    const [spansSent, logsSent] = await Promise.all([sendAll(spans, this.#spans), sendAll(logs, this.#logs)]);
    return spansSent + logsSent;
  }

  #private(records: Sendable[]): Sendable[] {
    const copies: Sendable[] = [];
    for (const record of records) {
      quietly("a span that could not be redacted", () => {
        const resource = this.#namedOver(record.resource);
        if (!("eventName" in record)) copies.push(this.privacy.span(record, resource));
        else copies.push({ ...record, attributes: this.privacy.attributes(record.attributes), resource });
      });
    }
    return copies;
  }

  #namedOver(resource: Resource): Resource {
    const merged = this.#merged.get(resource) ?? resource.merge(this.named);
    this.#merged.set(resource, merged);
    return merged;
  }
}

function logRecord(event: LateEvent): ReadableLogRecord {
  return { ...event, hrTimeObserved: event.hrTime, instrumentationScope: SCOPE, droppedAttributesCount: 0 };
}

async function sendAll<T>(records: T[], to: Exporter<T>): Promise<number> {
  if (records.length === 0) return 0;
  const result = await new Promise<ExportResult>((resolve) => {
    // An instrumentor of HTTP clients would trace the export, without end.
    context.with(suppressTracing(ROOT_CONTEXT), () => {
      to.export(records, resolve);
    });
  }).catch((error: unknown) => ({ code: ExportResultCode.FAILED, error }));
  if (result.code === ExportResultCode.SUCCESS) return records.length;
  warnOnce(`an export failed, and its spans were dropped: ${String(result.error)}`);
  return 0;
}
