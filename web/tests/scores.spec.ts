import { ask, settle, startSession, type Schemas } from "./support/api";
import { expectAccessible, region, rowsOf } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

for (const caller of ["no key", "a key"]) {
  test(`with ${caller}, a label is corrected and withdrawn, and only what is current counts`, async ({
    page,
    server,
  }) => {
    const id = await send(server, exchange("What is 2 + 2?", "Four."));
    const { spans } = await ask<Schemas["TraceView"]>(server, `/traces/${id}`);
    const admin = { name: "ada@example.com", role: "admin" };
    const key = caller === "a key" ? (await ask<Schemas["ShownKey"]>(server, "/keys", admin)).key : undefined;
    if (key) await startSession(page, server, { key });
    const label = { trace_id: id, span_id: spans[0]?.span_id, name: "quality", source: "human" };
    await ask(server, "/scores", { ...label, value: 0.2, reason: "I misread it" }, key);
    await ask(server, "/scores", { ...label, value: 0.9 }, key);
    await ask(server, "/scores", { ...label, value: 0.5, author: "grace" }, key);
    const quality = async () =>
      (await ask<Schemas["TraceView"]>(server, `/traces/${id}`, undefined, key)).score_values.quality;
    expect(await quality()).toBeCloseTo(0.7);

    await page.goto(`${server}/traces/${id}`);
    const scores = region(page, "Scores");
    const given = scores.getByRole("group");
    await expect(given).toHaveText([/^0\.90.*Withdraw$/, /^0\.50.*by grace, human$/, /^0\.20.*superseded/]);
    await expect(scores).toContainText("The trace’s score0.70 quality");
    await expect(page.getByRole("treeitem")).toContainText("0.90 quality");
    await expectAccessible(page);

    await scores.getByRole("button", { name: "Withdraw" }).click();
    await page.getByRole("button", { name: "Yes, withdraw" }).click();
    await expect(given).toHaveText([/^0\.50/, /^0\.20.*superseded/, /^0\.90.*withdrawn$/]);
    await expect(page.getByRole("treeitem")).toContainText("0.50 quality");
    expect(await quality()).toBe(0.5);

    await page.goto(`${server}/sql`);
    await page.getByRole("button", { name: "Scores by retriever" }).click();
    await expect(rowsOf(page, "Rows").filter({ hasText: "quality" })).toContainText("0.5");
  });
}

test("a label that was sent inside a span cannot be withdrawn", async ({ page, server }) => {
  const label = { "gen_ai.evaluation.name": "tone", "gen_ai.evaluation.score.value": 0.4, score_source: "human" };
  const id = await send(server, exchange("What is 2 + 2?", "Four.", label));
  await ask(server, "/scores", { trace_id: id, name: "quality", source: "human", value: 0.9 });
  await settle(server);

  await page.goto(`${server}/traces/${id}`);
  await expect(region(page, "Scores").getByRole("group")).toHaveText([/toneby human$/, /quality.*Withdraw$/]);
});
