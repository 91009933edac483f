// The package, installed outside the repository, runs the example and the manual's snippets.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { execute, PACKAGE, run, startProvider, startServer, temporaryFolder } from "./support.js";

const [server, provider, cwd] = [await startServer(), await startProvider(), temporaryFolder()];
const variables = { TELLWHY_URL: server.url, OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: "none" };
const read = (path) => readFileSync(join(PACKAGE, path), "utf8");

const { devDependencies } = JSON.parse(read("package.json"));
const packed = await execute("npm", ["pack", "--ignore-scripts", "--pack-destination", cwd], { cwd: PACKAGE });
const wanted = [`./${packed.stdout.trim()}`, ...["openai", "@types/node"].map((it) => `${it}@${devDependencies[it]}`)];
writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
await execute("npm", ["install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", ...wanted], {
  cwd,
});

test("the example", async () => {
  const { stdout } = await run(read("examples/support-desk.js"), variables, cwd);
  const spans = await server.named(stdout.split(" ").at(-1));
  assert.equal(spans.answer.output[0].text.trim(), "Refunds reach your card within five working days.");
  assert.equal(spans["context.assemble"].truncation.dropped_blocks, 1);
});

test("the manual, under strict types", async () => {
  const snippets = [...read("../../docs/sdks.md").matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code);
  writeFileSync(join(cwd, "manual.ts"), snippets.join("\n"));
  const options = ["--strict", "--target", "es2022", "--module", "nodenext", "--types", "node", "manual.ts"];
  await execute(process.execPath, [join(PACKAGE, "node_modules/typescript/bin/tsc"), ...options], { cwd });
  assert.equal((await run('import "./manual.js";', variables, cwd)).stdout, "On its way.");
  const [[traceId]] = await server.sql("SELECT trace_id FROM traces WHERE service = 'shop' AND output_tokens = 9");
  const stages = ["answer>context.assemble", "answer>llm.inference", "answer>retrieval.query"];
  assert.deepEqual(await server.tree(traceId), [">request.lifecycle", ...stages, "request.lifecycle>answer"]);
});
