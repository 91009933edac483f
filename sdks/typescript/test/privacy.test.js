import assert from "node:assert/strict";
import { test } from "node:test";
import { trace } from "@opentelemetry/api";
import fc from "fast-check";
import * as tellwhy from "tellwhy";
import { Privacy } from "../dist/privacy.js";
import { toText } from "../dist/values.js";
import { run, startCollector, startServer } from "./support.js";

const SECRET = "ZEBRA-12345";
const server = await startServer();

async function requestWithTheSecretEverywhere() {
  const template = { id: "faq", messages: [{ role: "user", content: "{context}\n{q}" }] };
  const made = tellwhy.request({ input: { [SECRET]: JSON.stringify({ inner: `\n${SECRET}` }) } }, (request) => {
    const chunks = tellwhy.retrieve({ query: SECRET }, (search) =>
      search.found([{ id: "doc", text: SECRET, score: 0.5 }]),
    );
    const { messages, hash } = tellwhy.assemble(template, chunks, { variables: { q: SECRET } });
    tellwhy.inference({ model: "gpt-4o-mini", messages }, (call) => {
      call.output(SECRET);
      call.usage({ input: 8, output: 4 });
    });
    const links = [{ context: request.span.spanContext(), attributes: { why: SECRET } }];
    const foreign = trace.getTracer("library").startSpan("foreign", { attributes: { a: [SECRET] }, links });
    foreign.recordException(new Error(SECRET));
    foreign.setStatus({ code: 2, message: SECRET }).end();
    tellwhy.score("tone", 1, { reason: SECRET });
    return { traceId: request.traceId, hash };
  });
  tellwhy.feedback(made.traceId, true, { reason: SECRET });
  assert.ok(await tellwhy.flush(60_000));
  return made;
}

test("what leaves the process", async (t) => {
  const redact = (text) => text.replace(/\bZEBRA-\d+/g, "[ID]");
  for (const [settings, leaks] of [
    [{}, true],
    [{ redact }, false],
    [{ capture: "hashes" }, false],
  ]) {
    const collector = await startCollector(t);
    tellwhy.init({ url: collector.url, ...settings });
    await requestWithTheSecretEverywhere();
    assert.deepEqual([tellwhy.stats().sent, collector.bytes.includes(SECRET)], [6, leaks]);
  }
});

test("redaction leaves structure and names", async () => {
  tellwhy.init({ url: server.url, redact: (text) => text.replace(/\d+/g, '"') });
  const { traceId, hash } = await requestWithTheSecretEverywhere();
  const { "llm.inference": call, "context.assemble": assembly } = await server.named(traceId);
  assert.deepEqual([call.model, call.output[0].text, assembly.assembled_prompt_hash], ["gpt-4o-mini", 'ZEBRA-"', hash]);
});

test("hashes alone still bill and diff", async () => {
  tellwhy.init({ url: server.url, capture: "hashes" });
  const { traceId, hash } = await requestWithTheSecretEverywhere();
  const { "llm.inference": call, "retrieval.query": search, foreign } = await server.named(traceId);
  assert.deepEqual([call.assembled_prompt_hash, call.input_tokens, call.cost_basis], [hash, 8, "price_list"]);
  assert.deepEqual([search.hits[0].doc_id, search.hits[0].score, foreign.error], ["doc", 0.5, true]);
});

test("a span that cannot be redacted is dropped", async (t) => {
  const collector = await startCollector(t);
  tellwhy.init({ url: collector.url, redact: (text) => (text === SECRET ? assert.fail() : text) });
  for (const input of [SECRET, "harmless"]) tellwhy.span({ name: "step", input }, () => {});
  assert.equal(await tellwhy.flush(60_000), false);
  assert.deepEqual([tellwhy.stats(), collector.bytes.includes(SECRET)], [{ sent: 1, dropped: 1, waiting: 0 }, false]);
});

test("a cap cuts the long message and keeps the question", async () => {
  tellwhy.init({ url: server.url, maxChars: 2000 });
  const messages = [
    { role: "system", content: "long ".repeat(9000) },
    { role: "user", content: "Why?" },
  ];
  const [call] = await server.spans(tellwhy.inference({ model: "m", messages }, (step) => step.traceId));
  const [system, user] = call.input.map(({ text }) => text);
  assert.deepEqual([system.endsWith("…[cut]"), system.length < 2000, user], [true, true, "Why?"]);
});

test("no text passes the cap", () => {
  const long = fc.string({ maxLength: 300, size: "max" });
  const holds = (text, cap) => {
    const sent = new Privacy(false, undefined, cap).attributes({ text }).text;
    assert.ok(text.length <= cap ? sent === text : sent.length <= cap);
  };
  fc.assert(fc.property(fc.oneof(long, fc.array(long).map(JSON.stringify)), fc.nat(400), holds), { seed: 1 });
});

const hide = (text) => text.replaceAll(SECRET, "[ID]");

test("a structured value is treated as its JSON is", () => {
  const values = [{ [SECRET]: 1 }, [{ b: SECRET }], [SECRET, "x".repeat(500)], Array(9).fill("x".repeat(60))];
  for (const privacy of [new Privacy(true, undefined, 200), new Privacy(false, hide, 200)]) {
    for (const value of values) {
      const sent = Object.entries(privacy.attributes({ key: value })).map(([key, each]) => [key, toText(each)]);
      assert.deepEqual(Object.fromEntries(sent), privacy.attributes({ key: JSON.stringify(value) }));
    }
  }
});

test("the resource does not leak", async (t) => {
  for (const settings of [`{ redact: (text) => text.replace("${SECRET}", "[ID]") }`, '{ capture: "hashes" }']) {
    const collector = await startCollector(t);
    const program = `import * as tellwhy from "tellwhy"; tellwhy.init(${settings}); tellwhy.span("step", () => {});`;
    const resource = `service.name=shop,process.command_line=app%20--password%20${SECRET}`;
    await run(program, { TELLWHY_URL: collector.url, OTEL_RESOURCE_ATTRIBUTES: resource });
    assert.deepEqual([collector.bytes.includes("shop"), collector.bytes.includes(SECRET)], [true, false]);
  }
});
