import { readFile } from "node:fs/promises";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

export async function expectAccessible(page: Page) {
  // The app has no frames, and the legacy mode saves opening a second tab.
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
  const { violations } = await axe.analyze();
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  expect(serious).toEqual([]);
}

export const region = (within: Page | Locator, name: string) => within.getByRole("region", { name, exact: true });

export const drawer = (page: Page) => page.getByRole("dialog", { name: "Trace" });

/** The rows of the list of traces that are in view. */
export const traceRows = (page: Page) =>
  page.getByRole("table", { name: "Traces" }).getByRole("rowgroup").getByRole("row");

/** The rows of a data table, without its head. */
export const rowsOf = (page: Page, name: string) => page.getByRole("group", { name, exact: true }).locator("tbody tr");

export const goTo = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name }).click();

export async function choose(page: Page, label: string, option: string) {
  await page.getByRole("combobox", { name: label, exact: true }).click();
  await page.getByRole("option", { name: option, exact: true }).click();
}

export async function signIn(page: Page, key: string) {
  await page.getByLabel("Key", { exact: true }).fill(key);
  await page.getByRole("button", { name: "Sign in" }).click();
}

/** The text of the file that a click on `button` saves. */
export async function downloaded(button: Locator): Promise<string> {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return readFile(await download.path(), "utf8");
}
