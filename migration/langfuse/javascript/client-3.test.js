// The older `langfuse` package, which sends events to /api/public/ingestion.

import assert from "node:assert/strict";
import { after, afterEach, describe, test } from "node:test";
import { Langfuse } from "langfuse-3";
import { Server, byName, imagesIn, lossyProxy, newImage, questionAbout } from "./support.js";

const server = await Server.start();
const settings = { publicKey: "pk-lf-any", secretKey: server.key, baseUrl: server.url, requestTimeout: 60_000 };
const langfuse = new Langfuse(settings);
const errors = [];
langfuse.on("error", (error) => errors.push(error));
langfuse.on("warning", (warning) => errors.push(warning));

/** The client's ids are any strings, so tellwhy may know the trace by another. Its link tells which. */
const ourId = (trace) => server.openedBy(trace.getTraceUrl(), "traces");

describe("langfuse 3", () => {
  afterEach(() => assert.deepEqual(errors.splice(0), []));
  after(async () => {
    await langfuse.shutdownAsync();
    await server.stop();
  });

  test("creates and updates, with ids of any form, make one trace", async () => {
    const trace = langfuse.trace({ id: "flow_17:run-3", name: "answer", userId: "u-1", tags: ["beta"] });
    const chain = trace.span({ id: "1", name: "chain" });
    const call = chain.generation({ id: "2", name: "call", model: "gpt-4o-mini", input: "Where is my order?" });
    await langfuse.flushAsync();
    call.end({ output: "On its way.", usage: { promptTokens: 120, completionTokens: 30, totalTokens: 150 } });
    chain.end({ level: "ERROR", statusMessage: "The index is down." });
    trace.update({ sessionId: "s-1" });
    call.score({ name: "relevance", value: 0.5 });
    trace.score({ name: "tone", value: "friendly" });
    await langfuse.flushAsync();

    const [ours] = (await server.get(["traces"], { where: "tag=beta" })).traces;
    assert.equal(ours.trace_id, await ourId(trace));
    assert.deepEqual([ours.name, ours.user_id, ours.session_id, ours.span_count], ["answer", "u-1", "s-1", 3]);
    assert.deepEqual([ours.input_tokens, ours.output_tokens], [120, 30]);
    const spans = await server.spans(ours.trace_id);
    assert.equal(spans.call.parent_span_id, spans.chain.span_id);
    assert.equal(spans.chain.error_message, "The index is down.");
    const { relevance, tone } = byName(await server.scores(ours.trace_id));
    assert.deepEqual([relevance.value, relevance.span_id, tone.label], [0.5, spans.call.span_id, "friendly"]);
  });

  test("a retry doubles nothing", async (context) => {
    const proxy = await lossyProxy(server, context);
    const unlucky = new Langfuse({ ...settings, baseUrl: proxy.url, fetchRetryDelay: 10 });
    const trace = unlucky.trace({ id: "sent-twice", name: "answer" });
    trace.generation({ name: "call", model: "gpt-4o-mini", usage: { input: 10, output: 5 } });
    trace.score({ name: "helpful", value: 1 });
    await unlucky.shutdownAsync();

    assert.equal(proxy.posts, 2);
    const ours = await server.get(["traces", await server.openedBy(`${server.url}/trace/sent-twice`, "traces")]);
    assert.deepEqual([ours.span_count, ours.input_tokens], [2, 10]);
    assert.equal((await server.scores(ours.trace_id)).length, 1);
  });

  test("an image is kept, though its upload holds the create back until after the update", async () => {
    const image = newImage();
    const trace = langfuse.trace({ name: "answer" });
    trace.generation({ name: "call", input: questionAbout(image), output: "…" }).end({ output: "A dot." });
    await langfuse.flushAsync();

    const { call } = await server.spans(await ourId(trace));
    assert.deepEqual([imagesIn(call), call.output[0].text], [[image], "A dot."]);
  });

  test("a chat prompt comes back as created", async () => {
    const messages = [
      { type: "chatmessage", role: "system", content: "You help with {{product}}." },
      { type: "placeholder", name: "history" },
    ];
    const config = { model: "gpt-4o-mini", temperature: 0.2 };
    await langfuse.createPrompt({ name: "flows/support", type: "chat", prompt: messages, config, isActive: true });

    const prompt = await langfuse.getPrompt("flows/support", undefined, { type: "chat" });
    assert.deepEqual([prompt.prompt, prompt.config], [messages, config]);
    assert.equal((await server.get(["prompts", "flows/support"], { label: "production" })).model, "gpt-4o-mini");
  });

  test("linked traces are our experiment", async () => {
    await langfuse.createDataset("capitals");
    await langfuse.createDatasetItem({ datasetName: "capitals", input: "France", expectedOutput: "Paris" });
    await langfuse.createDatasetItem({ datasetName: "capitals", input: "Peru", expectedOutput: "Lima" });
    for (const item of (await langfuse.getDataset("capitals")).items) {
      const trace = langfuse.trace({ name: "answer", input: item.input, output: "Paris" });
      await item.link(trace, "by-link");
      trace.score({ name: "right", value: Number(item.expectedOutput === "Paris") });
    }
    await langfuse.flushAsync();

    await server.waitForRuns("by-link", { France: ["Paris", { right: 1 }], Peru: ["Paris", { right: 0 }] });
  });
});
