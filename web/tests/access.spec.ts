import { ask, settle, type Schemas } from "./support/api";
import { choose, drawer, expectAccessible, goTo, region, rowsOf, signIn, traceRows } from "./support/page";
import { agent } from "./support/samples";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

test("a metadata key sees the structure, and why the text is hidden", async ({ page, server, refusals }) => {
  refusals.push(401); // of the wrong key
  await send(server, agent());
  await settle(server);
  const { key } = await ask<Schemas["ShownKey"]>(server, "/keys", {
    name: "finance",
    role: "metadata",
  });
  const replies: Promise<string>[] = [];
  page.on("requestfinished", (request) => {
    if (request.url().includes("/api/v1/traces")) replies.push(request.response().then((reply) => reply!.text()));
  });

  await page.goto(`${server}/traces`);
  await signIn(page, "not-a-key");
  await expect(page.getByLabel("Key", { exact: true })).toHaveAccessibleDescription(/key/);
  await expectAccessible(page);
  await signIn(page, key);

  await expect(traceRows(page)).toHaveText([/plan a trip.*Text hidden by your role.*\$0\.010/]);
  await expect(page.getByRole("searchbox")).toBeDisabled();
  await traceRows(page).click();
  await expect(drawer(page)).toContainText("A key with the text role can read the text");
  await expect(page.getByRole("treeitem")).toHaveCount(7);
  await expect(region(page, "Context window")).toContainText("Retrieved");
  await expect(page.getByRole("button", { name: "Add a score" })).toBeHidden();
  await expectAccessible(page);

  const received = (await Promise.all(replies)).join();
  expect(received).toContain("plan a trip");
  expect(received).not.toMatch(/Lisbon|You plan trips/);

  await page.goto(`${server}/settings?tab=audit`);
  await expect(page.getByText("It takes a key with the admin role")).toBeVisible();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
});

test("a tenant’s key sees only its own traces", async ({ page, server }) => {
  await send(server, exchange("Ours?", "Yes.", { tenant_id: "north" }));
  await send(server, exchange("Theirs?", "Yes.", { tenant_id: "south" }));
  await settle(server);
  const { key } = await ask<Schemas["ShownKey"]>(server, "/keys", { name: "support", role: "text", tenant: "north" });

  await page.goto(server);
  await signIn(page, key);
  await expect(region(page, "Volume")).toBeVisible();
  await goTo(page, "Traces");
  await expect(traceRows(page)).toHaveText([/Ours\?/]);
});

test("an admin makes and revokes keys and changes a setting, and it is logged", async ({ page, server }) => {
  await page.goto(`${server}/settings?tab=keys`);
  await page.getByLabel("Name").fill("owner");
  await page.getByRole("button", { name: "Make key" }).click();
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();

  await page.getByLabel("Name").fill("on-call");
  await choose(page, "Role", "text: reads all");
  await page.getByRole("button", { name: "Make key" }).click();
  const key = await page.getByRole("status").filter({ hasText: "on-call" }).locator("pre").innerText();
  expect(await ask(server, "/whoami", undefined, key)).toMatchObject({ role: "text" });

  const row = rowsOf(page, "The project’s keys").filter({ hasText: "on-call" });
  await row.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("button", { name: "Yes, revoke" }).click();
  await expect(row).toContainText("revoked");
  await expect(ask(server, "/whoami", undefined, key)).rejects.toThrow("unauthenticated");

  await page.getByRole("tab", { name: "Retention" }).click();
  await page.getByLabel("Days to keep text").fill("7");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved")).toBeVisible();
  await page.reload();
  await expect(page.getByLabel("Days to keep text")).toHaveValue("7");

  await goTo(page, "Settings");
  await page.getByRole("tab", { name: "Audit log" }).click();
  await expect(rowsOf(page, "Entries").first()).toContainText(/owner.*text_days/);
});
