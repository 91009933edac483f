import { ask, type Schemas } from "./support/api";
import { damageSegment } from "./support/damage";
import { expectAccessible, rowsOf } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

test("a waiting job says why, and is cancelled", async ({ page, server, serverProcess }) => {
  await send(server, exchange("What is 2 + 2?", "Four.", { "user.id": "ada" }));
  await ask(server, "/erase", { user: "grace" });
  await damageSegment(serverProcess);
  await expect(ask(server, "/erase", { user: "ada" })).rejects.toThrow("a damaged segment");

  await page.goto(`${server}/settings?tab=jobs`);
  const rows = rowsOf(page, "The project’s jobs");
  await expect(rows).toHaveText([/Erase.*waiting0%.*a damaged segment may hold.*Cancel$/, /Erase.*done100%$/]);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "Yes, cancel" }).click();
  await expect(rows.first()).toHaveText(/cancelled0%$/);
  const { jobs } = await ask<Schemas["JobList"]>(server, "/jobs");
  expect(jobs.map(({ state }) => state)).toEqual(["cancelled", "done"]);
});
