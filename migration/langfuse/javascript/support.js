// A real tellwhy server, read through its own API, and a proxy that loses a reply.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

for (const name of Object.keys(process.env)) {
  if (/^(OTEL|LANGFUSE|TELLWHY)_/.test(name) && name !== "TELLWHY_BIN") delete process.env[name];
}

/** It has keys, and `key` is an admin's. */
export class Server {
  data = mkdtempSync(join(tmpdir(), "tellwhy-langfuse-"));

  static async start() {
    const server = new Server();
    server.key = server.run("keys", "create", "--role", "admin").key;
    const ports = ["--listen", "127.0.0.1:0", "--grpc-listen", "127.0.0.1:0"];
    server.process = spawn(process.env.TELLWHY_BIN, ["--data", server.data, "--json", "serve", ...ports], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    process.on("exit", () => server.process.kill("SIGKILL"));
    for await (const line of createInterface(server.process.stdout)) {
      server.url = JSON.parse(line).url;
      return server;
    }
    throw new Error("The server ended before it listened.");
  }

  async stop() {
    this.process.kill("SIGKILL");
    await once(this.process, "exit");
    rmSync(this.data, { recursive: true });
  }

  run(...words) {
    const options = { stdio: ["ignore", "pipe", "pipe"] };
    return JSON.parse(execFileSync(process.env.TELLWHY_BIN, ["--data", this.data, "--json", ...words], options));
  }

  async get(segments, query = {}) {
    const path = segments.map(encodeURIComponent).join("/");
    const headers = { authorization: `Bearer ${this.key}` };
    const reply = await fetch(`${this.url}/api/v1/${path}?${new URLSearchParams(query)}`, { headers });
    const text = await reply.text();
    assert.equal(reply.status, 200, `GET ${path}: ${reply.status} ${text}`);
    return JSON.parse(text);
  }

  /** The id in the address of the page that a browser reaches by the link. A browser sends no key. */
  async openedBy(link, page) {
    const reply = await fetch(link, { redirect: "manual" });
    assert.ok(reply.headers.has("location"), `GET ${link}: ${reply.status} ${await reply.text()}`);
    const path = new URL(reply.headers.get("location"), link).pathname;
    assert.ok(path.startsWith(`/${page}/`), `${link} leads to ${path}`);
    return decodeURIComponent(path.slice(`/${page}/`.length));
  }

  async spans(traceId) {
    return byName((await this.get(["traces", traceId])).spans);
  }

  /** All that were sent for the trace, also those that no longer count. */
  async scores(traceId) {
    return (await this.get(["traces", traceId])).scores.filter((score) => score.source !== "signal");
  }

  /** The one run of each item that has run, by the item's input. */
  async runs(experiment) {
    const found = {};
    for (const row of (await this.get(["experiments", experiment, "runs"])).rows) {
      assert.ok(row.runs.length <= 1, `${row.item.input} has ${row.runs.length} runs`);
      if (row.runs.length) found[row.item.input] = row.runs[0];
    }
    return found;
  }

  /** Waits until the experiment has just these answers and scores, as `{ input: [answer, scores] }`. */
  waitForRuns(experiment, expected) {
    return eventually(async () => {
      const runs = Object.entries(await this.runs(experiment));
      assert.deepEqual(Object.fromEntries(runs.map(([input, run]) => [input, [run.answer, run.scores]])), expected);
    });
  }
}

/** Passes each POST to the server, but answers the first with 503, so that the client sends it again. */
export async function lossyProxy(server, test) {
  const proxy = { posts: 0 };
  const listener = createServer(async (request, response) => {
    const headers = { authorization: request.headers.authorization, "content-type": "application/json" };
    const reply = await fetch(server.url + request.url, { method: "POST", headers, body: await buffer(request) });
    proxy.posts += 1;
    response.writeHead(proxy.posts === 1 ? 503 : reply.status, { "content-type": "application/json" });
    response.end(await reply.text());
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  test.after(() => listener.close().closeAllConnections());
  proxy.url = `http://127.0.0.1:${listener.address().port}`;
  return proxy;
}

/** Calls `check` until its assertions hold, for what the server puts together in the background. */
export async function eventually(check, seconds = 20) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof assert.AssertionError) || Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

export function byName(things) {
  return Object.fromEntries(things.map((thing) => [thing.name, thing]));
}

/** A GIF of one pixel as a data URL. Its colours are random, so each has to be uploaded. */
export function newImage() {
  const header = Buffer.from("47494638396101000100800000", "hex");
  const pixel = Buffer.from("2c00000000010001000002024401003b", "hex");
  return `data:image/gif;base64,${Buffer.concat([header, randomBytes(6), pixel]).toString("base64")}`;
}

export function questionAbout(image) {
  const content = [
    { type: "text", text: "What is this?" },
    { type: "image_url", image_url: { url: image } },
  ];
  return [{ role: "user", content }];
}

export function imagesIn(span) {
  const blocks = span.input.flatMap((message) => message.blocks);
  return blocks.filter((block) => block.kind === "image").map((block) => block.text);
}
