import assert from "node:assert/strict";
import { test } from "node:test";
import * as tellwhy from "tellwhy";
import { run, startCollector, startServer } from "./support.js";

const server = await startServer();

const ONE_SPAN = `
  import * as tellwhy from "tellwhy";
  tellwhy.init();
  tellwhy.span("step", (step) => console.log(step.traceId));`;

function makeSpans(count, size = 0) {
  for (let made = 0; made < count; made++) tellwhy.span({ name: "step", input: "x".repeat(size) }, () => {});
}

function initWith(variables, url) {
  Object.assign(process.env, variables);
  tellwhy.init({ url });
  for (const name of Object.keys(variables)) delete process.env[name];
}

test("a hanging server blocks nothing, and the buffer is bounded", async (t) => {
  const collector = await startCollector(t);
  let open;
  collector.open = new Promise((resolve) => (open = resolve));
  initWith({ OTEL_BSP_MAX_QUEUE_SIZE: "10", OTEL_EXPORTER_OTLP_TIMEOUT: "100000" }, collector.url);
  makeSpans(1);
  while (collector.requests === 0) assert.equal(await tellwhy.flush(10), false);
  makeSpans(100);
  assert.deepEqual(tellwhy.stats(), { sent: 0, dropped: 90, waiting: 11 });
  open();
  assert.ok(await tellwhy.flush(60_000));
  assert.deepEqual(tellwhy.stats(), { sent: 11, dropped: 90, waiting: 0 });
});

test("the buffer is bounded in size too", async (t) => {
  tellwhy.init({ url: (await startCollector(t)).url });
  makeSpans(100, 1_000_000);
  assert.deepEqual(tellwhy.stats(), { sent: 0, dropped: 68, waiting: 32 });
  await tellwhy.shutdown(60_000);
  assert.deepEqual(tellwhy.stats(), { sent: 32, dropped: 68, waiting: 0 });
});

for (const status of [401, 413, 503, null]) {
  test(`a server that ${status ? `answers ${status}` : "hangs up"} costs only the spans`, async (t) => {
    const collector = Object.assign(await startCollector(t), { status });
    initWith({ OTEL_EXPORTER_OTLP_TIMEOUT: "500" }, collector.url);
    makeSpans(3);
    assert.equal(await tellwhy.flush(60_000), false);
    assert.deepEqual(tellwhy.stats(), { sent: 0, dropped: 3, waiting: 0 });
  });
}

test("exit sends the rest, and an open stream", async () => {
  const program = `${ONE_SPAN}
    globalThis.kept = tellwhy.inference({ model: "m" }, (call) => (console.log(call.traceId), call.stream(["a"])));`;
  const { stdout, stderr } = await run(program, { TELLWHY_URL: server.url, OTEL_BSP_SCHEDULE_DELAY: "600000" });
  const trees = await Promise.all(stdout.trim().split("\n").map(server.tree));
  assert.deepEqual([trees, stderr], [[[">step"], [">llm.inference"]], ""]);
});

for (const [ending, status] of [
  ["throw error", 1],
  ["process.exit(7)", 7],
  ["void tellwhy.flush(); await new Promise(setImmediate); process.exit(7)", 7],
]) {
  test(`what waits is sent, redacted, after: ${ending}`, async () => {
    const program = `
      import * as tellwhy from "tellwhy";
      tellwhy.init({ service: "job", redact: (text) => text.replace("secret", "***") });
      let id;
      try {
        tellwhy.request({ input: "a secret" }, (request) => {
          console.log((id = request.traceId));
          tellwhy.span("step", () => JSON.parse("{"));
        });
      } catch (error) {
        tellwhy.feedback(id, false);
        ${ending};
      }`;
    const variables = { TELLWHY_URL: server.url, OTEL_BSP_SCHEDULE_DELAY: "600000" };
    const { code, stdout } = await run(program, variables).catch((failure) => failure);
    assert.equal(code, status);
    assert.deepEqual(await server.tree(stdout), [">request.lifecycle", "request.lifecycle>step"]);
    const { service, attributes, error } = (await server.named(stdout))["request.lifecycle"];
    assert.deepEqual([service, attributes["input.value"], error], ["job", "a ***", true]);
    assert.deepEqual(await server.sql(`SELECT value FROM scores WHERE trace_id = '${stdout.trim()}'`), [[0]]);
  });
}

test("a sudden exit does not wait for a hanging server, and says what it lost", async (t) => {
  const collector = Object.assign(await startCollector(t), { open: new Promise(() => {}) });
  const variables = { TELLWHY_URL: collector.url, OTEL_EXPORTER_OTLP_TIMEOUT: "600000" };
  assert.match((await run(`${ONE_SPAN} process.exit();`, variables)).stderr, /1 spans could not be sent/);
});

test("exit does not try a whole backlog on a hanging server", async (t) => {
  const collector = Object.assign(await startCollector(t), { open: new Promise(() => {}) });
  const program = `${ONE_SPAN} for (let n = 0; n < 1000; n++) tellwhy.span("more", () => {});`;
  const variables = { OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "1", OTEL_EXPORTER_OTLP_TIMEOUT: "500" };
  assert.match((await run(program, { TELLWHY_URL: collector.url, ...variables })).stderr, /could not be sent/);
});

const ownProvider = (processors, settings) => `
  import { trace } from "@opentelemetry/api";
  import { resourceFromAttributes } from "@opentelemetry/resources";
  import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
  import * as tellwhy from "tellwhy";
  const theirs = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(theirs), ${processors}];
  const resource = resourceFromAttributes({ "service.name": "theirs" });
  trace.setGlobalTracerProvider(new BasicTracerProvider({ resource, spanProcessors }));
  tellwhy.init(${settings});
  trace.getTracer("web").startActiveSpan("GET", (span) => (tellwhy.request({}, () => {}), span.end()));
  await trace.getTracerProvider().getDelegate().forceFlush();
  console.log(theirs.getFinishedSpans().map((span) => span.spanContext().traceId).join(" "));`;

