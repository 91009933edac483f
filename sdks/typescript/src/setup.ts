// Starts and stops tracing for the process.

import { trace, TraceFlags, type Attributes, type SpanContext } from "@opentelemetry/api";
import { getBooleanFromEnv, getStringListFromEnv, millisToHrTime } from "@opentelemetry/core";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import type { SpanProcessor } from "@opentelemetry/sdk-trace-base";
import { Client } from "./client.js";
import { now } from "./clock.js";
import { Console } from "./console.js";
import { experimentOf } from "./context.js";
import { Export } from "./export.js";
import { quietly, warnAtOnce, warnOnce } from "./faults.js";
import { liftLimits } from "./limits.js";
import type { Stats } from "./outbox.js";
import { Privacy } from "./privacy.js";
import { carryContext, hasProvider, makeProvider } from "./provider.js";
import { stamp } from "./stamps.js";
import { asAttributes } from "./step.js";
import { abandonAll } from "./streams.js";

export interface Settings {
  service?: string;
  release?: string;
  environment?: string;
  url?: string;
  key?: string;
  capture?: "full" | "hashes";
  redact?: (text: string) => string;
  maxChars?: number;
  console?: boolean;
  export?: boolean;
  sigterm?: boolean;
}

const EXIT_MS = 3000;

let sinks: { export?: Export; console?: Console } = {};
let lastStats: Stats = { sent: 0, dropped: 0, waiting: 0 };
/** The URL and the key of the last `init`. */
let server: { url?: string; key?: string } | undefined;
let resource = defaultResource();
/** Whose provider has the processor. */
let owner: "tellwhy" | "application" | undefined;

// A provider cannot drop a processor, so this one serves whichever settings are in force.
const processor: SpanProcessor = {
  onStart(span, parent) {
    liftLimits(span); // the provider may not be the global one
    // On every span, since a part of a trace may be stored before its root arrives.
    const experimentId = experimentOf(parent);
    if (experimentId) span.setAttribute("tellwhy.experiment.id", experimentId);
    sinks.console?.started(span);
  },
  onEnd(span) {
    quietly("a prompt's stamp", () => {
      stamp(span);
    });
    sinks.console?.ended(span);
    if (span.spanContext().traceFlags & TraceFlags.SAMPLED) sinks.export?.put(span);
  },
  async forceFlush() {
    await flush();
  },
  shutdown: () => shutdown(),
};

/** For the application's own provider, which takes processors only when it is made. Call it before `init`. */
export function spanProcessor(): SpanProcessor {
  owner ??= "application";
  return processor;
}

/** Starts tracing, on the provider that is there or on a new one. A second call replaces the first's settings. */
export function init(settings: Settings = {}): void {
  const { capture = "full", redact, maxChars = 8_000_000 } = settings;
  if (!["full", "hashes"].includes(capture)) throw new RangeError(`capture is "full" or "hashes", not "${capture}"`);
  void shutdown();
  server = { url: settings.url, key: settings.key };
  if (getBooleanFromEnv("OTEL_SDK_DISABLED")) return;
  const named = resourceFromAttributes(
    asAttributes({
      "service.name": settings.service,
      "service.version": settings.release,
      "deployment.environment.name": settings.environment,
      capture: capture === "hashes" ? capture : null,
    }),
  );
  if (!join(capture === "hashes" || redact !== undefined)) return;

  const privacy = new Privacy(capture === "hashes", redact, maxChars);
  const exporters = getStringListFromEnv("OTEL_TRACES_EXPORTER") ?? ["otlp"];
  if (settings.console || exporters.includes("console")) sinks.console = new Console(privacy);
  try {
    const sends = settings.export ?? (settings.url !== undefined || (!settings.console && exporters.includes("otlp")));
    if (sends) sinks.export = new Export({ url: settings.url, key: settings.key }, privacy, named);
  } catch (error) {
    warnOnce(`nothing will be sent: ${String(error)}`);
  }
  process.on("beforeExit", flushAtExit).on("exit", flushAtSuddenExit);
  // First and only once, since some listeners end the process only if they find themselves alone.
  if (sinks.export && settings.sigterm !== false) process.prependOnceListener("SIGTERM", flushOnSigterm);
}

/** Waits for what has ended to be sent. False if time ran out, or if any of it was dropped. */
export async function flush(timeoutMs = 10_000): Promise<boolean> {
  sinks.console?.flush();
  return (await sinks.export?.outbox.flush(timeoutMs)) ?? true;
}

/** Sends what it can in that time, and stops. */
export async function shutdown(timeoutMs = EXIT_MS): Promise<void> {
  if (sinks.export ?? sinks.console) abandonAll();
  process.off("beforeExit", flushAtExit).off("exit", flushAtSuddenExit).off("SIGTERM", flushOnSigterm);
  const closing = sinks;
  sinks = {};
  closing.console?.flush();
  lastStats = closing.export?.outbox.stats ?? lastStats;
  await closing.export?.close(timeoutMs);
}

export function stats(): Stats {
  return { ...(sinks.export?.outbox.stats ?? lastStats) };
}

export function defaultClient(): Client {
  return new Client(server);
}

/** An experiment's runs are traces, also in a test that never calls `init`. */
export function ensureStarted(client: Client): void {
  if (!server) init({ url: client.url, key: client.key || undefined });
}

export function sendEvent(eventName: string, spanContext: SpanContext, attributes: Attributes): void {
  sinks.export?.put({ eventName, hrTime: millisToHrTime(now()), spanContext, attributes, resource });
}

/** Says whether spans will come to the processor. */
function join(isPrivate: boolean): boolean {
  resource = defaultResource().merge(detectResources({ detectors: [envDetector] }));
  if (!owner && !hasProvider()) {
    makeProvider(resource, processor);
    owner = "tellwhy";
  }
  if (hasProvider()) carryContext();
  if (owner) liftLimits(trace.getTracer("tellwhy"));
  if (!owner && isPrivate) throw new Error("capture and redact need spanProcessor() on the application's provider");
  if (!owner) warnOnce("the application's provider lacks spanProcessor(), so spans go only where it sends them");
  if (owner === "application" && isPrivate) {
    warnOnce("capture and redact apply to tellwhy's export, and not to the provider's other exporters");
  }
  return owner !== undefined;
}

// Node calls it again each time that the loop has run dry, so it must start nothing when nothing waits.
function flushAtExit(): void {
  abandonAll();
  sinks.console?.flush();
  const outbox = sinks.export?.outbox;
  if (!outbox?.stats.waiting) return;
  void outbox.flush(EXIT_MS).then(() => {
    outbox.giveUp();
  });
}

// SIGTERM skips the exit handlers, and is how a container is stopped.
function flushOnSigterm(): void {
  if (process.listenerCount("SIGTERM") > 0) {
    void flush(EXIT_MS); // the application decides how it ends
    return;
  }
  flushAtSuddenExit();
  process.kill(process.pid, "SIGTERM");
}

// `process.exit` and an uncaught error skip `beforeExit`, and the trace of a crash is the one that is wanted most.
function flushAtSuddenExit(): void {
  warnAtOnce();
  abandonAll();
  sinks.console?.flush();
  sinks.export?.closeBlocking(EXIT_MS);
}
