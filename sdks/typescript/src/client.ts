// Asks a tellwhy server. Unlike tracing, it throws when something fails.

import { request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { text } from "node:stream/consumers";
import { context } from "@opentelemetry/api";
import { suppressTracing } from "@opentelemetry/core";
import { field, isObject, items, parsed, toText, type Json } from "./values.js";

/** The server refused, or with no `status`, could not be reached. */
export class ApiError extends Error {
  override name = "ApiError";

  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

interface Asking {
  query?: Json;
  /** A string goes as it is, and anything else as JSON. */
  body?: unknown;
  timeoutMs?: number;
  /** The process may end before the answer comes. */
  isBackground?: boolean;
}

/** A server, and the key for it. */
export class Client {
  readonly url: string;
  readonly #key: string;
  readonly #timeoutMs: number;

  constructor(options: { url?: string; key?: string; timeoutMs?: number } = {}) {
    this.url = ([options.url, process.env.TELLWHY_URL].find(Boolean) ?? "http://127.0.0.1:4318").replace(/\/+$/, "");
    this.#key = [options.key, process.env.TELLWHY_KEY].find(Boolean) ?? "";
    this.#timeoutMs = options.timeoutMs ?? 120_000;
  }

  /** @internal */
  get key(): string {
    return this.#key;
  }

  /** @internal */
  async ask<Reply>(method: "GET" | "POST", route: string[], asking: Asking = {}): Promise<Reply> {
    let status: number, reply: string;
    try {
      const url = new URL(`${this.url}/api/v1/${route.map(encodeURIComponent).join("/")}`);
      for (const [name, values] of Object.entries(asking.query ?? {})) {
        for (const value of items(values)) url.searchParams.append(name, toText(value));
      }
      // An instrumentor of HTTP clients would make each of these a trace, and so production traffic.
      const response = await context.with(suppressTracing(context.active()), () => this.#send(method, url, asking));
      status = response.statusCode ?? 0;
      reply = await text(response);
    } catch (error) {
      throw new ApiError(`no answer from ${this.url}: ${toText(field(error, "cause", "code") ?? error)}`);
    }
    const body = parsed(reply);
    if (!isObject(body)) throw new ApiError(`${this.url} answered ${String(status)}, and not in JSON`, status);
    if (status >= 300) throw new ApiError(toText(body.error ?? status), status);
    return body as Reply;
  }

  // Not `fetch`, whose request keeps the process alive.
  #send(method: string, url: URL, { body, timeoutMs, isBackground }: Asking): Promise<IncomingMessage> {
    const headers = {
      "content-type": typeof body === "string" ? "application/octet-stream" : "application/json",
      ...(this.#key && { authorization: `Bearer ${this.#key}` }),
    };
    const options = { method, headers, agent: false, signal: AbortSignal.timeout(timeoutMs ?? this.#timeoutMs) };
    return new Promise((resolve, reject) => {
      const request = (url.protocol === "https:" ? https : http)(url, options, resolve).on("error", reject);
      if (isBackground) request.on("socket", (socket) => socket.unref());
      request.end(body === undefined ? undefined : toText(body));
    });
  }
}