test("an existing provider keeps its exporter and resource", async () => {
  const { stdout } = await run(ownProvider("tellwhy.spanProcessor()", '{ release: "v2" }'), {
    TELLWHY_URL: server.url,
  });
  const spans = await server.spans(stdout.split(" ")[1]);
  assert.deepEqual(
    spans.map((span) => `${span.service} ${span.release} ${span.depth}`),
    ["theirs v2 0", "theirs v2 1"],
  );
});

test("a provider without the processor gets the spans, but no promise of privacy", async () => {
  const { stdout, stderr } = await run(ownProvider("", ""), { TELLWHY_URL: server.url });
  assert.match(stdout + stderr, /^(\w{32}) \1\n.*lacks spanProcessor/);
  await assert.rejects(
    run(ownProvider("", '{ capture: "hashes" }'), { TELLWHY_URL: server.url }),
    /capture and redact need/,
  );
});

for (const [protocol, endpoint] of [
  ["http/protobuf", server.url],
  ["grpc", `http://${server.grpc}`],
]) {
  test(`the standard variables, with ${protocol}`, async () => {
    const { stdout } = await run(ONE_SPAN, {
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
      OTEL_SERVICE_NAME: "shop",
      OTEL_RESOURCE_ATTRIBUTES: "service.version=v9",
    });
    const [span] = await server.spans(stdout);
    assert.deepEqual([span.service, span.release], ["shop", "v9"]);
  });
}

test("the standard variable chooses the propagators", async () => {
  const program = `${ONE_SPAN} tellwhy.span("call", () => console.log(Object.keys(tellwhy.headers())));`;
  const runWith = (names) => run(program, { OTEL_TRACES_EXPORTER: "none", OTEL_PROPAGATORS: names });
  assert.match((await runWith("none")).stdout, /\[]/);
  const { stdout, stderr } = await runWith("tracecontext,b3");
  assert.match(stdout + stderr, /traceparent.*b3 is not built in/s);
});

test("the standard ways to switch off", async (t) => {
  const collector = await startCollector(t);
  for (const off of [
    { OTEL_SDK_DISABLED: "true" },
    { OTEL_TRACES_EXPORTER: "none" },
    { OTEL_TRACES_SAMPLER: "always_off" },
  ]) {
    const { stderr } = await run(ONE_SPAN, { TELLWHY_URL: collector.url, ...off });
    assert.deepEqual([stderr, collector.requests], ["", 0]);
  }
});

test("our key goes to our server, and not to another vendor", async (t) => {
  const collector = await startCollector(t);
  const variables = { TELLWHY_KEY: "ours", OTEL_EXPORTER_OTLP_HEADERS: "x-team=theirs" };
  await run(ONE_SPAN, { ...variables, OTEL_EXPORTER_OTLP_ENDPOINT: collector.url });
  assert.deepEqual([collector.headers["x-team"], collector.headers.authorization], ["theirs", undefined]);
  await run(ONE_SPAN, { ...variables, TELLWHY_URL: collector.url });
  assert.equal(collector.headers.authorization, "Bearer ours");
});

test("the console prints a tree and sends nothing", async (t) => {
  const collector = await startCollector(t);
  const program = `
    import * as tellwhy from "tellwhy";
    tellwhy.init({ console: true, redact: (text) => text.replace("secret", "***") });
    tellwhy.request({ input: "a secret\\x1b[2J" }, () => {
      tellwhy.span("plan", () => tellwhy.inference({ model: "m" }, (call) => call.usage({ input: 3 })));
      tellwhy.span("act", () => Promise.reject(new Error("gone"))).catch(() => {});
    });`;
  const { stderr } = await run(program, { TELLWHY_URL: collector.url });
  assert.deepEqual(
    stderr
      .replace(/ {2}[\d.]+ ms/g, "")
      .split("\n")
      .slice(1, -1),
    [
      "└─ request.lifecycle  input=a *** [2J",
      "   ├─ plan",
      "   │  └─ llm.inference  model=m  retry=0  tokens_in=3",
      "   └─ act  error=Error: gone",
    ],
  );
  assert.equal(collector.requests, 0);
});

for (const [listener, ending] of [
  ["", [null, "SIGTERM"]],
  ['process.once("SIGTERM", () => setTimeout(() => process.exit(7), 50));', [7, null]],
]) {
  test(`SIGTERM sends the rest, and ends the process as ${listener ? "its listener says" : "usual"}`, async () => {
    const program = `${listener} ${ONE_SPAN} setInterval(() => {}, 1000); process.kill(process.pid, "SIGTERM");`;
    const variables = { TELLWHY_URL: server.url, OTEL_BSP_SCHEDULE_DELAY: "600000" };
    const { code, signal, stdout } = await run(program, variables).catch((failure) => failure);
    assert.deepEqual([[code, signal], await server.tree(stdout)], [ending, [">step"]]);
  });
}

test("a prompt of a million tokens and a long stream are not cut", async (t) => {
  const collector = await startCollector(t);
  tellwhy.init({ url: collector.url });
  tellwhy.inference({ model: "m", messages: `${"word ".repeat(1_000_000)}last word` }, () => {});
  tellwhy.span("stream", (step) => [...step.stream([...Array(20_000).fill("word "), "last item"])]);
  assert.ok((await tellwhy.flush(60_000)) && /last word.*last item/s.test(collector.bytes));
});
