// Takes finished spans and scores off the request's path, applies the privacy rules, and sends them.

import { context, ROOT_CONTEXT, type Attributes, type HrTime, type SpanContext } from "@opentelemetry/api";
import { ExportResultCode, suppressTracing, type ExportResult } from "@opentelemetry/core";
import type { Resource } from "@opentelemetry/resources";
import type { ReadableLogRecord } from "@opentelemetry/sdk-logs";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { quietly, warnOnce } from "./faults.js";
import { exporter, type Exporter } from "./otlp.js";
import { Outbox } from "./outbox.js";
import type { Privacy } from "./privacy.js";

/** It goes as a log record, which does not lengthen its trace as a span would. */
interface LateEvent {
  eventName: string;
  hrTime: HrTime;
  spanContext: SpanContext;
  attributes: Attributes;
  resource: Resource;
}

const SCOPE = { name: "tellwhy" };

export class Export {
  readonly outbox: Outbox<ReadableSpan | LateEvent>;
  readonly #spans: Exporter<ReadableSpan>;
  readonly #logs: Exporter<ReadableLogRecord>;
  readonly #merged = new WeakMap<Resource, Resource>();

  /** `named` is what `init` was told, and goes over the resource of a provider that was there before. */
  constructor(
    settings: { url?: string; key?: string },
    private readonly privacy: Privacy,
    private readonly named: Resource,
  ) {
    this.#spans = exporter("traces", settings);
    this.#logs = exporter("logs", settings);
    this.outbox = new Outbox((batch) => this.#send(batch));
  }

  put(record: ReadableSpan | LateEvent): void {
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

  async #send(batch: (ReadableSpan | LateEvent)[]): Promise<number> {
    for (const resource of new Set(batch.map((record) => record.resource))) await resource.waitForAsyncAttributes?.();
    const spans: ReadableSpan[] = [];
    const logs: ReadableLogRecord[] = [];
    for (const record of batch) {
      quietly("a span that could not be redacted", () => {
        if ("eventName" in record) logs.push(this.#logRecord(record));
        else spans.push(this.privacy.span(record, this.#namedOver(record.resource)));
      });
    }
    const [spansSent, logsSent] = await Promise.all([sendAll(spans, this.#spans), sendAll(logs, this.#logs)]);
    return spansSent + logsSent;
  }

  #logRecord(event: LateEvent): ReadableLogRecord {
    return {
      ...event,
      hrTimeObserved: event.hrTime,
      attributes: this.privacy.attributes(event.attributes),
      resource: this.#namedOver(event.resource),
      instrumentationScope: SCOPE,
      droppedAttributesCount: 0,
    };
  }

  #namedOver(resource: Resource): Resource {
    const merged = this.#merged.get(resource) ?? resource.merge(this.named);
    this.#merged.set(resource, merged);
    return merged;
  }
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
