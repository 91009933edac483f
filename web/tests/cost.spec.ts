import { settle } from "./support/api";
import { choose, downloaded, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

test("cost is split by feature, and a row opens its traces", async ({ page, server }) => {
  await send(server, exchange("Plan a day.", "Walk.", { feature: "planner" }), "v1");
  await send(server, exchange("Plan a week.", "Walk more.", { feature: "planner" }), "v2");
  await send(server, exchange("Find a hotel.", "Here.", { feature: "search" }), "v2");
  await settle(server);
  await page.goto(`${server}/bill`);

  // Each call is 1,200 tokens at $2.50 a million and 80 at $10.
  const rows = rowsOf(page, "Cost by group");
  await expect(rows).toHaveText([/^planner\$0\.007666\.7%/, /^search\$0\.003833\.3%/]);
  await expect(rowsOf(page, "Cost by source")).toHaveText([/^User.*\$0\.009$/, /^Answer.*\$0\.0024$/]);
  expect(await downloaded(page.getByRole("button", { name: "CSV" }))).toMatch(/planner.*0\.0076|0\.0076.*planner/);

  await choose(page, "Then by", "release");
  await expect(rows).toHaveCount(3);
  await rows.filter({ hasText: "plannerv2" }).getByRole("link", { name: "planner" }).click();
  await expect(traceRows(page)).toHaveText([/Plan a week/]);
});

test("an unpriced model is named, and billed once it has a price", async ({ page, server }) => {
  await send(server, exchange("Hello?", "Hello.", { "gen_ai.request.model": "house-model" }));
  await settle(server);
  await page.goto(`${server}/bill`);
  await expect(region(page, "Unpriced models")).toContainText("house-model 1 call");

  await page.getByRole("link", { name: "Edit the price file" }).click();
  await page.getByLabel("Prices, in TOML").fill('[[model]]\nname = "house-model"\ninput = 1\noutput = 5\n');
  await page.getByRole("button", { name: "Save prices" }).click();
  await expect(region(page, "Price file")).toContainText("Saved");
  await page.getByRole("button", { name: "Reprice" }).click();
  await page.getByRole("button", { name: "Yes, reprice" }).click();
  await expect(page.getByText("1 trace changed")).toBeVisible();

  await page.goBack();
  await expect(rowsOf(page, "Cost by group")).toHaveText([/\$0\.0016/]);
  await expect(region(page, "Unpriced models")).toBeHidden();
});

test("Cost says that new prices have not reached past calls, and reprices them", async ({ page, request, server }) => {
  await send(server, exchange("Hello?", "Hello."));
  await settle(server);
  const text = '[[model]]\nname = "gpt-4o"\ninput = 1\noutput = 5\n';
  await request.put(`${server}/api/v1/prices/file`, { data: { text }, failOnStatusCode: true });
  await page.goto(`${server}/bill`);
  await expect(page.getByText(/Prices were changed on .* Past calls keep their cost/)).toBeVisible();
  await expect(rowsOf(page, "Cost by group")).toHaveText([/\$0\.0038/]);

  await page.getByRole("button", { name: "Reprice" }).click();
  await page.getByRole("button", { name: "Yes, reprice" }).click();
  await expect(rowsOf(page, "Cost by group")).toHaveText([/\$0\.0016/]);
  await expect(page.getByText("Prices were changed")).toBeHidden();
});
