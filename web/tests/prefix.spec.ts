import { ask, settle } from "./support/api";
import { freePort, startProxy } from "./support/http";
import { smallExport } from "./support/otlp";
import { downloaded, goTo, traceRows } from "./support/page";
import { ADMIN, expectCaller, PASSWORD, signInAs } from "./support/people";
import { runCommand } from "./support/server";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

for (const mode of ["strips", "keeps"] as const) {
  test(`the app works behind a proxy that ${mode} its prefix`, async ({ page, request, serve }) => {
    const port = await freePort();
    const proxy = await startProxy(port, "/tw", mode);
    const url = `${proxy.url}/tw`;
    try {
      const server = await serve("--listen", `127.0.0.1:${port}`, "--base-path", "/tw", "--public-url", url);
      await page.goto(server.setupUrl ?? "");
      await page.getByLabel("E-mail").fill(ADMIN.email);
      await page.getByLabel("Name").fill(ADMIN.name);
      await page.getByLabel("New password").fill(PASSWORD);
      await page.getByRole("button", { name: "Make the account" }).click();
      await expect(page.getByRole("main")).toContainText(`"${url}/v1/traces"`);

      const key = /tw_\S+/.exec(runCommand(["keys", "create", "--role", "admin", "--data", server.data]))![0];
      const id = "ab".repeat(16);
      const headers = { Authorization: `Bearer ${key}` };
      await request.post(`${url}/v1/traces`, { data: smallExport(id, "Where is my parcel?"), headers });
      await ask(url, "/traces?limit=0", undefined, key);
      await page.getByRole("button", { name: "Sign out" }).click();
      await page.goto(`${url}/traces/${id}`);
      await signInAs(page, ADMIN);
      await expect(page.getByRole("main")).toContainText("Where is my parcel?");
      await page.reload();
      await expectCaller(page, ADMIN, "default · admin");
      await page.getByRole("link", { name: "Skip to the page" }).press("Enter");
      await expect(page.getByRole("main")).toBeFocused();
      await expect(page).toHaveURL(`${url}/traces/${id}`);

      await goTo(page, "Traces");
      await expect(traceRows(page)).toHaveText([/parcel/]);
      await page.getByRole("button", { name: "Export" }).click();
      expect(await downloaded(page.getByRole("menuitem", { name: "CSV" }))).toContain("Where is my parcel?");

      // A view is stored without the prefix.
      await page.getByRole("button", { name: "Save this view" }).click();
      await page.getByRole("dialog").getByLabel("Name").fill("Parcels");
      await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
      await goTo(page, "Dashboards");
      await expect(page.getByRole("link", { name: "Parcels" })).toHaveAttribute("href", "/tw/traces");
      await page.getByRole("link", { name: "Parcels" }).click();
      await expect(traceRows(page)).toHaveCount(1);
    } finally {
      await page.close();
      await proxy.stop();
    }
  });
}

test("a page that is opened outside the prefix moves under it", async ({ page, serve }) => {
  const { origin } = new URL((await serve("--base-path", "/tw")).url);
  await send(origin, exchange("Where is my parcel?", "In the depot."));
  await settle(origin);
  await page.goto(`${origin}/traces?sort=-cost_usd`);
  await expect(traceRows(page)).toHaveText([/parcel/]);
  await expect(page).toHaveURL(`${origin}/tw/traces?sort=-cost_usd`);
  await page.goto(`${origin}/tw`);
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
});
