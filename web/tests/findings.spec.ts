import { ask, settle, type Schemas } from "./support/api";
import { goTo, rowsOf } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

test("a page stores a finding only when a person keeps it", async ({ page, server }) => {
  const baseline = await send(server, exchange("What is 2 + 2?", "Four."), "v1");
  const candidate = await send(server, exchange("What is 3 + 3?", "Five."), "v2");
  await settle(server);
  const kept = async () => (await ask<Schemas["FindingList"]>(server, "/findings")).findings.map(({ kind }) => kind);
  const keep = page.getByRole("button", { name: "Keep as a finding" });

  const pair = `/diff/${baseline}/${candidate}`;
  for (const path of ["/diagnose", "/diagnose?baseline=release%3Dv1&candidate=release%3Dv2", pair]) {
    await page.goto(server + path);
    await expect(keep).toBeVisible();
  }
  expect(await kept()).toEqual([]);

  await keep.click();
  await expect(page.getByText("Kept", { exact: true })).toBeVisible();
  expect(await kept()).toEqual(["diff"]);

  await page.goto(`${server}/diagnose`);
  await keep.click();
  await expect(rowsOf(page, "Findings")).toHaveText([/diagnosis/, /diff/]);

  await goTo(page, "Findings");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Findings");
  await expect(rowsOf(page, "Findings")).toHaveCount(2);
  await expect(rowsOf(page, "Findings").last()).toContainText(`${baseline.slice(0, 8)}→ ${candidate.slice(0, 8)}`);
  await expect(rowsOf(page, "Findings").first()).toContainText("Cannot tell release=v1 → release=v2");

  // A kept diagnosis stays as it was, and says so.
  await send(server, exchange("What is 4 + 4?", "Six."), "v2");
  await settle(server);
  await rowsOf(page, "Findings").first().getByRole("link").first().click();
  await expect(page.getByRole("main")).toContainText(/A snapshot of.*1 and 1 traces/);
  await page.getByRole("link", { name: "See these cohorts now" }).click();
  await expect(page.getByRole("main")).toContainText("1 and 2 traces");
});
