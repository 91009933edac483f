// What the server refuses for a while is sent again, and what it rejects is counted.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as tellwhy from "tellwhy";
import { run, startCollector, startServer } from "./support.js";

const MIB = 2 ** 20;
const server = await startServer("--max-request-mib", "1");

async function sendOneThrough(t, status, retryAfter) {
  const collector = Object.assign(await startCollector(t), { refusals: [[status, { "retry-after": retryAfter }]] });
  tellwhy.init({ url: collector.url });
  tellwhy.span("step", () => {});
  await tellwhy.flush(60_000);
  return collector.times;
}

for (const status of [429, 502, 503, 504]) {
  test(`${status} is retried, no sooner than the server asks`, async (t) => {
    const [first, second] = await sendOneThrough(t, status, "1");
    assert.deepEqual([tellwhy.stats().sent, second - first >= 1000], [1, true]);
  });
}

for (const status of [400, 500]) {
  test(`${status} is not retried`, async (t) => {
    assert.deepEqual([(await sendOneThrough(t, status, "1")).length, tellwhy.stats().dropped], [1, 1]);
  });
}

test("a batch outlasts an outage longer than one attempt", async (t) => {
  await sendOneThrough(t, 503, "6");
  assert.equal(tellwhy.stats().sent, 1);
});

test("retries do not hold the process open", async (t) => {
  const collector = Object.assign(await startCollector(t), { status: 503 });
  const program = `import * as tellwhy from "tellwhy"; tellwhy.init(); tellwhy.span("step", () => {});`;
  assert.match((await run(program, { TELLWHY_URL: collector.url })).stderr, /spans were dropped/);
});

for (const [records, make] of [
  ["spans", () => tellwhy.span("step", () => {})],
  ["scores", () => tellwhy.feedback("1".repeat(32), true)],
]) {
  test(`${records} that the server rejects are counted, and not retried`, async (t) => {
    // In protobuf: partial_success { rejected: 2, error_message: "too old" }
    const reply = Buffer.from("\x0a\x0b\x08\x02\x12\x07too old");
    const collector = Object.assign(await startCollector(t), { reply });
    const warned = once(process, "warning");
    tellwhy.init({ url: collector.url });
    for (let made = 0; made < 5; made++) make();
    assert.equal(await tellwhy.flush(60_000), false);
    assert.deepEqual([tellwhy.stats(), collector.requests], [{ sent: 3, dropped: 2, waiting: 0 }, 1]);
    assert.match((await warned)[0].message, new RegExp(`rejected some ${records}.*too old`));
  });
}

async function metric(name) {
  const page = await (await fetch(`${server.url}/metrics`)).text();
  return Number(new RegExp(`^tellwhy_${name} (.*)`, "m").exec(page)[1]);
}

/** Four uploads, each one byte short of its end, take all the memory that the server gives to requests. */
async function overload() {
  const headers = { "content-type": "application/x-protobuf", "content-length": MIB };
  const uploads = Array.from({ length: 4 }, () => request(`${server.url}/v1/traces`, { method: "POST", headers }));
  for (const upload of uploads) upload.on("error", () => {}).write(Buffer.alloc(MIB - 1));
  while ((await metric("intake_bytes")) < 4 * MIB) await sleep(20);
  return uploads;
}

for (const [protocol, endpoint] of [
  ["http/protobuf", server.url],
  ["grpc", `http://${server.grpc}`],
]) {
  const variables = { OTEL_EXPORTER_OTLP_PROTOCOL: protocol, OTEL_EXPORTER_OTLP_ENDPOINT: endpoint };

  test(`nothing is lost to overload, with ${protocol}`, { timeout: 120_000 }, async () => {
    const program = `
      import * as tellwhy from "tellwhy";
      tellwhy.init();
      tellwhy.span("step", (step) => console.log(step.traceId));
      await tellwhy.flush(60_000);`;
    const uploads = await overload();
    const refused = await metric("requests_refused_total");
    const sending = run(program, variables);
    while ((await metric("requests_refused_total")) === refused) await sleep(20);
    for (const upload of uploads) upload.destroy();
    assert.deepEqual(await server.tree((await sending).stdout), [">step"]);
  });

  test(`the real server rejects one span, with ${protocol}`, async () => {
    const program = `
      import { trace } from "@opentelemetry/api";
      import * as tellwhy from "tellwhy";
      tellwhy.init();
      trace.getTracer("x".repeat(300_000)).startSpan("its scope is too large").end();
      tellwhy.span("step", () => {});
      console.log(await tellwhy.flush(60_000), JSON.stringify(tellwhy.stats()));`;
    const { stdout, stderr } = await run(program, variables);
    assert.equal(stdout.trim(), 'false {"sent":1,"dropped":1,"waiting":0}');
    assert.match(stderr, /rejected some spans.*resource/);
  });
}
