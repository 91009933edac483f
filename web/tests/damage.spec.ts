import { settle } from "./support/api";
import { damageSegment, damageTextKey } from "./support/damage";
import { drawer, expectAccessible, goTo, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

test("pages say that data is missing, until it is repaired", async ({ page, server, serverProcess, refusals }) => {
  refusals.push(404); // of the damaged trace
  const damaged = await send(server, exchange("What is 2 + 2?", "Four."));
  const repair = await damageSegment(serverProcess);
  await send(server, exchange("What is 3 + 3?", "Six."));
  await settle(server);
  const banner = page.getByRole("alert").filter({ hasText: "Data is missing" });

  await page.goto(`${server}/traces/${damaged}`);
  await expect(banner).toContainText("set aside as damaged");
  await goTo(page, "Cost");
  await expect(page.getByRole("heading", { name: "Cost", exact: true })).toBeVisible();
  await expect(banner).toHaveCount(1);
  await goTo(page, "Traces");
  await expect(traceRows(page)).toHaveCount(1);
  await expect(banner).toHaveCount(1);
  await expectAccessible(page);

  await traceRows(page).click();
  await expect(drawer(page)).toContainText("Data is missing");
  await drawer(page).getByRole("button", { name: "Close" }).click();

  await repair();
  await expect(banner).toHaveCount(0);
  await expect(traceRows(page)).toHaveCount(2);
});

test("a search says that it skipped text whose key is damaged", async ({ page, server, serverProcess }) => {
  await send(server, exchange("Where is my parcel?", "On its way.", { tenant_id: "acme" }));
  await send(server, exchange("Where is my refund?", "On its way.", { tenant_id: "rival" }));
  await settle(server);
  const words = "Some text was not searched";
  const notice = page.getByRole("alert").filter({ hasText: words });
  await page.goto(`${server}/traces?search=refund`);
  await expect(traceRows(page)).toHaveCount(1);
  await expect(notice).toHaveCount(0);

  await damageTextKey(serverProcess, "acme");
  await page.reload();
  await expect(notice).toContainText("tellwhy verify says what to do");
  await expect(traceRows(page)).toHaveText([/Where is my refund/]);
  await expectAccessible(page);
  await page.getByLabel("Search text").fill("zebra");
  await expect(page.getByText("No traces match")).toBeVisible();
  await expect(notice).toBeVisible();
  await page.getByLabel("Search text").clear();
  await expect(traceRows(page)).toHaveCount(2);
  await expect(notice).toHaveCount(0);

  await page.goto(`${server}/diff?tab=traces`);
  await page.getByLabel("Find a trace").fill("refund");
  await expect(notice).toBeVisible();
  await page.keyboard.press("Control+k");
  await page.getByLabel("Find anything").fill("refund");
  await expect(page.getByRole("dialog", { name: "Find" })).toContainText(words);
});
