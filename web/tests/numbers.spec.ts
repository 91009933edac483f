import { ask, settle, type Schemas } from "./support/api";
import { expectAccessible, region, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

const settingsOf = (url: string) => ask<Schemas["ProjectSettings"]>(url, "/settings");

test("a setting that is not plainly one number is refused, and nothing is saved", async ({ page, server }) => {
  const before = await settingsOf(server);
  await page.goto(`${server}/settings?tab=retention`);
  await page.getByLabel("Days to keep text").fill("60");
  const days = page.getByLabel("Days to keep the rest");
  const refused = {
    "1.095": /ambiguous/,
    "1,5": /separator/,
    "1 095": /separator/,
    "1,095,000": /separator/,
    "1.095.000": /not a number/,
    "90 days": /not a number/,
    "1e3": /not a number/,
    "0x10": /not a number/,
    "-30": /below zero/,
    "99999999999999999999": /too large/,
    "1,095": /ambiguous: write 1095 for the whole number, or 1\.0950 for the fraction/,
  };
  for (const [typed, reason] of Object.entries(refused)) {
    await days.clear();
    await days.pressSequentially(typed);
    await days.press("Enter");
    await expect(days).toHaveValue(typed);
    await expect(days).toHaveAccessibleDescription(reason);
  }
  await expectAccessible(page);
  expect(await settingsOf(server)).toEqual(before);

  await days.fill(" 1095 ");
  await days.press("Enter");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await settingsOf(server)).toEqual({ ...before, text_days: 60, metadata_days: 1095 });
});

test("a count must be whole, a share is not clamped, and an empty box is the default", async ({
  page,
  server,
  refusals,
}) => {
  refusals.push(400);
  await page.goto(`${server}/settings?tab=alerts`);
  const hung = page.getByLabel("Hung traces that raise");
  await hung.fill("2.5");
  await hung.press("Enter");
  await expect(hung).toHaveAccessibleDescription(/not a whole number/);

  await page.getByRole("tab", { name: "Judge and rubrics" }).click();
  const rate = page.getByLabel("Share of traces to judge");
  await rate.fill("25");
  await rate.press("Enter");
  await expect(region(page, "Judge").getByRole("status")).toContainText("rate");
  await rate.fill("0.125");
  await rate.press("Enter");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect((await settingsOf(server)).judge?.rate).toBe(0.125);
  await rate.clear();
  await rate.press("Enter");
  await expect(rate).toHaveValue("0.1");
});

test("a mistyped score does not become a label, and a filter’s number is checked", async ({ page, server }) => {
  const id = await send(server, exchange("Hello?", "Hello."));
  await settle(server);
  await page.goto(`${server}/traces`);
  const filter = page.getByLabel("Filter", { exact: true });
  await filter.fill("input_tokens>1.500");
  await expect(filter).toHaveAccessibleDescription(/ambiguous/);
  await filter.press("Enter");
  await expect(filter).toHaveValue("input_tokens>1.500");
  await filter.press("Escape");

  await traceRows(page).getByRole("link").click();
  await page.getByRole("button", { name: "Add a score" }).click();
  const value = page.getByLabel("Value");
  for (const typed of ["1,000", "85%", "4/5", "0x1", "0,8"]) {
    await value.fill(typed);
    await value.press("Enter");
    await expect(value).toHaveAccessibleDescription(new RegExp(`“${typed}”`));
  }
  const { scores } = await ask<Schemas["TraceView"]>(server, `/traces/${id}`);
  expect(scores.filter(({ source }) => source === "human")).toEqual([]);
});

test("a retention that deletes says how much, and waits for a yes", async ({ page, server, refusals }) => {
  refusals.push(409);
  await send(server, exchange("Hello?", "Hello."));
  await send(server, exchange("Again?", "Again."));
  await settle(server);
  const texts = async () => (await ask<Schemas["TraceList"]>(server, "/traces")).traces.map(({ text }) => text);
  await page.goto(`${server}/settings?tab=retention`);
  const days = page.getByLabel("Days to keep text");
  const dialog = page.getByRole("dialog", { name: "Delete stored data?" });

  await days.fill("0.000001");
  await days.press("Enter");
  await expect(dialog).toContainText("the text of 2 of 2 stored traces");
  await expectAccessible(page);
  await expect(dialog.getByRole("button", { name: "Keep the data" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();
  expect((await settingsOf(server)).text_days).toBe(30);
  expect(await texts()).toEqual(["kept", "kept"]);

  await page.getByRole("button", { name: "Save", exact: true }).click();
  await dialog.getByRole("button", { name: "Delete for good" }).click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await expect.poll(texts).toEqual(["expired", "expired"]);
});
