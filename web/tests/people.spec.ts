import type { Page } from "@playwright/test";
import { ask, settle, startSession, type Schemas } from "./support/api";
import { freePort } from "./support/http";
import { choose, expectAccessible, goTo, rowsOf, traceRows } from "./support/page";
import { ADMIN, expectCaller, expectSignedOut, FIRST, invite, joinAs, PASSWORD, signInAs } from "./support/people";
import { runCommand } from "./support/server";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

const click = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function takeLink(page: Page) {
  const link = await page.getByRole("dialog").locator("pre").innerText();
  await click(page, "I have copied it");
  return link;
}

async function editFirst(admin: Page, action: string) {
  await click(admin, `Edit ${FIRST.name}`);
  await admin.getByRole("menuitem", { name: action }).click();
}

async function confirm(admin: Page, action: string) {
  await admin.getByRole("dialog").getByRole("button", { name: action }).click();
  await expect(admin.getByRole("dialog")).toBeHidden();
}

/** As when someone comes back to the window. */
const comeBack = (page: Page) => page.evaluate(() => dispatchEvent(new Event("focus")));

test("the set-up link makes the admin once, and the page can read no secret", async ({ page, serve, refusals }) => {
  refusals.push(401, 404);
  const address = `127.0.0.1:${await freePort()}`;
  const { url, setupUrl = "" } = await serve("--listen", address, "--public-url", `http://${address}`);
  await page.goto(url);
  await expectSignedOut(page);

  await page.goto(setupUrl);
  await page.getByLabel("E-mail").fill(ADMIN.email);
  await page.getByLabel("Name").fill(ADMIN.name);
  await page.getByLabel("New password").fill(PASSWORD);
  await expectAccessible(page);
  await click(page, "Make the account");
  await expectCaller(page, ADMIN, "default · admin");

  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true }]);
  const readable = await page.evaluate(() => [document.cookie, { ...localStorage }, { ...sessionStorage }]);
  expect(readable).toEqual(["", { "tellwhy-project": "default" }, { "tellwhy-project": "default" }]);
  expect((await page.request.get(`${url}/api/v1/people`)).status()).toBe(403);

  await click(page, "Sign out");
  await signInAs(page, ADMIN, "not the password");
  await expect(page.getByRole("status")).toContainText(/password/);
  await expectAccessible(page);
  await signInAs(page, ADMIN);
  await expectCaller(page, ADMIN, "default · admin");

  await page.goto(setupUrl);
  await expect(page.getByRole("heading", { name: "This link does not work" })).toBeVisible();
});

test("the first invitation closes an open server, and a key still signs in", async ({ page, server, refusals }) => {
  refusals.push(403);
  await page.goto(`${server}/settings?tab=people`);
  await expect(page.getByText("everyone must sign in and exporters need a key")).toBeVisible();
  await page.getByLabel("E-mail").fill(ADMIN.email);
  await click(page, "Invite");
  await page.goto(await takeLink(page));
  await page.getByLabel("Name").fill(ADMIN.name);
  await page.getByLabel("New password").fill(PASSWORD);
  await click(page, "Join");
  await expectCaller(page, ADMIN, "default · admin");
  await expect(ask(server, "/whoami")).rejects.toThrow("unauthenticated");

  // A person's first key may have any role, and leaves them signed in as they were.
  await page.goto(`${server}/settings?tab=keys`);
  await page.getByLabel("Name").fill("exporter");
  await click(page, "Make key");
  const key = await page.getByRole("status").locator("pre").innerText();
  await expectCaller(page, ADMIN, "default · admin");
  await click(page, "Sign out");
  await click(page, "Use a key");
  await page.getByLabel("Key", { exact: true }).fill(key);
  await click(page, "Sign in");
  await expect(page.getByLabel("Key", { exact: true })).toHaveAccessibleDescription(/only send/);
});

test("an admin invites someone, and each change to them applies at once", async ({
  page: admin,
  otherBrowser,
  serverProcess: server,
  refusals,
}) => {
  refusals.push(401, 403);
  await send(server.url, exchange("Where is my parcel?", "In the depot.", { tenant_id: "north" }));
  await send(server.url, exchange("Theirs?", "Yes.", { tenant_id: "south" }));
  await settle(server.url);
  await joinAs(admin, server, ADMIN, "admin");
  await admin.goto(`${server.url}/settings?tab=people`);
  await admin.getByLabel("E-mail").fill(FIRST.email);
  await admin.getByLabel("Only for tenant").fill("north");
  await click(admin, "Invite");
  const link = await takeLink(admin);
  await expect(rowsOf(admin, "Invitations")).toHaveText([/first@example.com.*text · north/]);

  const first = await otherBrowser();
  await first.goto(link);
  await first.getByLabel("Name").fill(FIRST.name);
  await first.getByLabel("New password").fill(PASSWORD);
  await click(first, "Join");
  await goTo(first, "Traces");
  await expect(traceRows(first)).toHaveText([/parcel/]);

  await admin.reload();
  await expect(rowsOf(admin, "The project’s people")).toHaveCount(2);
  await expect(admin.getByRole("button", { name: `Edit ${ADMIN.name}` })).toBeHidden();
  await expectAccessible(admin);
  await editFirst(admin, "Change role");
  await admin.getByRole("dialog").getByRole("combobox", { name: "Role" }).click();
  await admin.getByRole("option", { name: "metadata" }).click();
  await confirm(admin, "Change role");
  await comeBack(first);
  await expect(traceRows(first)).toHaveText([/Text hidden by your role/]);

  await editFirst(admin, "Sign out everywhere");
  await confirm(admin, "Sign out everywhere");
  await comeBack(first);
  await expectSignedOut(first);

  await editFirst(admin, "Reset password");
  await click(admin, "Make the link");
  await first.goto(await takeLink(admin));
  await first.getByLabel("New password").fill("another password");
  await click(first, "Set the password");
  await expectCaller(first, FIRST, "default · north · metadata");

  await editFirst(admin, "Remove");
  await confirm(admin, "Remove");
  await expect(rowsOf(admin, "The project’s people")).toHaveCount(1);
  await comeBack(first);
  await expect(first.getByRole("heading", { name: /Sign in|No access/ })).toBeVisible();

  await admin.getByRole("tab", { name: "Audit log" }).click();
  await expect(rowsOf(admin, "Entries").first()).toContainText(`${ADMIN.name} (${ADMIN.email})`);
});

