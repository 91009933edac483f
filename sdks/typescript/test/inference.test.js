import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import * as tellwhy from "tellwhy";
import { QUESTION, run, startProvider, startServer } from "./support.js";

const [server, provider] = [await startServer(), await startProvider()];
const connection = { baseURL: provider.url, apiKey: "none", maxRetries: 0 };
const [openai, anthropic] = [new OpenAI(connection), new Anthropic(connection)];

const model = "gpt-4o-mini";
const asked = { model, messages: QUESTION };
const APIS = {
  chat: (stream) => openai.chat.completions.create({ ...asked, stream }),
  responses: (stream) => openai.responses.create({ model, input: QUESTION[0].content, stream }),
  messages: (stream) => anthropic.messages.create({ ...asked, max_tokens: 50, stream }),
};

const said = (span) => span.output.flatMap(({ blocks }) => blocks.map((block) => [block.name, block.text].join(":")));

async function readAll(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return all;
}

async function callsOf(body) {
  const traceId = await tellwhy.request({}, async (request) => (await body(), request.traceId));
  return (await server.spans(traceId)).slice(1);
}

for (const [api, ask] of Object.entries(APIS)) {
  for (const stream of [false, true]) {
    test(`a reply of ${api} is read${stream ? " from a stream that outlives its function" : ""}`, async () => {
      const calls = await callsOf(async () => {
        const reply = await tellwhy.inference(asked, async (call) =>
          call[stream ? "stream" : "response"](await ask(stream)),
        );
        assert.ok(stream ? (await readAll(reply)).length > 4 : reply.id);
      });
      const [span] = calls;
      assert.deepEqual(said(span), [":On its way.", 'track:{"id":7}']);
      const counts = ["input", "cache_read.input", "output"].map(
        (name) => span.attributes[`gen_ai.usage.${name}_tokens`],
      );
      assert.deepEqual(counts, [18, 4, 9]);
      assert.deepEqual(calls.map((call) => call.input_tokens).filter(Boolean), [18]);
      assert.equal(span.finish_reason, { chat: "tool_calls", messages: "tool_use" }[api] ?? null);
      assert.deepEqual([span.ttft_ms !== null, span.inter_token_ms !== null], [stream, stream]);
      assert.equal(span.attributes["tellwhy.stream.chunks"], stream ? 4 : undefined);
    });
  }
}

test("a stream that is left keeps what came, and hangs up", async () => {
  const reply = await APIS.chat(true);
  const [span] = await callsOf(async () => {
    for await (const chunk of tellwhy.inference(asked, (call) => call.stream(reply)))
      if (chunk.choices[0].delta.content) break;
  });
  assert.deepEqual([said(span), span.estimated, span.error], [[":On its"], true, false]);
  assert.ok(span.attributes["tellwhy.abandoned"] && reply.controller.signal.aborted);
});

test("a stream that fails, and a next attempt with a reply of another shape", async () => {
  async function* failing() {
    yield "On its";
    throw new Error("reset");
  }
  const [failed, next] = await callsOf(async () => {
    await assert.rejects(readAll(tellwhy.inference(asked, (call) => call.stream(failing()))), /reset/);
    tellwhy.inference(asked, (call) => {
      assert.equal(call.response(42), 42);
      call.output("Hello");
      call.usage({ input: 5, output: 2, costUsd: 0.25, finishReason: "length" });
    });
  });
  assert.deepEqual([said(failed), failed.error_message], [[":On its"], "Error: reset"]);
  assert.deepEqual(
    [said(next), next.retry_count, next.finish_reason, Number(next.cost_usd)],
    [[":Hello"], 1, "length", 0.25],
  );
});

test("counts and hashes hold under concurrency and retries", async () => {
  const template = { id: "echo", messages: [{ role: "user", content: "{question}" }] };
  async function answer(number) {
    const [question, stream] = [`Why ${"o".repeat(number)}`, number % 2 === 1];
    provider.failures[question] = number % 3;
    const { messages, hash } = tellwhy.assemble(template, [], { variables: { question } });
    const attempt = async (call) => {
      const reply = await openai.chat.completions.create({ model, messages, stream });
      return stream ? readAll(call.stream(reply)) : call.response(reply);
    };
    for (let tries = 0; tries < 3; tries++)
      if (await tellwhy.inference({ model, messages }, attempt).catch(() => null)) return hash;
  }
  const numbers = [...Array(60).keys()];
  const hashes = await Promise.all(
    numbers.map((n) => tellwhy.request({ feature: "retried", user: `${n}` }, () => answer(n))),
  );
  const rows = await server.sql(`SELECT cast(user_id AS int), sum(input_tokens), count(prompt_hash), max(retry_count),
    count(DISTINCT prompt_hash) AS prompts, max(attributes['assembled_prompt_hash'])
    FROM spans WHERE feature = 'retried' GROUP BY 1 ORDER BY 1`);
  assert.deepEqual(
    rows,
    numbers.map((n) => [n, 4 + n, (n % 3) + 1, n % 3, 1, hashes[n]]),
  );
});

test("beside an instrumentor a call is billed once", async () => {
  const program = `
    import { OpenAIInstrumentation } from "@arizeai/openinference-instrumentation-openai";
    import OpenAI from "openai";
    import * as tellwhy from "tellwhy";
    tellwhy.init();
    new OpenAIInstrumentation().manuallyInstrument(OpenAI);
    const [{ completions }, asked] = [new OpenAI(${JSON.stringify(connection)}).chat, ${JSON.stringify(asked)}];
    await tellwhy.request({}, async (request) => {
      await tellwhy.inference(asked, async (call) => call.response(await completions.create(asked)));
      await tellwhy.inference(asked, async (call) => {
        for await (const _ of call.stream(await completions.create({ ...asked, stream: true })));
      });
      console.log(request.traceId);
    });`;
  const calls = (await server.spans((await run(program, { TELLWHY_URL: server.url })).stdout)).slice(1);
  assert.deepEqual(
    calls.map((call) => call.prompt_hash),
    Array(4).fill(calls[0].prompt_hash),
  );
  assert.deepEqual(calls.map((call) => call.input_tokens).filter(Boolean), [18, 18]);
});
