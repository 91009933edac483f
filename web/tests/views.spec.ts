import { incidentOf } from "./support/api";
import { expectAccessible } from "./support/page";
import { expect, test } from "./support/test";
import { openView, VIEWS, type ViewName } from "./support/views";

for (const name of Object.keys(VIEWS) as ViewName[]) {
  test(`${name} is accessible in light on a laptop, and in dark on a phone`, async ({ page, demo }) => {
    await openView(page, demo, await incidentOf(demo), name);
    await expect(page.getByRole("alert")).toHaveCount(0);
    await expectAccessible(page);

    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 390, height: 800 });
    await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", "dark");
    await expect.poll(() => page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
    await expectAccessible(page);
  });
}

test("the chosen theme is kept, and a phone has the menu", async ({ page, server }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(server);
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("button", { name: "Dark theme" }).click();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Alerts" }).click();
  await expect(page.getByText("Nothing has fired")).toBeVisible();

  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", "dark");
});