test("a withdrawn link does not work", async ({ page, serverProcess: server, refusals }) => {
  refusals.push(404);
  const { path } = invite(server, FIRST, "text");
  await page.goto(`${server.url}/settings?tab=people`);
  await click(page, "Withdraw");
  await click(page, "Yes, withdraw");
  await expect(rowsOf(page, "Invitations")).toHaveCount(0);
  await page.goto(server.url + path);
  await expect(page.getByRole("heading", { name: "This link does not work" })).toBeVisible();
});

test("a person ends a session, and a new password ends the others", async ({
  page,
  otherBrowser,
  serverProcess: server,
  refusals,
}) => {
  refusals.push(400, 401, 403);
  await joinAs(page, server, FIRST, "text");
  const other = await otherBrowser();
  await other.goto(server.url);
  await signInAs(other, FIRST);
  await expectCaller(other, FIRST, "default · text");

  await page.goto(server.url);
  await page.getByRole("link", { name: FIRST.name }).click();
  await expect(rowsOf(page, "Your sessions")).toHaveCount(2);
  await expectAccessible(page);
  await click(page, "End session");
  await expect(rowsOf(page, "Your sessions")).toHaveText([/this browser/]);
  await comeBack(other);
  await signInAs(other, FIRST);
  await expectCaller(other, FIRST, "default · text");

  const form = page.getByRole("region", { name: "Password" });
  await form.getByLabel("Current password").fill("not the password");
  await form.getByLabel("New password").fill("another password");
  await click(page, "Change password");
  await expect(form.getByRole("status")).toContainText("password");
  await form.getByLabel("Current password").fill(PASSWORD);
  await click(page, "Change password");
  await expect(form.getByRole("status")).toHaveText("Changed");
  await comeBack(other);
  await signInAs(other, FIRST, "another password");
  await expectCaller(other, FIRST, "default · text");
});

test("each tab keeps its own project, and one that is taken away is left", async ({
  page,
  context,
  otherBrowser,
  serverProcess: server,
  refusals,
}) => {
  refusals.push(403, 404);
  const { url, data } = server;
  const keyOf = (project: string) =>
    /tw_\S+/.exec(runCommand(["keys", "create", "--role", "admin", "--project", project, "--data", data]))![0];
  const zoneOf = async (key: string) => (await ask<Schemas["Identity"]>(url, "/whoami", undefined, key)).time_zone;
  await joinAs(page, server, FIRST, "admin");
  runCommand(["projects", "create", "shop", "--data", data]);
  const keys = { default: keyOf("default"), shop: keyOf("shop") };

  // Someone who is signed in already is asked for nothing.
  await page.goto(url + invite(server, FIRST, "admin", "--project", "shop").path);
  await click(page, "Join");
  await expectCaller(page, FIRST, "shop · admin");
  await page.goto(`${url}/settings?tab=dimensions`);

  const tab = await context.newPage();
  await tab.goto(url);
  await click(tab, "Project: shop · admin");
  await tab.getByRole("menuitem", { name: "default" }).click();
  await expectCaller(tab, FIRST, "default · admin");

  await page.reload();
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await page.getByRole("region", { name: "Calendar" }).getByRole("button", { name: "Save" }).click();
  await expect(page.getByText(`Last changed by ${FIRST.name} (${FIRST.email})`)).toBeVisible();
  expect([await zoneOf(keys.default), await zoneOf(keys.shop)]).toEqual(["UTC", "Asia/Tokyo"]);

  const admin = await otherBrowser();
  await startSession(admin, url, { key: keys.shop });
  await admin.goto(`${url}/settings?tab=people`);
  await editFirst(admin, "Remove");
  await confirm(admin, "Remove");
  await comeBack(page);
  await expect(page.getByText("You no longer have a role in “shop”")).toBeVisible();
  await expect(page.getByLabel("Time zone")).toHaveValue("UTC");

  // Someone who is signed out gives their account's password.
  await admin.getByLabel("E-mail").fill(FIRST.email);
  await choose(admin, "Role", "metadata: reads all but text");
  await click(admin, "Invite");
  await click(page, "Sign out");
  await expectSignedOut(tab);
  await page.goto(await takeLink(admin));
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await click(page, "Join");
  await expectCaller(page, FIRST, "shop · metadata");
  await expectCaller(tab, FIRST, "default · admin");
});
