import type { Page } from "@playwright/test";
import { ask, changeSettings, settle, type Schemas } from "./support/api";
import { expectAccessible, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send, sendAll } from "./support/traces";

async function groupBy(page: Page, label: string, name: string) {
  await page.getByRole("combobox", { name: label, exact: true }).fill(name);
  await page.getByRole("option", { name, exact: true }).click();
}

test("traces are grouped by metadata, tags, scores and months, and each group finds its own", async ({
  page,
  server,
}) => {
  await changeSettings(server, { time_zone: "Asia/Tokyo" });
  // Tokyo's months begin nine hours before UTC's, so the first two traces are in one month only in UTC.
  const now = new Date();
  const lastMonth = Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1);
  const month = new Date(lastMonth).toISOString().slice(0, 7);
  const at = (hours: number) => (now.getTime() - lastMonth) / 60_000 + 60 * (9 - hours);
  const of = (customer: string, plan: string) => ({ metadata: { customer }, "tag.tags": [`plan:${plan}`] });
  const ids = await sendAll(server, [
    { root: exchange("First?", "Yes.", of("Acme, Inc.", "pro")), minutesAgo: at(-1) },
    { root: exchange("Second?", "Yes.", of("Acme, Inc.", "free")), minutesAgo: at(1) },
    { root: exchange("Third?", "Yes.", of("globex", "free")), minutesAgo: at(50) },
    { root: exchange("Fourth?", "Yes."), minutesAgo: at(51) },
  ]);
  await settle(server);
  const scores = ids
    .slice(0, 3)
    .map((trace_id, index) => ({ trace_id, name: "helpful", value: index === 0 ? 1 : 0.5 }));
  for (const score of scores) await ask(server, "/scores", score);
  await settle(server);

  await page.goto(`${server}/traces`);
  for (const [by, groups, link, questions] of [
    ["attr.metadata.customer", [/^Acme, Inc\.2/, /^none1/, /^globex1/], "Acme, Inc.", [/Second/, /First/]],
    ["tag.plan", [/^free2/, /^none1/, /^pro1/], "none", [/Fourth/]],
    ["score.helpful", [/^0\.52/, /^none1/, /^1(\.0)?1/], "0.5", [/Third/, /Second/]],
    ["month", [/^\d{4}-\d\d1/, new RegExp(`^${month}3`)], month, [/Fourth/, /Third/, /Second/]],
  ] as const) {
    await groupBy(page, "Group by", by);
    const rows = rowsOf(page, `Traces by ${by}`);
    await expect(rows).toHaveText([...groups]);
    await rows.getByRole("link", { name: link, exact: true }).click();
    await expect(traceRows(page)).toHaveText([...questions]);
    await page.goBack();
  }

  await page.goto(`${server}/scores`);
  await groupBy(page, "By", "tag");
  await page
    .getByRole("group", { name: /^plan:free/ })
    .getByRole("link")
    .click();
  await expect(traceRows(page)).toHaveText([/Third/, /Second/]);

  await page.getByLabel("Filter", { exact: true }).fill(`month=${month} topic!=t9`);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("button", { name: `Remove month=${month}`, exact: true })).toBeVisible();

  // Each call costs $0.0038.
  await page.goto(`${server}/bill?by=day&where=month=${month}`);
  const days = rowsOf(page, "Cost by group");
  await expect(days).toHaveText([new RegExp(`^${month}-01\\$0\\.0038`), new RegExp(`^${month}-03\\$0\\.0076`)]);
  await expect(page.getByText(/^Period: \w{3} 1\s–\s\d\d, \d{4} · time zone Asia\/Tokyo$/)).toBeVisible();
  await expect(page.getByText("Replay spend")).toBeVisible();
  await days.getByRole("link", { name: `${month}-01` }).click();
  await expect(traceRows(page)).toHaveText([/Second/]);
});

test("settings map a dimension and name the zone, and a rubric keeps its labels", async ({ page, server }) => {
  await page.goto(`${server}/settings?tab=dimensions`);
  async function save(form: string, label: string, value: string) {
    await region(page, form).getByLabel(label).fill(value);
    await page.keyboard.press("Enter");
    await expect(region(page, form).getByRole("status")).toHaveText("Saved");
  }
  await save("Your own dimensions", "Tenant", "attr.metadata.customer");
  await save("Calendar", "Time zone", "Europe/Berlin");
  await expectAccessible(page);
  await send(server, exchange("Hello?", "Hello.", { metadata: { customer: "acme" } }));
  await settle(server);

  const text = `name = "mood"\nabout = "session"\nneeds = ["question"]\ntask = 'Is it "calm"?'\nlabels = ["calm", "angry"]`;
  await ask(server, "/rubrics", { text });
  await page.getByRole("tab", { name: "Judge and rubrics" }).click();
  await save("Judge", "Minutes until a session is idle", "45");
  await page.getByRole("button", { name: /^mood/ }).click();
  await expect(region(page, "Rubrics")).toContainText(/about a session.*Labels:calmangry/);
  await page.getByRole("button", { name: "Edit as a new version" }).click();
  const box = page.getByLabel("A rubric, in TOML");
  await box.fill((await box.inputValue()).replace("Is it", "Is the user"));
  await page.getByRole("button", { name: "Add rubric" }).click();
  await expect(page.getByRole("button", { name: /^mood/ })).toHaveCount(2);
  const { rubrics } = await ask<Schemas["Rubrics"]>(server, "/rubrics");
  expect(rubrics.at(-1)).toMatchObject({ task: 'Is the user "calm"?', about: "session", labels: ["calm", "angry"] });
  expect(await ask(server, "/settings")).toMatchObject({ judge: { session_idle_minutes: 45 } });

  const { groups } = await ask<Schemas["Groups"]>(server, "/groups?by=tenant");
  expect(groups).toMatchObject([{ value: "acme", traces: 1 }]);

  await page.getByRole("tab", { name: "Audit log" }).click();
  await page.getByRole("combobox", { name: "Time" }).click();
  await expect(page.getByText("Calendar, in Europe/Berlin")).toBeVisible();
});
