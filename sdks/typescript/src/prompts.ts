// Fetches prompts, and keeps them so that a request waits for the server only the first time.

import { randomUUID } from "node:crypto";
import { ApiError, type Client } from "./client.js";
import { currentSession, traceId } from "./context.js";
import { warnOnce } from "./faults.js";
import { sha256 } from "./messages.js";
import { defaultClient } from "./setup.js";
import type { Json } from "./values.js";
import { PromptVersion, type PromptFile } from "./version.js";

export interface PromptOptions {
  /** By default `production`. */
  label?: string;
  version?: number;
  fallback?: PromptFile;
  /** By default that of the current `request`. */
  session?: string;
  cacheSeconds?: number;
  /** The longest wait for the first fetch. */
  timeoutMs?: number;
  client?: Client;
}

interface Fetched extends PromptFile {
  name: string;
  version: number;
  is_withheld: boolean;
  canary?: (Fetched & { share: number }) | null;
}

interface Label {
  main: PromptVersion;
  canary?: PromptVersion;
  share: number;
}

const FETCH_MS = 10_000; // a slow answer still serves the requests that come later
const RETRY_MS = 5000;

class Entry {
  #label?: Label;
  #error?: ApiError;
  #tried = -Infinity;
  #fetching?: Promise<void>;

  constructor(
    private readonly client: Client,
    private readonly name: string,
    private readonly query: Json,
  ) {}

  async get(cacheMs: number, timeoutMs: number, hasFallback: boolean): Promise<Label | undefined> {
    if (!this.#label && (!this.#error || !hasFallback)) await this.#wait(timeoutMs);
    // A version never changes.
    else if (!this.#label || "label" in this.query) this.#refresh(this.#error ? Math.min(cacheMs, RETRY_MS) : cacheMs);
    if (this.#label || hasFallback) return this.#label;
    const { message = "", status } = this.#error ?? {};
    throw new ApiError(`the prompt ${this.name} was not fetched, and has no fallback: ${message}`, status);
  }

  async #wait(timeoutMs: number): Promise<void> {
    this.#refresh(0);
    let timer;
    // This timer is all that keeps the process alive for a fetch.
    const late = new Promise((resolve) => (timer = setTimeout(resolve, timeoutMs, true)));
    const isLate = await Promise.race([this.#fetching, late]);
    clearTimeout(timer);
    if (isLate) this.#fail(new ApiError(`no answer from ${this.client.url} in ${String(timeoutMs)} ms`));
  }

  #refresh(maxAgeMs: number): void {
    if (performance.now() - this.#tried < maxAgeMs) return;
    this.#fetching ??= this.#fetch().finally(() => {
      this.#tried = performance.now();
      this.#fetching = undefined;
    });
  }

  async #fetch(): Promise<void> {
    try {
      const asking = { query: this.query, timeoutMs: FETCH_MS, isBackground: true };
      const reply = await this.client.ask<Fetched>("GET", ["prompts", this.name], asking);
      if (reply.is_withheld) throw new ApiError("this key may not read its text; use one with the role `app`", 403);
      const { canary } = reply;
      const askedFor = String(Object.values(this.query)[0]).toLowerCase();
      this.#label = {
        main: versionOf(reply, askedFor),
        canary: canary ? versionOf(canary, askedFor) : undefined,
        share: canary?.share ?? 0,
      };
      this.#error = undefined;
    } catch (error) {
      this.#fail(error instanceof ApiError ? error : new ApiError("the answer is no prompt"));
    }
  }

  #fail(error: ApiError): void {
    this.#error = error;
    warnOnce(`the prompt ${this.name} was not fetched: ${error.status ? error.message : "the server gave no answer"}`);
  }
}

const entries = new Map<string, Entry>();

/**
 * The version that a label gives this session. Call it in each request.
 *
 * Until one has been fetched, it gives the `fallback`, or with none throws an `ApiError`.
 */
export async function prompt(name: string, options: PromptOptions = {}): Promise<PromptVersion> {
  const { label, version, fallback, cacheSeconds = 60, timeoutMs = 2000, client = defaultClient() } = options;
  if (label !== undefined && version !== undefined) throw new RangeError("give a version or a label, and not both");
  // A fallback's fault must show at once, and not in the first outage.
  const spare = fallback && new PromptVersion(name, null, fallback);
  const query = version === undefined ? { label: label ?? "production" } : { version };
  const key = JSON.stringify([client.url, client.key, name, query]);
  const entry = entries.get(key) ?? new Entry(client, name, query);
  entries.set(key, entry);
  const fetched = await entry.get(cacheSeconds * 1000, timeoutMs, spare !== undefined);
  if (!fetched) return spare as PromptVersion;
  // Giving all traffic that has no session to one side would bias the canary's comparison.
  return drawn(fetched, [options.session, currentSession(), traceId()].find(Boolean) ?? randomUUID());
}

function drawn({ main, canary, share }: Label, session: string): PromptVersion {
  if (!canary) return main;
  const draw = parseInt(sha256(`${main.name}:${String(canary.version)}:${session}`).slice(0, 8), 16);
  return draw < share * 2 ** 32 ? canary : main;
}

function versionOf(
  { name, version, model, messages, parameters, tools, response_format }: Fetched,
  askedFor: string,
): PromptVersion {
  return new PromptVersion(name, version, { model, messages, parameters, tools, response_format }, askedFor);
}
