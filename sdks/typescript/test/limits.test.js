// A long chat passes OpenTelemetry's limit of 128 attributes a span.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run, startProvider, startServer } from "./support.js";

const [server, provider] = [await startServer(), await startProvider()];

const IMPORTS = `
  import { trace } from "@opentelemetry/api";
  import { BasicTracerProvider } from "@opentelemetry/sdk-trace-base";
  import * as tellwhy from "tellwhy";`;
const ownProvider = (limits = "{}") => `trace.setGlobalTracerProvider(
  new BasicTracerProvider({ spanLimits: ${limits}, spanProcessors: [tellwhy.spanProcessor()] }));`;

for (const [whose, setUp] of [
  ["our", ""],
  ["the application's", ownProvider()],
]) {
  test(`on ${whose} provider a long chat keeps its counts and its answer`, async () => {
    const program = `${IMPORTS} ${setUp}
      import { OpenAIInstrumentation } from "@arizeai/openinference-instrumentation-openai";
      import OpenAI from "openai";
      tellwhy.init();
      new OpenAIInstrumentation().manuallyInstrument(OpenAI);
      const messages = Array.from({ length: 200 }, (_, number) => ({ role: "user", content: "Message " + number }));
      await tellwhy.request({}, async (request) => {
        const client = new OpenAI({ baseURL: "${provider.url}", apiKey: "none" });
        await client.chat.completions.create({ model: "gpt-4o-mini", messages });
        console.log(request.traceId);
      });`;
    const [, call] = await server.spans((await run(program, { TELLWHY_URL: server.url })).stdout);
    assert.deepEqual([call.input_tokens, call.output_tokens, call.input.length], [11, 9, 200]);
    assert.equal(call.output[0].blocks[0].text, "On its way.");
  });
}

for (const [setUp, variables, kept] of [
  ["", {}, "300 300 300 300 300"],
  ["", { OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: "9", OTEL_SPAN_EVENT_COUNT_LIMIT: "128" }, "9 128 300 300 300"],
  [ownProvider(), { OTEL_ATTRIBUTE_COUNT_LIMIT: "128" }, "128 300 128 300 128"],
  [ownProvider("{ linkCountLimit: 5 }"), {}, "300 300 300 5 300"],
]) {
  test(`only a limit that the user chose holds: ${kept}`, async () => {
    const program = `${IMPORTS} ${setUp}
      tellwhy.init({ export: false });
      const attributes = Object.fromEntries(Array.from({ length: 300 }, (_, number) => ["a" + number, number]));
      const span = trace.getTracer("app").startSpan("crowded", { attributes });
      for (let n = 0; n < 300; n++) span.addEvent("event", attributes).addLink({ context: span.spanContext(), attributes });
      const parts = [span.attributes, span.events, span.events[0].attributes, span.links, span.links[0].attributes];
      console.log(parts.map((part) => Object.keys(part).length).join(" "));`;
    assert.equal((await run(program, variables)).stdout.trim(), kept);
  });
}
