// What a call asked for, and what it used.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import OpenAI from "openai";
import * as tellwhy from "tellwhy";
import { QUESTION, startServer } from "./support.js";

const server = await startServer();

const { cases } = JSON.parse(readFileSync(new URL("../../request-parameters.json", import.meta.url)));
// Gemini behind an OpenAI-compatible API: 900 thinking tokens show only in the total.
const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 915, new: { image_tokens: 3, unit: "tile" } };
const REPLY = { id: "r1", service_tier: "flex", choices: [{ message: { content: "Soon." } }], usage };

const called = (options, body = () => {}) =>
  tellwhy.inference({ model: "m", ...options }, (call) => (body(call), call));

function parameters(call) {
  const sent = Object.entries(call.span.attributes).filter(([key]) => /^gen_ai\.request\.(?!model$)/.test(key));
  const opened = (value) => (/^[[{]/.test(value) ? JSON.parse(value) : value);
  return Object.fromEntries(sent.map(([key, value]) => [key.replace("gen_ai.request.", ""), opened(value)]));
}

for (const each of cases) {
  test(`every parameter is recorded, and nothing private: ${each.name}`, () => {
    assert.deepEqual(parameters(called(each.request)), each.parameters);
  });
}

test("a client's own objects are not parameters", () => {
  const given = { topP: 0.5, maxTokens: 9, session: new OpenAI({ apiKey: "secret" }), onFinish() {} };
  assert.deepEqual(parameters(called(given)), { top_p: 0.5, max_tokens: 9 });
});

test("a whole request gives its whole prompt", async () => {
  for (const asked of [
    { system: "Be brief.", messages: QUESTION },
    { instructions: "Be brief.", input: "Where is my order?" },
    { config: { systemInstruction: { parts: [{ text: "Be brief." }] } }, contents: ["Where is my order?"] },
  ]) {
    const [{ input }] = await server.spans(called(asked).traceId);
    assert.deepEqual(
      input.map(({ role, text }) => `${role}: ${text}`),
      ["system: Be brief.", "user: Where is my order?"],
    );
  }
});

test("the base URL gives only a host and a port", () => {
  for (const [baseUrl, ...address] of [
    [new URL("https://api.openai.com/v1"), "api.openai.com", 443],
    ["http://name:password@[::1]:8000/v1?key=secret", "::1", 8000],
    ["localhost:11434", "localhost", 11434],
  ]) {
    const call = called({ baseUrl });
    assert.deepEqual([call.span.attributes["server.address"], call.span.attributes["server.port"]], address);
    assert.deepEqual(parameters(call), {});
  }
});

test("the whole usage is recorded", () => {
  const { attributes } = called({}, (call) => call.response(REPLY)).span;
  assert.deepEqual([JSON.parse(attributes["gen_ai.usage.raw"]), attributes["gen_ai.usage.total_tokens"]], [usage, 915]);
});

test("thinking that shows only in the total is billed", async () => {
  const call = called({ model: "gemini-2.5-flash", messages: QUESTION }, (call) => call.response(REPLY));
  assert.equal((await server.spans(call.traceId))[0].output_tokens, 905);
});

test("a stream's usage is merged", () => {
  const start = { input_tokens: 7, cache_creation: { ephemeral_1h_input_tokens: 2 }, service_tier: "priority" };
  const end = { input_tokens: null, output_tokens: 9, server_tool_use: { web_search_requests: 1 } };
  const events = [
    { type: "message_start", message: { usage: { ...start, output_tokens: 1 } } },
    { type: "message_delta", usage: end },
  ];
  const { attributes } = called({}, (call) => [...call.stream(events)]).span;
  assert.deepEqual(JSON.parse(attributes["gen_ai.usage.raw"]), { ...end, ...start });
  assert.equal(attributes["gen_ai.response.service_tier"], "priority");
});

test("the usage of another shape", () => {
  const stated = { input: 1, output: 2, total: 9, raw: { thoughtsTokenCount: 6 }, serviceTier: "batch" };
  const { attributes } = called({}, (call) => call.usage(stated)).span;
  assert.deepEqual(
    ["usage.total_tokens", "usage.raw", "response.service_tier"].map((key) => attributes[`gen_ai.${key}`]),
    [9, '{"thoughtsTokenCount":6}', "batch"],
  );
});

test("hashes alone keep what is priced, and the choices", async () => {
  tellwhy.init({ url: server.url, capture: "hashes" });
  const asked = {
    baseUrl: "http://gpu:8000",
    reasoning_effort: "high",
    thinking: { budget_tokens: 64 },
    stop: "Smith",
  };
  const { traceId } = called(asked, (call) => call.response(REPLY));
  const [[keys]] = await server.sql(`SELECT map_keys(attributes) FROM spans WHERE trace_id = '${traceId}'`);
  const missing = [
    "gen_ai.usage.raw",
    "gen_ai.usage.total_tokens",
    "gen_ai.response.service_tier",
    "server.address",
    "server.port",
    "gen_ai.request.reasoning_effort",
    "gen_ai.request.thinking.budget_tokens",
    "sha256.gen_ai.request.stop",
  ].filter((key) => !keys.includes(key));
  assert.deepEqual(missing, []);
});
