import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import * as tellwhy from "tellwhy";
import { startServer } from "./support.js";

const server = await startServer();

const leaf = tellwhy.observe((number) => number * 2, { name: "leaf" });
const words = tellwhy.observe(async function* words() {
  yield "one ";
  await tick();
  leaf(1);
  yield "two";
});
const texts = ({ attributes }) => [attributes["input.value"], attributes["output.value"]];
const traced = (body) => tellwhy.span("root", async (root) => (await body(), root.traceId));

test("arguments, results and errors", async () => {
  const order = {
    days: 1,
    find: tellwhy.observe(
      function () {
        return { days: leaf(this.days) };
      },
      { name: "track", kind: "tool" },
    ),
  };
  const hidden = tellwhy.observe((password) => password, { name: "hidden", input: false, output: false });
  const broken = tellwhy.observe(async function broken() {
    throw new RangeError("gone");
  });
  const spans = await server.named(
    await traced(async () => {
      assert.deepEqual(order.find(7n, Buffer.from("abc"), new Map([["a", 1]])), { days: 2 });
      assert.equal(hidden("x"), "x");
      await assert.rejects(broken, RangeError);
    }),
  );
  assert.deepEqual(texts(spans.track), ['["7","<3 bytes>",{"a":1}]', '{"days":2}']);
  assert.deepEqual([spans.track.kind, spans.track.actor], ["tool", "track"]);
  assert.equal(spans.leaf.parent_span_id, spans.track.span_id);
  assert.deepEqual(texts(spans.hidden), [undefined, undefined]);
  assert.equal(spans.broken.error_message, "RangeError: gone");
});

test("no value breaks the application or the batch", async () => {
  const cycle = [];
  cycle.push(cycle);
  const hostile = {
    get field() {
      throw new Error();
    },
  };
  const echo = tellwhy.observe((value) => value);
  const spans = await server.spans(
    await traced(() => {
      for (const value of [cycle, hostile, "half \ud800", Symbol("s")]) assert.equal(echo(value), value);
      assert.throws(() =>
        tellwhy.span("odd", () => {
          throw undefined;
        }),
      );
    }),
  );
  const outputs = ["<ref *1> [ [Circular *1] ]", "{ field: [Getter] }", "half \ufffd", "Symbol(s)"];
  assert.deepEqual(
    spans.slice(1, 5).map((span) => texts(span)[1]),
    outputs,
  );
  assert.equal(spans[5].error, true);
});

test("a function keeps its sort, and a client's promise its methods", async () => {
  assert.deepEqual([words.name, words.constructor.name], ["words", "AsyncGeneratorFunction"]);
  class ClientPromise extends Promise {}
  const promise = ClientPromise.resolve("late");
  const spans = await server.named(await traced(() => assert.equal(tellwhy.observe(() => promise)(), promise)));
  assert.equal(texts(spans.anonymous)[1], "late");
});

test("concurrent requests do not mix", async () => {
  const branch = tellwhy.observe(async (number) => (await tick(), leaf(number)), { name: "branch" });
  const traceIds = await Promise.all(
    [0, 1, 2].map((number) => traced(() => Promise.all([branch(number), branch(number)]))),
  );
  for (const [number, traceId] of traceIds.entries()) {
    assert.deepEqual(await server.tree(traceId), [">root", "branch>leaf", "branch>leaf", "root>branch", "root>branch"]);
    assert.deepEqual(
      (await server.spans(traceId)).slice(1).map((span) => texts(span)[1]),
      Array(4).fill(`${number * 2}`),
    );
  }
});

test("a generator keeps its spans to itself, also when it is read after its request", async () => {
  let body;
  const traceId = await traced(() => (body = words()));
  await traced(async () => {
    for await (const word of body) leaf(word.length);
  });
  assert.deepEqual(await server.tree(traceId), [">root", "root>words", "words>leaf"]);
  assert.equal(texts((await server.named(traceId)).words)[1], "one two");
});

test("a generator takes values and errors, and returns", async () => {
  const echo = tellwhy.observe(function* echo() {
    try {
      yield yield "ready";
    } catch {
      return "done";
    }
  });
  const spans = await server.named(
    await traced(() => {
      const talk = echo();
      const said = [talk.next(), talk.next("hello"), talk.throw(new Error())];
      assert.deepEqual(
        said.map(({ value }) => value),
        ["ready", "hello", "done"],
      );
    }),
  );
  assert.equal(spans.echo.error, false);
});

test("a generator that is left or dropped ends its span", async () => {
  const traceId = await traced(async () => {
    for await (const word of words()) if (word) break;
    await words().next();
  });
  for (let round = 0; round < 5; round++) {
    globalThis.gc();
    await tick();
  }
  const ends = (await server.spans(traceId))
    .slice(1)
    .map((span) => [texts(span)[1], span.attributes["tellwhy.abandoned"]]);
  assert.deepEqual(ends, Array(2).fill(["one ", true]));
});

test("headers carry a trace to another service", async () => {
  let headers;
  const traceId = await traced(() => {
    headers = tellwhy.headers();
    tellwhy.span("framework", () => tellwhy.request({ headers }, () => {}));
  });
  tellwhy.request({ headers: new Headers(headers) }, () => {});
  tellwhy.request({ headers: { Traceparent: headers.traceparent } }, () => {});
  const tree = [
    ">root",
    "framework>request.lifecycle",
    "root>framework",
    "root>request.lifecycle",
    "root>request.lifecycle",
  ];
  assert.deepEqual(await server.tree(traceId), tree);
});
