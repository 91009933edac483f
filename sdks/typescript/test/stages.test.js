import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import * as tellwhy from "tellwhy";
import { startServer } from "./support.js";

const server = await startServer();

test("the server reads all nine stages", async () => {
  const chunks = [
    { id: "refunds", text: "Refunds take five days.", score: 0.9, index: 2 },
    { id: "terms", text: "Terms. ".repeat(99), score: 0.4, index: 0 },
  ];
  const messages = [
    { role: "system", content: "Use:\n\n{context}" },
    { role: "user", content: "{q}" },
  ];
  const who = { tenant: "acme", user: "u1", session: "s1", feature: "help", intent: "refund" };
  const { traceId, hash } = tellwhy.request({ ...who, flags: { rerank: true } }, (request) => {
    tellwhy.route({ model: "gpt-4o-mini", temperature: 0.2, stop: ["\n"] });
    tellwhy.retrieve({ query: "refund", version: "index-3", topK: 2 }, (search) => search.found(chunks.toReversed()));
    tellwhy.rerank({ model: "minilm" }, (ranking) => ranking.found(chunks));
    const prompt = tellwhy.assemble({ id: "faq", version: "7", messages }, chunks, {
      budget: 50,
      variables: { q: "How long?" },
    });
    tellwhy.inference({ model: "gpt-4o-mini", messages: prompt.messages }, (call) =>
      call.usage({ input: 20, output: 3 }),
    );
    assert.throws(() => tellwhy.validate({ schema: "answer-1" }, () => JSON.parse("no")), SyntaxError);
    tellwhy.judge({ name: "faithfulness", model: "gpt-4o", rubric: "r2" }, (judgement) => judgement.score(0.75));
    tellwhy.audit({ capture: "full", retentionDays: 7 });
    request.outcome(true);
    return { traceId: request.traceId, hash: prompt.hash };
  });

  const columns =
    "service, tenant, user_id, session_id, feature, intent, template, template_version, retriever_version";
  const [row] = await server.sql(`SELECT ${columns}, outcome FROM traces WHERE trace_id = '${traceId}'`);
  assert.deepEqual(row, ["tests", ...Object.values(who), "faq", "7", "index-3", true]);
  const spans = await server.named(traceId);
  const kinds = ["chain", "chain", "retriever", "reranker", "chain", "llm", "guardrail", "evaluator", "chain"];
  assert.deepEqual(
    Object.values(spans).map((span) => [span.kind, ...span.problems].join()),
    kinds,
  );
  assert.deepEqual(spans["router.select_model"].settings, {
    model_id: "gpt-4o-mini",
    temperature: "0.2",
    stop: '["\\n"]',
  });
  assert.deepEqual(
    spans["retrieval.rank"].hits.map((hit) => `${hit.doc_id} ${hit.score}`),
    ["refunds 0.9", "terms 0.4"],
  );
  const assembly = spans["context.assemble"];
  assert.equal(assembly.assembled_prompt_hash, hash);
  assert.deepEqual(assembly.context_blocks, [{ doc_id: "refunds", chunk_index: 2, token_count: 9 }]);
  const dropped = [{ doc_id: "terms", chunk_index: 0, token_count: 176 }];
  assert.deepEqual(assembly.truncation, { budget_tokens: 50, dropped_blocks: 1, dropped_tokens: 176, dropped });
  const quoted = spans["llm.inference"].input[0].blocks.at(-1);
  assert.deepEqual([quoted.source, quoted.doc_id, quoted.chunk_index], ["retrieved", "refunds", 2]);
  assert.equal(spans["postprocess.validate"].attributes.valid, false);
  const judged = `SELECT value, rubric_id, judge_model_id FROM scores WHERE span_id = '${spans["quality.judge"].span_id}'`;
  assert.deepEqual(await server.sql(judged), [[0.75, "r2", "gpt-4o"]]);
});

test("scores and late feedback", async () => {
  const traceId = tellwhy.request({}, () => (tellwhy.score("tone", "polite"), tellwhy.traceId()));
  const length = `SELECT duration_ms, span_count FROM traces WHERE trace_id = '${traceId}'`;
  const before = await server.sql(length);
  tellwhy.feedback(traceId, false, { reason: "Wrong order." });
  tellwhy.score("accuracy", 0.5, { traceId, source: "human" });
  assert.deepEqual(
    await server.sql(`SELECT name, value, label, source FROM scores WHERE trace_id = '${traceId}' ORDER BY 1`),
    [
      ["accuracy", 0.5, null, "human"],
      ["feedback", 0, null, "user"],
      ["tone", null, "polite", "evaluator"],
    ],
  );
  assert.deepEqual(await server.sql(length), before);
});

for (const capture of ["full", "hashes"]) {
  test(`a score of a session, with capture ${capture}`, async () => {
    tellwhy.init({ url: server.url, capture });
    const sessionId = `chat-${capture}`;
    const traceId = tellwhy.request({ session: sessionId }, (request) => {
      tellwhy.score("resolved", 0.25, { sessionId });
      return request.traceId;
    });
    assert.ok(await tellwhy.flush(60_000));
    tellwhy.score("resolved", 0.75, { sessionId });
    tellwhy.score("tone", 1, { traceId, sessionId });
    assert.deepEqual(await server.sql(`SELECT name FROM scores WHERE trace_id = '${traceId}'`), [["tone"]]);
    const [listed] = (await server.command("sessions", "--where", `session_id=${sessionId}`)).sessions;
    assert.deepEqual([listed.traces, listed.scores], [1, { resolved: 0.75 }]);
  });
}

test("a bad score is left out and named", async () => {
  tellwhy.feedback("not an id", true);
  tellwhy.score("accuracy", undefined, { traceId: "1".repeat(32) });
  tellwhy.score("resolved", 1, { sessionId: " " });
  tellwhy.score("resolved", 1, { sessionId: "chat", spanId: "1".repeat(16) });
  assert.match((await once(process, "warning"))[0].message, /32 hex digits/);
  assert.deepEqual(tellwhy.stats(), { sent: 0, dropped: 0, waiting: 0 });
});
