import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import * as tellwhy from "tellwhy";
import { canonical } from "../dist/canonical.js";
import { startServer } from "./support.js";

const { vectors } = JSON.parse(readFileSync(new URL("../../prompt-hashes.json", import.meta.url)));
const server = await startServer();

test("each vector has its hash", () => {
  assert.deepEqual(
    vectors.map(({ name, messages }) => [name, tellwhy.promptHash(messages)]),
    vectors.map(({ name, hash }) => [name, hash]),
  );
});

test("the server hashes what `inference` sends as it does the canonical text", async () => {
  const traceId = tellwhy.request({}, (request) => {
    for (const vector of vectors) {
      const plain = vector.canonical.map(({ role, text }) => ({ role, content: text }));
      tellwhy.inference({ model: "m", sampleGroup: vector.name }, (call) =>
        call.set({ "gen_ai.input.messages": plain }),
      );
      tellwhy.inference({ model: "m", sampleGroup: vector.name, messages: vector.messages }, () => {});
    }
    return request.traceId;
  });
  const hashes = await server.sql(`SELECT count(prompt_hash), count(DISTINCT prompt_hash) AS different FROM spans
    WHERE trace_id = '${traceId}' AND kind = 'llm' GROUP BY attributes['sample_group']`);
  assert.deepEqual(hashes, Array(vectors.length).fill([2, 1]));
});

// A block's hash, and the stand-in for an attribute in SQL, are one HMAC: of canonical and of exact text.
test("the server makes the same canonical form of broken JSON", async () => {
  const pieces =
    '{"b": |{ "a":|, "c" :|"x  y"|"|\\|\\u|\\ud83d|\\ude00|[|[ |]|}|}|,|1.0|-0|2e2|1e999|tru|null| |\xa0|e\u0301'.split(
      "|",
    );
  const broken = fc.array(fc.constantFrom(...pieces, '{"z": 1.0, "y": [2, 3]}', "\ufeff"), {
    maxLength: 14,
    size: "max",
  });
  const texts = [
    ...fc.sample(broken, { seed: 1, numRuns: 1200 }).map((chosen) => `${chosen.join("")}.`),
    ...fc.sample(fc.double(), { seed: 1, numRuns: 300 }).map((number) => `[${number}]`),
    ...[126, 127, 128].map((depth) => `${"[".repeat(depth)}{"b": 1, "a": 2}${"]".repeat(depth)}`),
  ];
  const traceId = tellwhy.request({}, (request) => {
    for (const text of texts) {
      const messages = [{ role: "assistant", tool_calls: [{ name: "t", arguments: text }] }];
      tellwhy.inference({ model: "m", messages }, (call) => call.set({ ours: canonical(text) }));
    }
    return request.traceId;
  });
  const ours = new Map(await server.sql(`SELECT span_id, attributes['ours'] FROM spans WHERE trace_id = '${traceId}'`));
  const calls = (await server.spans(traceId))
    .slice(1)
    .map((span) => ({ id: span.span_id, ...span.input[0].blocks[0] }));
  assert.equal(calls.length, texts.length);
  assert.deepEqual(
    calls.filter(({ id, hash }) => ours.get(id) !== `text:${hash}`).map(({ text }) => text),
    [],
  );
});

test("how JSON is written does not matter", () => {
  const objects = fc.dictionary(fc.string(), fc.jsonValue(), { minKeys: 1 });
  const sameHash = (value) => {
    const reversed = Object.fromEntries(Object.entries(value).reverse());
    const [one, other] = [`See ${JSON.stringify(value)}.`, `\r\nSee  ${JSON.stringify(reversed, null, 2)}. `];
    assert.equal(tellwhy.promptHash([one]), tellwhy.promptHash([other]));
  };
  fc.assert(fc.property(objects, sameHash), { seed: 1 });
});
