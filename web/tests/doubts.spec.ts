import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { ask, changeSettings, settle, type Schemas } from "./support/api";
import { expectAccessible, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send, sendAll } from "./support/traces";

test("an incomplete cost and an upper bound are marked wherever they show", async ({ page, server }) => {
  const shared = {
    "session.id": "trip",
    "user.id": "user-7",
    prompt_template_id: "plan",
    prompt_template_version: "1",
  };
  const [bounded, incomplete] = await sendAll(server, [
    { root: exchange("Cached?", "Maybe.", shared), scope: "opentelemetry.instrumentation.openai_v2", release: "v2" },
    { root: exchange("Odd?", "Yes.", { ...shared, "gen_ai.usage.hologram_tokens": 40 }), minutesAgo: 2 },
  ]);
  await settle(server);
  const both = "≤$0.0076+?";
  const main = page.getByRole("main");

  await page.goto(`${server}/traces`);
  await expect(traceRows(page)).toHaveText([/≤\$0\.0038$/, /out\$0\.0038\+\?$/]);
  await expect(main).toContainText(`2 traces · ${both}`);
  for (const path of ["/", "/sessions", "/sessions/trip", "/users"]) {
    await page.goto(server + path);
    await expect(main.getByText(both, { exact: true })).toHaveAttribute("title", /Incomplete: 1 call[^]*upper bound/);
  }
  await page.goto(`${server}/templates`);
  await expect(main).toContainText("Cost per trace≤$0.0038+?");
  await expect(main).toContainText("a cost per call has no mark for that");
  await page.goto(`${server}/diff/${bounded}/${incomplete}`);
  await expect(region(page, "Baseline")).toContainText("≤$0.0038");
  await expect(region(page, "Candidate")).toContainText("$0.0038+?");
  await page.goto(`${server}/traces/${bounded}`);
  await expect(page.getByRole("treeitem")).toContainText("≤$0.0038");
  await page.goto(`${server}/traces/${incomplete}`);
  await expect(page.getByRole("treeitem")).toContainText("$0.0038+?");
  await page.goto(`${server}/diagnose`);
  await expect(region(page, "Spending")).toContainText("$0.0038+? → ≤$0.0038");
  await page.goto(`${server}/settings`);
  await expect(region(page, "travel-agent")).toContainText(/Incomplete: 1 call.*An upper bound/);

  await page.goto(`${server}/bill`);
  await expect(main).toContainText(`Total${both}`);
  await expect(main).toContainText("Cost per trace≤$0.0038+?");
  await expect(main).toContainText("the library of 1 call does not report the cache");
  await expect(rowsOf(page, "Cost by group")).toContainText([both]);
  await expectAccessible(page);
});

test("a span whose tenant was erased says so, and the other keeps its text", async ({ page, server }) => {
  const ofTenant = (tenant_id: string, at: number) => ({
    ...exchange(`From ${tenant_id}?`, "Yes.", { tenant_id }),
    name: tenant_id,
    at,
  });
  const id = await send(server, { name: "batch", children: [ofTenant("north", 0), ofTenant("south", 1000)] });
  await settle(server);
  await ask(server, "/erase", { tenant: "south" });

  await page.goto(`${server}/traces/${id}`);
  await page.getByRole("treeitem", { name: "north" }).click();
  await expect(region(page, "Span")).toContainText("From north?");
  await expect(region(page, "Span")).not.toContainText("Text erased");
  await page.getByRole("treeitem", { name: "south" }).click();
  await expect(region(page, "Span")).toContainText("Text erased");
});

test("a judge whose reply was cut short is explained", async ({ page, server }) => {
  const judge = createServer((request, response) => {
    const choices = [{ message: { role: "assistant", content: '{"reas' }, finish_reason: "length" }];
    request
      .resume()
      .on("end", () => response.setHeader("Content-Type", "application/json").end(JSON.stringify({ choices })));
  });
  await once(judge.listen(0, "127.0.0.1"), "listening");
  try {
    const url = `http://127.0.0.1:${(judge.address() as AddressInfo).port}`;
    await changeSettings(server, { judge: { model: "house-judge", url, rate: 1, rubrics: ["answer_relevance"] } });
    const id = await send(server, exchange("How do I get to Lisbon?", "By train."));
    await expect
      .poll(async () => (await ask<Schemas["TraceView"]>(server, `/traces/${id}`)).judgements)
      .not.toEqual([]);
    await page.goto(`${server}/traces/${id}`);
    await expect(region(page, "Scores")).toContainText(/no answer_relevance: truncated.*token limit/);
  } finally {
    judge.close();
  }
});
