import { settle } from "./support/api";
import { damageSegment } from "./support/damage";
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
