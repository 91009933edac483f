import type { Locator, Page } from "@playwright/test";
import { changeSettings, settle } from "./support/api";
import { choose, expectAccessible, region, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, sendAll, times } from "./support/traces";

const MINUTE = 60_000;
const at = (time: number, release = "v1") => ({
  root: exchange("Hello?", "Hello."),
  minutesAgo: (Date.now() - time) / MINUTE,
  release,
});
const iso = (time: number) => new Date(time).toISOString();
const bars = (panel: Locator) => panel.locator(".recharts-bar-rectangle path");
const stat = (page: Page, label: string) => page.locator(`dt:text-is("${label}") + dd`);
const boxOf = async (element: Locator) => (await element.boundingBox())!;

test("a click or a drag opens the traces that were drawn, and no others", async ({ page, server }) => {
  // Twenty hours make steps of half an hour. The range cuts the first and the last, each with 3 of 9 traces inside.
  const start = Math.floor(Date.now() / (60 * MINUTE)) * 60 * MINUTE - 24 * 60 * MINUTE;
  const minute = (minutes: number) => start + minutes * MINUTE;
  await sendAll(server, [
    ...times(6, () => at(minute(2))),
    ...times(3, () => at(minute(8))),
    ...times(2, () => at(minute(600))),
    ...times(3, () => at(minute(1202))),
    ...times(6, () => at(minute(1208))),
  ]);
  await settle(server);
  const address = `${server}/?since=${iso(minute(5))}&until=${iso(minute(1205))}`;
  const volume = bars(region(page, "Volume"));

  for (const edge of [volume.first(), volume.last()]) {
    await page.goto(address);
    await edge.click();
    await expect(traceRows(page)).toHaveCount(3);
  }

  await page.goto(address);
  await volume.nth(1).hover();
  await page.mouse.down();
  await page.mouse.move(1365, 5, { steps: 4 });
  await page.mouse.up();
  await expect(traceRows(page)).toHaveCount(5);
});

test("a chart shows an outage and its gaps, with true axes and legible releases", async ({ page, server }) => {
  const ago = (minutes: number) => Date.now() - minutes * MINUTE;
  await sendAll(server, [
    ...times(12, (index) => at(ago(330 - 5 * index), `2026.10.${index}-rc`)),
    ...times(6, (index) => at(ago(205 - 5 * index), "2026.11.0")),
  ]);
  await settle(server);
  await page.goto(`${server}/?since=6h`);

  // The last trace came three hours ago, half of the way along.
  const volume = region(page, "Volume");
  await expect(bars(volume)).toHaveCount(18);
  const plot = await boxOf(volume.locator(".recharts-cartesian-grid"));
  expect(((await boxOf(bars(volume).last())).x - plot.x) / plot.width).toBeCloseTo(0.5, 1);

  const line = await region(page, "Latency").locator(".recharts-line-curve").first().getAttribute("d");
  expect(line?.match(/M/g)).toHaveLength(2);
  await expect(region(page, "Errors").locator("svg text", { hasText: "%" })).toHaveText(["0%"]);

  const releases = volume.locator("svg text", { hasText: "2026." });
  await expect(releases.first()).toBeVisible();
  const labels = await Promise.all((await releases.all()).map(boxOf));
  labels.sort((a, b) => a.x - b.x);
  expect(labels.filter((label, index) => label.x + label.width > (labels[index + 1]?.x ?? Infinity))).toEqual([]);

  // Over a month, the server's short steps are added up.
  await choose(page, "Time", "Last 30 days");
  await bars(volume).last().hover();
  const counted = await volume.locator(".recharts-tooltip-wrapper li b").innerText();
  await bars(volume).last().click();
  await expect(page.getByText(new RegExp(`^${counted} traces? ·`))).toBeVisible();
});

test.describe("in a project whose zone is neither UTC nor the browser’s", () => {
  test.use({ timezoneId: "America/New_York" });

  test("a month or any dates can be chosen, and old totals never stand under a new name", async ({ page, server }) => {
    await changeSettings(server, { time_zone: "Asia/Tokyo" });
    const inTokyo = new Date(Date.now() + 9 * 60 * MINUTE);
    const monthStart = (back: number) =>
      Date.UTC(inTokyo.getUTCFullYear(), inTokyo.getUTCMonth() - back) - 9 * 60 * MINUTE;
    await sendAll(server, [
      ...times(4, () => at(monthStart(1) - MINUTE)),
      ...times(2, () => at(monthStart(1) + MINUTE)),
      at(monthStart(0) - MINUTE),
    ]);
    await settle(server);
    await page.goto(`${server}/bill`);
    // Each call costs $0.0038.
    await expect(stat(page, "Total")).toHaveText("$0.0266");
    await expect(stat(page, "Judge spend")).toHaveText("$0");

    let answer = () => {};
    const held = new Promise<void>((resolve) => (answer = resolve));
    await page.route("**/api/v1/bill?*", (route) => held.then(() => route.continue()));
    await choose(page, "Time", "Last month");
    await expect(page.getByRole("status", { name: "Loading" })).toBeVisible();
    await expect(page.getByText("$0.0266")).toHaveCount(0);
    answer();
    await expect(stat(page, "Total")).toHaveText("$0.0114");
    await expect(page.getByText(/^Period: \w{3} 1\s–\s\d\d, \d{4} · time zone Asia\/Tokyo$/)).toBeVisible();

    await choose(page, "Time", "Choose dates…");
    const first = await page.getByLabel("From", { exact: true }).inputValue();
    expect(first).toMatch(/-01$/);
    await page.getByLabel("To", { exact: true }).fill("2001-01-01");
    await expect(page.getByText("The last day is before the first.")).toBeVisible();
    await page.getByLabel("To", { exact: true }).fill(first);
    await expectAccessible(page);
    await page.getByRole("button", { name: "Apply" }).click();
    await expect(stat(page, "Total")).toHaveText("$0.0076");
    await expect(page.getByRole("combobox", { name: "Time" })).toHaveValue(/^\w{3} 1, \d{4}$/);
  });
});
