import { ask, settle, type Schemas } from "./support/api";
import { region } from "./support/page";
import { shopCall } from "./support/shop";
import { expect, test } from "./support/test";
import { sendAll, times } from "./support/traces";

test("Why, Compare and Prove keep a link's filters, the warnings and the cost", async ({ page, server }) => {
  const cohort = (release: string, tenant: string, length: number, tokens: number, minutesAgo: number) =>
    times(length, (index) => ({
      root: shopCall(index, {
        ...(release === "v2" && { rules: "Explain each rule of the shop at length." }),
        attributes: { "tenant.id": tenant, "gen_ai.usage.input_tokens": tokens },
      }),
      release,
      minutesAgo,
    }));
  await sendAll(server, [
    ...cohort("v1", "acme", 60, 1200, 30),
    ...cohort("v2", "acme", 50, 4000, 10),
    ...cohort("v1", "acme", 5, 1200, 600),
    ...cohort("v1", "other", 7, 1200, 30),
    ...cohort("v2", "other", 7, 1200, 10),
  ]);
  await settle(server);
  const filters = "where=tenant%3Dacme&since=2h";

  await page.goto(`${server}/diagnose?${filters}`);
  await expect(page.getByText("60 and 50 traces, within tenant=acme since=2h")).toBeVisible();
  const { summary, causes } = await ask<Schemas["Diagnosis"]>(
    server,
    "/diagnose?keep=false&where=tenant%3Dacme&where=since%3D2h",
  );
  expect(causes.length).toBeGreaterThan(0);
  await expect(region(page, "In short")).toContainText("No judge has scored these traces");
  await expect(region(page, "In short").getByRole("listitem")).toHaveCount(summary.length);

  const plan = page.waitForRequest("**/api/v1/prove?*");
  await page.getByRole("button", { name: "Prove", exact: true }).click();
  expect(new URL((await plan).url()).searchParams.getAll("where")).toEqual(["tenant=acme", "since=2h"]);

  // No trace has an outcome. A call is 1,200 or 4,000 tokens at $2.50 a million, and 80 at $10.
  await page.goto(`${server}/diff?${filters}`);
  await expect(page.getByText("60 → 50")).toBeVisible();
  await expect(page.getByText("$0.0038 → $0.0108")).toBeVisible();
  await page.getByRole("button", { name: "Remove since=2h" }).click();
  await expect(page.getByText("65 → 50")).toBeVisible();
});
