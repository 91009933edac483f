import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { assemble, promptHash } from "tellwhy";

const FAQ = {
  id: "faq",
  messages: [
    { role: "system", content: "Use:\n\n{context}" },
    { role: "user", content: "{q}" },
  ],
};
const TWICE = { id: "twice", messages: [{ role: "user", content: "{context} {q} {context}" }] };
const variables = { q: "Why?" };

const words = (text) => text.split(/\s+/).filter(Boolean).length;
// Neither the sum of its parts, nor growing with them.
const uneven = (text) => text.length + (text.length % 7);

test("a prompt is within budget, and accounts for each chunk", () => {
  const holds = (template, texts, budget, countTokens) => {
    const chunks = texts.map((text, index) => ({ id: `d${index}`, text, index }));
    const { messages, kept, dropped, tokens, hash } = assemble(template, chunks, { budget, variables, countTokens });
    assert.equal(
      tokens,
      messages.reduce((total, { content }) => total + countTokens(content), 0),
    );
    assert.ok(tokens <= budget);
    assert.deepEqual(
      kept,
      chunks.filter((chunk) => !dropped.includes(chunk)),
    );
    assert.equal(kept.length + dropped.length, chunks.length);
    assert.ok(messages[0].content.includes(kept.map(({ id, text }) => `[${id}] ${text}`).join("\n\n")));
    assert.equal(hash, promptHash(messages));
    assert.equal(dropped.length > 0, assemble(template, chunks, { variables, countTokens }).tokens > budget);
  };
  const texts = fc.array(fc.string({ maxLength: 60, size: "max" }));
  const inputs = [
    fc.constantFrom(FAQ, TWICE),
    texts,
    fc.integer({ min: 20, max: 300 }),
    fc.constantFrom(words, uneven),
  ];
  fc.assert(fc.property(...inputs, holds), { seed: 1, numRuns: 300 });
});

test("a chunk that is too long makes way for the next", () => {
  const chunks = ["one", "long ".repeat(50), "two"].map((text) => ({ id: "d", text }));
  assert.deepEqual(assemble(FAQ, chunks, { budget: 10, variables, countTokens: words }).dropped, [chunks[1]]);
});

test("history counts, and braces in values stay", () => {
  const options = {
    variables: { q: "{context} $&" },
    history: [{ role: "assistant", content: "No {q}" }],
    countTokens: words,
  };
  const { messages, tokens } = assemble(FAQ, [{ id: "a", text: "{q}" }], options);
  assert.deepEqual(
    messages.map(({ content }) => content),
    ["Use:\n\n[a] {q}", "No {q}", "{context} $&"],
  );
  assert.equal(tokens, 7);
});

test("mistakes are named", () => {
  assert.throws(() => assemble(FAQ), /no value for \{q}/);
  assert.throws(() => assemble(FAQ, [], { budget: 1, variables }), /takes 3 tokens of a budget of 1/);
  assert.throws(() => assemble({ id: "bare", messages: [] }, [{ id: "a", text: "one" }]), /has no \{context}/);
});
