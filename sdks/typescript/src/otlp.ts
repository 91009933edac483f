// Sends batches over OTLP, to where our settings or else OpenTelemetry's variables say, and retries them.

import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { context, ROOT_CONTEXT } from "@opentelemetry/api";
import { getStringFromEnv, suppressTracing } from "@opentelemetry/core";
import { OTLPLogExporter } from "@opentelemetry/exporter-logs-otlp-proto";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { warnOnce } from "./faults.js";
import { field, textField } from "./values.js";

export interface Destination {
  url?: string;
  key?: string;
}

type Signal = keyof typeof SIGNALS;

interface Attempt {
  status: "success" | "retryable" | "failure";
  data?: Uint8Array;
  retryInMillis?: number;
  error?: Error;
}

interface Transport {
  send(body: Uint8Array, timeoutMs: number): Promise<Attempt>;
  /** The one that makes a single attempt, inside one that retries. */
  _transport?: Transport;
}

/** Its own `export` hides what the server rejected, and its retries hold the process open. So we use its parts. */
interface Exporter {
  _delegate: {
    _transport: Transport;
    _serializer: {
      serializeRequest(records: unknown[]): Uint8Array;
      deserializeResponse(body: Uint8Array): unknown;
    };
  };
  shutdown(): Promise<void>;
}

const ATTEMPT_MS = 5000; // a request that is under way holds the process open
const BATCH_MS = 300_000; // outlasts a restart of the server
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 2000; // less than the wait at exit, so that this has an attempt
// CANCELLED, DEADLINE_EXCEEDED, ABORTED, OUT_OF_RANGE, UNAVAILABLE and DATA_LOSS.
const RETRYABLE_GRPC_CODES: unknown[] = [1, 4, 10, 11, 14, 15];
const RESOURCE_EXHAUSTED = 8;

const SIGNALS = {
  traces: { noun: "spans", overHttp: OTLPTraceExporter, grpc: ["exporter-trace-otlp-grpc", "OTLPTraceExporter"] },
  logs: { noun: "scores", overHttp: OTLPLogExporter, grpc: ["exporter-logs-otlp-grpc", "OTLPLogExporter"] },
} as const;

export class Sender {
  readonly #noun: string;
  readonly #exporter: Exporter;
  readonly #transport: Transport;
  readonly #timeoutMs?: number;

  constructor(signal: Signal, destination: Destination) {
    this.#noun = SIGNALS[signal].noun;
    this.#exporter = exporter(signal, destination) as Exporter;
    const transport = this.#exporter._delegate._transport;
    this.#transport = transport._transport ?? transport;
    const timeoutMs = Number(variable(signal, "TIMEOUT"));
    if (timeoutMs > 0) this.#timeoutMs = timeoutMs;
  }

  /** Says how many of the records the server took. `giveUp` ends the retries. */
  async send(records: unknown[], giveUp: AbortSignal): Promise<number> {
    if (records.length === 0) return 0;
    try {
      const body = this.#exporter._delegate._serializer.serializeRequest(records);
      // An instrumentor of HTTP clients would trace the export, without end.
      const reply = await context.with(suppressTracing(ROOT_CONTEXT), () => this.#postWithRetries(body, giveUp));
      return Math.max(records.length - this.#rejected(reply), 0);
    } catch (error) {
      warnOnce(`an export failed, and its ${this.#noun} were dropped: ${String(error)}`);
      return 0;
    }
  }

  shutdown(): Promise<void> {
    return this.#exporter.shutdown();
  }

  async #postWithRetries(body: Uint8Array, giveUp: AbortSignal): Promise<Uint8Array | undefined> {
    const deadline = performance.now() + (this.#timeoutMs ?? BATCH_MS);
    let timeoutMs = this.#timeoutMs ?? ATTEMPT_MS;
    for (let backoffMs = FIRST_BACKOFF_MS; ; backoffMs = Math.min(backoffMs * 2, MAX_BACKOFF_MS)) {
      const attempt = await this.#transport.send(body, timeoutMs);
      if (attempt.status === "success") return attempt.data;
      const error = attempt.error ?? new Error("the server is busy or unavailable");
      const waitMs = Math.max(attempt.retryInMillis ?? 0, backoffMs) * (1.01 + Math.random() * 0.2);
      timeoutMs = Math.min(timeoutMs, Math.floor(deadline - performance.now() - waitMs));
      if (!isRetryable(attempt) || timeoutMs <= 0) throw error;
      warnOnce(`an export failed, and will be retried: ${String(error)}`);
      await sleep(waitMs, undefined, { signal: giveUp, ref: false }).catch(() => Promise.reject(error));
    }
  }

  #rejected(reply: Uint8Array | undefined): number {
    let partial: unknown;
    try {
      partial = reply && field(this.#exporter._delegate._serializer.deserializeResponse(reply), "partialSuccess");
    } catch {
      return 0; // some back ends answer in JSON or plain text
    }
    const rejected = Number(field(partial, "rejectedSpans", "rejectedLogRecords") ?? 0);
    const message = textField(partial, "errorMessage");
    if (rejected > 0) warnOnce(`the server rejected some ${this.#noun}, which stats() counts as dropped: ${message}`);
    else if (message) warnOnce(`the server warns: ${message}`);
    return rejected > 0 ? rejected : 0;
  }
}

/** The HTTP transport says so itself, for 429, 502, 503, 504 and a lost connection. The gRPC one never does. */
function isRetryable({ status, error }: Attempt): boolean {
  const code = field(error, "code");
  if (code !== RESOURCE_EXHAUSTED) return status === "retryable" || RETRYABLE_GRPC_CODES.includes(code);
  const trailers = field(error, "metadata") as { get(name: string): Buffer[] } | undefined;
  return trailers?.get("grpc-status-details-bin").some((details) => details.includes("google.rpc.RetryInfo")) ?? false;
}

function variable(signal: Signal, name: string): string | undefined {
  return (
    getStringFromEnv(`OTEL_EXPORTER_OTLP_${signal.toUpperCase()}_${name}`) ??
    getStringFromEnv(`OTEL_EXPORTER_OTLP_${name}`)
  );
}

function exporter(signal: Signal, destination: Destination): unknown {
  const url = destination.url ?? getStringFromEnv("TELLWHY_URL");
  // Headers of its own mean that the endpoint may be another vendor's, who must not get a key meant for the commands.
  const key = destination.key ?? (url || !variable(signal, "HEADERS") ? getStringFromEnv("TELLWHY_KEY") : undefined);
  const headers = key ? { authorization: `Bearer ${key}` } : undefined;
  if (url || variable(signal, "PROTOCOL")?.trim() !== "grpc") {
    const endpoint = url && `${url.replace(/\/+$/, "")}/v1/${signal}`;
    return new SIGNALS[signal].overHttp({ url: endpoint, headers });
  }
  // gRPC's packages are large, so they are the application's to install.
  const require = createRequire(import.meta.url);
  const [name, className] = SIGNALS[signal].grpc;
  const grpc = require("@grpc/grpc-js") as { Metadata: { fromHttp2Headers(headers: object): unknown } };
  const loaded = require(`@opentelemetry/${name}`) as Record<typeof className, new (config: object) => unknown>;
  return new loaded[className]({ metadata: grpc.Metadata.fromHttp2Headers(headers ?? {}) });
}
