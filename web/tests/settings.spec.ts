import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Locator, Page } from "@playwright/test";
import { ask, changeSettings, type Schemas } from "./support/api";
import { expectAccessible, goTo, region } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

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
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await ask(server, "/settings")).toEqual({ ...before, alerts: { ...before.alerts, daily_usd: 12.5 } });
});

const settingsOf = (url: string) => ask<Schemas["ProjectSettings"]>(url, "/settings");

const tab = (page: Page, name: string) => page.getByRole("tab", { name });

async function save(form: Locator, action = "Save") {
  await form.getByRole("button", { name: action, exact: true }).click();
  await expect(form.getByRole("status")).toHaveText("Saved");
}

test("drafts outlive their tab and page, are marked, and hold the window open", async ({ page, server }) => {
  const drafts = [
    ["Retention", "Days to keep text", "45"],
    ["Prices", "Prices, in TOML", "# ours"],
    ["Judge and rubrics", "A rubric, in TOML", 'name = "tone"'],
    ["Forwarding", "Headers", "X-Key=made-up"],
  ] as const;
  await page.goto(`${server}/settings`);
  for (const [section, box, typed] of drafts) {
    await tab(page, section).click();
    await page.getByLabel(box).fill(typed);
  }
  await goTo(page, "Sessions");
  await expect(page.getByRole("link", { name: "Settings" })).toContainText("Unsaved");
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  expect((await asked).type()).toBe("beforeunload");
  await (await asked).dismiss();

  await goTo(page, "Settings");
  await expect(tab(page, "Unsaved")).toHaveText(drafts.map(([section]) => section));
  await expectAccessible(page);
  for (const [section, box, typed] of drafts) {
    await tab(page, section).click();
    await expect(page.getByLabel(box)).toHaveValue(typed);
    if (section === "Retention") await save(region(page, "Retention and capture"));
    else await page.getByRole("button", { name: "Discard" }).click();
  }
  await expect(page.getByText("Unsaved")).toHaveCount(0);
  expect(await settingsOf(server)).toMatchObject({ text_days: 45, forward: {} });
});

test("an emptied box shows what is then in force", async ({ page, server }) => {
  await changeSettings(server, { alerts: { daily_usd: 9, hung_traces: 7 } });
  await page.goto(`${server}/settings?tab=alerts`);
  for (const box of ["Daily budget", "Hung traces that raise", "Window, in minutes"])
    await page.getByLabel(box).clear();
  await save(region(page, "Alerts"));
  await expect(page.getByLabel("Hung traces that raise")).toHaveValue("5");
  await expect(page.getByLabel("Daily budget")).toHaveAttribute("placeholder", "No budget");

  // It has its default already, so nothing changes on the server.
  await page.getByLabel("Window, in minutes").clear();
  await save(region(page, "Alerts"));
  await expect(page.getByLabel("Window, in minutes")).toHaveValue("60");
});

test("a forwarding target gets traces, and its headers are neither shown nor lost", async ({ page, server }) => {
  const received: string[] = [];
  const backEnd = createServer((request, response) => {
    received.push(`${request.url} ${request.headers.authorization}`);
    request.resume().on("end", () => response.end());
  });
  await once(backEnd.listen(0, "127.0.0.1").unref(), "listening");
  const address = `http://127.0.0.1:${(backEnd.address() as AddressInfo).port}`;
  async function expectForwarded(line: string) {
    received.length = 0;
    await send(server, exchange("Anyone there?", "Yes."));
    await expect.poll(() => received).toEqual([line]);
  }

  await page.goto(`${server}/settings?tab=forwarding`);
  const fresh = region(page, "New target");
  await fresh.getByLabel("Name", { exact: true }).fill("archive");
  await fresh.getByLabel("Address").fill(address);
  await fresh.getByLabel("Headers").fill("Authorization=Bearer%20first");
  await save(fresh, "Add target");

  const target = region(page, "Target archive");
  const headers = target.getByLabel("Headers");
  await headers.fill("typed, and taken back");
  await headers.clear();
  await target.getByRole("combobox", { name: "Send" }).click();
  await page.getByRole("option", { name: "Traces and log records" }).click();
  await save(target);
  await expectForwarded("/v1/traces Bearer first");
  expect(await page.content()).not.toContain("first");

  await target.getByLabel("Address").fill(`${address}/moved`);
  await target.getByRole("button", { name: "Save" }).click();
  await expect(headers).toHaveAccessibleDescription(/Type it again, or remove it/);
  await headers.fill("Authorization=Bearer%20second");
  await save(target);
  await expectForwarded("/moved/v1/traces Bearer second");

  await target.getByRole("button", { name: "Remove the secret" }).click();
  await save(target);
  expect((await settingsOf(server)).forward).toEqual({ archive: { url: `${address}/moved`, headers: "", logs: true } });
  await target.getByRole("button", { name: "Remove", exact: true }).click();
  await page.getByRole("button", { name: "Yes, remove" }).click();
  await expect(target).toBeHidden();
  expect((await settingsOf(server)).forward).toEqual({});
  backEnd.close();
});
