import { ask, changeSettings, settle, type Schemas } from "./support/api";
import { expectAccessible } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, sendAll, times } from "./support/traces";

test("a judge that is refused raises an alert, which leads to its settings", async ({ page, server, model }) => {
  model.answer = () => 401;
  await changeSettings(server, {
    alerts: { every_seconds: 1 },
    judge: { model: "gpt-4o", api: "openai", url: model.url, rate: 1 },
  });
  await sendAll(
    server,
    times(4, (index) => ({ root: exchange(`Question ${index}?`, `Answer ${index}.`) })),
  );
  await settle(server);
  const alerts = async () => (await ask<Schemas["AlertList"]>(server, "/alerts")).alerts;
  await expect.poll(alerts, { timeout: 40_000 }).toMatchObject([{ kind: "judge_failing" }]);

  await page.goto(`${server}/alerts`);
  await expect(page.getByRole("link", { name: "The judge is failing" })).toContainText("See what to do");

  await page.goto(`${server}/alerts/${(await alerts())[0]?.id.slice(0, 6)}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("The judge is failing");
  await expect(page.getByRole("main")).toContainText("401");
  await expect(page.getByRole("main")).not.toContainText("snapshot");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Open the judge’s settings" }).click();
  await expect(page.getByRole("tab", { name: "Judge and rubrics" })).toHaveAttribute("aria-selected", "true");
});
