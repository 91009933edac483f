// The real server, a model provider and a collector, all on loopback.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { after, beforeEach } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import * as tellwhy from "tellwhy";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
export const QUESTION = [{ role: "user", content: "Where is my order?" }];
export const execute = promisify(execFile);

const BINARY = process.env.TELLWHY_BIN ?? "tellwhy";
for (const name of Object.keys(process.env)) if (/^(OTEL|TELLWHY)_/.test(name)) delete process.env[name];

/** Runs a program of its own, for what a process can do only once. */
export function run(code, variables, cwd = PACKAGE) {
  const options = { cwd, env: { ...process.env, ...variables }, timeout: 120_000 };
  return execute(process.execPath, ["--input-type=module", "--eval", code], options);
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tellwhy-"));
  after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The real server. Before each test this process is set to send to it. */
export async function startServer(...options) {
  let child;
  after(async () => {
    await tellwhy.shutdown();
    child.kill("SIGKILL");
  });
  const data = temporaryFolder();
  const ports = ["--listen", "127.0.0.1:0", "--grpc-listen", "127.0.0.1:0"];
  child = spawn(BINARY, ["serve", "--data", data, ...ports, ...options, "--json"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  await once(child, "spawn");
  const { url, grpc } = JSON.parse((await once(createInterface(child.stdout), "line"))[0]);
  beforeEach(() => tellwhy.init({ service: "tests", url }));

  async function command(...words) {
    assert.ok(await tellwhy.flush(60_000));
    return JSON.parse((await execute(BINARY, ["--data", data, "--json", ...words], { maxBuffer: 2 ** 28 })).stdout);
  }
  const spans = async (traceId) => (await command("trace", traceId.trim())).spans;
  let adminKey;
  /** As its admin. */
  async function ask(method, route, body) {
    const headers = { "content-type": "application/json", ...(adminKey && { authorization: `Bearer ${adminKey}` }) };
    const response = await fetch(`${url}/api/v1/${route}`, { method, headers, body: JSON.stringify(body) });
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.error);
    return reply;
  }
  return {
    url,
    grpc,
    command,
    ask,
    signal: (name) => child.kill(name),
    /** Gives a key of the role `app`. From then on the server needs one. */
    async requireKeys() {
      adminKey = (await command("keys", "create", "--role", "admin")).key;
      return (await command("keys", "create", "--role", "app")).key;
    },
    /** The last text is the user's message, and any before it the system's. */
    async addPrompt(name, texts, settings) {
      const messages = texts.map((content, place) => ({ role: place < texts.length - 1 ? "system" : "user", content }));
      const definition = { model: "gpt-4o-mini", messages, ...settings };
      return (await ask("POST", "prompts", { name, definition, labels: ["production"] })).version;
    },
    useModel: (model) =>
      command(
        "settings",
        `endpoints.mock.url=${model.url}/v1`,
        "endpoints.mock.models=gpt*",
        "endpoints.mock.calls_a_minute=600000",
      ),
    spans,
    sql: async (query) => (await command("sql", query)).rows.map(Object.values),
    named: async (traceId) => Object.fromEntries((await spans(traceId)).map((span) => [span.name, span])),
    async tree(traceId) {
      const all = await spans(traceId);
      const names = new Map(all.map((span) => [span.span_id, span.name]));
      return all.map((span) => `${names.get(span.parent_span_id) ?? ""}>${span.name}`).sort();
    },
  };
}

async function listen(owner, answer) {
  const server = createServer(async (request, response) => answer(request, await buffer(request), response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  owner.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Keeps the bytes that left the process. It answers once `open` has resolved, with the `refusals` first, and with no
 * `status` hangs up.
 */
export async function startCollector(test) {
  const collector = { status: 200, bytes: "", requests: 0, open: Promise.resolve(), refusals: [], times: [] };
  collector.url = await listen(test, async (request, body, response) => {
    Object.assign(collector, {
      bytes: collector.bytes + body,
      headers: request.headers,
      requests: collector.requests + 1,
    });
    await collector.open;
    collector.times.push(performance.now());
    if (collector.refusals.length > 0) response.writeHead(...collector.refusals.shift()).end();
    else if (collector.status) response.writeHead(collector.status).end(collector.reply);
    else response.destroy();
  });
  return collector;
}

/** Bills an input token for each character of the last message. `failures` counts down for each such message. */
export async function startProvider() {
  const failures = {};
  const url = await listen({ after }, (request, body, response) => {
    const asked = JSON.parse(body);
    const question = asked.input ?? asked.messages.at(-1).content;
    if (failures[question]-- > 0) return response.writeHead(500).end();
    const [whole, events] = APIS[request.url.split("/").at(-1)](
      { id: randomUUID(), model: asked.model },
      question.length,
    );
    response.setHeader("content-type", asked.stream ? "text/event-stream" : "application/json");
    const lines = events.map((event) => `event: ${event.type ?? "chunk"}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end(asked.stream ? lines.join("") : JSON.stringify(whole));
  });
  return { url, failures };
}

/** Answers with the last message, and keeps the `requests`. */
export async function startModel() {
  const requests = [];
  const url = await listen({ after }, (_, body, response) => {
    const asked = JSON.parse(body);
    requests.push(asked);
    const message = { role: "assistant", content: String(asked.messages.at(-1).content) };
    const usage = { prompt_tokens: 1000, completion_tokens: 0, total_tokens: 1000 };
    const choices = [{ index: 0, message, finish_reason: "stop" }];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ id: randomUUID(), model: asked.model, choices, usage }));
  });
  return { url, requests };
}

const [WORDS, ARGUMENTS] = [
  ["On its", " way."],
  ['{"id"', ":7}"],
];
const APIS = {
  completions(head, tokens) {
    const usage = { prompt_tokens: tokens, completion_tokens: 9, prompt_tokens_details: { cached_tokens: 4 } };
    const call = (text) => [{ index: 0, id: "c1", type: "function", function: { name: "track", arguments: text } }];
    const message = { role: "assistant", content: WORDS.join(""), tool_calls: call(ARGUMENTS.join("")) };
    const deltas = [
      { role: "assistant", content: "" },
      ...WORDS.map((content) => ({ content })),
      { tool_calls: call(ARGUMENTS[0]) },
      { tool_calls: [{ index: 0, function: { arguments: ARGUMENTS[1] } }] },
    ];
    const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: "tool_calls" }];
    return [
      { ...head, choices: [{ index: 0, message, finish_reason: "tool_calls" }], usage },
      [...choices.map((choice) => ({ ...head, choices: [{ index: 0, ...choice }] })), { ...head, choices: [], usage }],
    ];
  },
  responses(head, tokens) {
    const output = [
      { type: "message", role: "assistant", content: [{ type: "output_text", text: WORDS.join("") }] },
      { type: "function_call", call_id: "c1", name: "track", arguments: ARGUMENTS.join("") },
    ];
    const usage = { input_tokens: tokens, output_tokens: 9, input_tokens_details: { cached_tokens: 4 } };
    const events = [
      { type: "response.created", response: { ...head, output: [] } },
      ...WORDS.map((delta) => ({ type: "response.output_text.delta", delta })),
      ...ARGUMENTS.map((delta) => ({ type: "response.function_call_arguments.delta", delta })),
      { type: "response.completed", response: { ...head, output, usage } },
    ];
    return [events.at(-1).response, events];
  },
  messages(head, tokens) {
    const usage = { input_tokens: tokens - 4, cache_read_input_tokens: 4, output_tokens: 9 };
    const call = { type: "tool_use", id: "c1", name: "track", input: { id: 7 } };
    const message = { ...head, type: "message", role: "assistant" };
    const delta = (index, delta) => ({ type: "content_block_delta", index, delta });
    const events = [
      { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ...WORDS.map((text) => delta(0, { type: "text_delta", text })),
      { type: "content_block_start", index: 1, content_block: { ...call, input: {} } },
      ...ARGUMENTS.map((partial_json) => delta(1, { type: "input_json_delta", partial_json })),
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 9 } },
      { type: "message_stop" },
    ];
    return [
      { ...message, content: [{ type: "text", text: WORDS.join("") }, call], stop_reason: "tool_use", usage },
      events,
    ];
  },
};
