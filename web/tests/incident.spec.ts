import type { Locator, Page } from "@playwright/test";
import { incidentOf } from "./support/api";
import { goTo, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";

const equals = (page: Page) => region(page, "The data cannot tell these apart");

test("from the overview, two clicks lead through the alert and its causes to the diff", async ({ page, demo }) => {
  const { evidence } = await incidentOf(demo);
  await page.goto(demo);

  await region(page, "Open alerts").getByRole("link", { name: "Quality drop" }).click();
  const cause = equals(page);
  await expect(cause).toContainText(/Retriever.*idx-41 → idx-42/);
  await expect(cause).toContainText(/Template.*12 → 13/);
  await expect(rowsOf(page, "Metrics").filter({ hasText: "Faithfulness" })).toContainText(/worse.*−0\.\d+ to −0\.\d+/);

  await cause.getByRole("link", { name: "See the diff" }).click();
  await expect(page).toHaveURL(`${demo}/diff/${evidence.baseline}/${evidence.candidate}`);
  await expect(region(page, "Settings and retrieval")).toContainText(/idx-41.*idx-42/);
  await expect(region(page, "Prompt")).toContainText(/passages alone.*your own knowledge/);
});

test("the two latest releases are diagnosed and compared without being named", async ({ page, demo }) => {
  await page.goto(`${demo}/diagnose`);
  await expect(page.getByText("release=v12 → release=v13", { exact: true })).toBeVisible();

  const retriever = equals(page).getByRole("article").filter({ hasText: "idx-42" });
  await retriever.getByRole("link", { name: "See the traces that have it" }).click();
  await expect(page.getByRole("button", { name: "Remove retriever_version=idx-42" })).toBeVisible();
  await expect(traceRows(page).first()).toContainText("v13");
  await page.goBack();

  await page.getByRole("link", { name: "All that changed" }).click();
  await expect(rowsOf(page, "Changes").filter({ hasText: "idx-41 → idx-42" })).toContainText("appeared");

  await goTo(page, "Prompts");
  await expect(region(page, "Version 13")).toContainText(/Faithfulness.*−0\.\d+ from version 12/);
  await expect(region(page, "Version 13").getByRole("insertion").first()).toBeVisible();
});

async function clickChart(panel: Locator) {
  const chart = panel.getByRole("application");
  await chart.hover();
  await expect(panel.locator(".recharts-tooltip-cursor")).toBeAttached();
  await chart.click();
}

test("a click on a chart opens the traces of that time, the worst first", async ({ page, demo }) => {
  await page.goto(demo);
  await clickChart(region(page, "Quality"));
  await expect(page).toHaveURL(/\/traces\?sort=score\.faithfulness&where=score\.faithfulness.+&since=.+&until=.+/);
  await expect(traceRows(page).first()).toContainText("faithfulness");
});

test("a click on the reliability curve opens the traces with that score", async ({ page, demo }) => {
  await page.goto(`${demo}/scores`);
  await clickChart(region(page, "Reliability"));
  await expect(page.getByRole("button", { name: /^Remove score\.faithfulness\[.+\]>=0\.[45]$/ })).toBeVisible();
  await expect(traceRows(page).first()).toContainText("faithfulness");
});
