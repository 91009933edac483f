import { ask, type Schemas } from "./support/api";
import { region } from "./support/page";
import { expect, test } from "./support/test";

test("a rubric is checked and added", async ({ page, server, refusals }) => {
  refusals.push(400);
  await page.goto(`${server}/settings?tab=rubrics`);
  const rubric = page.getByLabel("A rubric, in TOML");
  const add = page.getByRole("button", { name: "Add rubric" });

  await rubric.fill('name = "politeness"');
  await add.click();
  await expect(region(page, "New rubric").getByRole("status")).toContainText("missing");

  await rubric.fill((await rubric.getAttribute("placeholder")) ?? "");
  await add.click();
  await expect(region(page, "Rubrics")).toContainText("politenessIs the answer polite?");
});

test("a budget is saved, and the other settings stay", async ({ page, server }) => {
  const before = await ask<Schemas["ProjectSettings"]>(server, "/settings");
  await page.goto(`${server}/settings?tab=alerts`);
  await page.getByLabel("Daily budget").fill("12.5");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved")).toBeVisible();
  expect(await ask(server, "/settings")).toEqual({ ...before, alerts: { ...before.alerts, daily_usd: 12.5 } });
});
