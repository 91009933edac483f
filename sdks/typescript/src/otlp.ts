// OpenTelemetry's exporters, pointed by our settings or else by its own variables.

import { createRequire } from "node:module";
import { getStringFromEnv, type ExportResult } from "@opentelemetry/core";
import { OTLPLogExporter } from "@opentelemetry/exporter-logs-otlp-proto";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";

export interface Exporter<T> {
  export(batch: T[], done: (result: ExportResult) => void): void;
  shutdown(): Promise<void>;
}

// Retries hold the process open, so OpenTelemetry's 10 s would be felt at each exit while the server is down.
const TIMEOUT_MS = 5000;

const SIGNALS = {
  traces: { overHttp: OTLPTraceExporter, grpc: ["exporter-trace-otlp-grpc", "OTLPTraceExporter"] },
  logs: { overHttp: OTLPLogExporter, grpc: ["exporter-logs-otlp-grpc", "OTLPLogExporter"] },
} as const;

export function exporter<T>(signal: keyof typeof SIGNALS, settings: { url?: string; key?: string }): Exporter<T> {
  const variable = (name: string) =>
    getStringFromEnv(`OTEL_EXPORTER_OTLP_${signal.toUpperCase()}_${name}`) ??
    getStringFromEnv(`OTEL_EXPORTER_OTLP_${name}`);
  const url = settings.url ?? getStringFromEnv("TELLWHY_URL");
  // Headers of its own mean that the endpoint may be another vendor's, who must not get a key meant for the commands.
  const key = settings.key ?? (url || !variable("HEADERS") ? getStringFromEnv("TELLWHY_KEY") : undefined);
  const headers = key ? { authorization: `Bearer ${key}` } : undefined;
  const timeoutMillis = variable("TIMEOUT") ? undefined : TIMEOUT_MS;
  if (url || variable("PROTOCOL")?.trim() !== "grpc") {
    const endpoint = url && `${url.replace(/\/+$/, "")}/v1/${signal}`;
    return new SIGNALS[signal].overHttp({ url: endpoint, headers, timeoutMillis }) as Exporter<T>;
  }
  // gRPC's packages are large, so they are the application's to install.
  const require = createRequire(import.meta.url);
  const [name, className] = SIGNALS[signal].grpc;
  const grpc = require("@grpc/grpc-js") as { Metadata: { fromHttp2Headers(headers: object): unknown } };
  const loaded = require(`@opentelemetry/${name}`) as Record<typeof className, new (config: object) => Exporter<T>>;
  return new loaded[className]({ timeoutMillis, metadata: grpc.Metadata.fromHttp2Headers(headers ?? {}) });
}
