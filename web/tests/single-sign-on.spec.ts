import type { Page } from "@playwright/test";
import { freePort } from "./support/http";
import { startIdentityProvider, type Claims } from "./support/identityProvider";
import { expectAccessible, rowsOf } from "./support/page";
import { ADMIN, expectCaller, expectSignedOut, FIRST, invite, joinAs } from "./support/people";
import { runCommand, type Server } from "./support/server";
import { expect, test as base } from "./support/test";

const ROLES = ["--oidc-role", "operators=admin", "--oidc-role", "north-support=text@default/north"];

type Start = (accounts: Record<string, Claims>, claimsIn?: "the ID token" | "userinfo") => Promise<Server>;

const test = base.extend<{ start: Start }>({
  start: async ({ serve, context }, use) => {
    const hosts = new Set<string>();
    context.on("request", (request) => hosts.add(new URL(request.url()).hostname));
    let stop = () => Promise.resolve();
    await use(async (accounts, claimsIn = "the ID token") => {
      const address = `127.0.0.1:${await freePort()}`;
      const provider = await startIdentityProvider(`http://${address}`, accounts, claimsIn);
      stop = provider.stop;
      return serve("--listen", address, ...provider.flags, ...ROLES);
    });
    await stop();
    expect([...hosts].toSorted()).toEqual(["127.0.0.1", "localhost"]);
  },
});

async function signInAtProvider(page: Page, account: string) {
  await page.getByLabel("Account").fill(account);
  await page.getByRole("button", { name: "Continue" }).click();
}

async function signOn(page: Page, account: string) {
  // The provider would remember the last account.
  await page.context().clearCookies({ domain: "localhost" });
  await page.getByRole("link", { name: "Use single sign-on" }).click();
  await signInAtProvider(page, account);
}

const signOut = (page: Page) => page.getByRole("button", { name: "Sign out" }).click();

for (const claimsIn of ["the ID token", "userinfo"] as const) {
  test(`groups in ${claimsIn} give the role anew at each sign-in, and the address is kept`, async ({ page, start }) => {
    const first = { ...FIRST, email_verified: true, groups: ["north-support", "choir"] };
    const { url } = await start({ first }, claimsIn);
    const deepLink = `${url}/traces?where=release%3Dv1&sort=-cost_usd`;
    await page.goto(deepLink);
    await expectSignedOut(page);
    await expectAccessible(page);
    await signOn(page, "first");
    await expectCaller(page, FIRST, "default · north · text");
    await expect(page).toHaveURL(deepLink);

    await signOut(page);
    first.groups = ["operators"];
    await signOn(page, "first");
    await expectCaller(page, FIRST, "default · admin");

    await signOut(page);
    first.groups = ["choir"];
    await signOn(page, "first");
    await expect(page.getByRole("alert")).toContainText("Your groups give you no role");
    await expect(page).toHaveURL(`${url}/`);
  });
}

test("each failure is told in plain words", async ({ page, otherBrowser, start }) => {
  const server = await start({
    outsider: { ...FIRST, email_verified: true, groups: [] },
    nameless: { name: "No address", groups: ["operators"] },
    unverified: { ...ADMIN, email_verified: false, groups: ["operators"] },
  });
  await joinAs(await otherBrowser(), server, ADMIN, "admin");
  await page.goto(server.url);
  const failures = { outsider: "no role", nameless: "did not give your e-mail", unverified: "has not verified" };
  for (const [account, words] of Object.entries(failures)) {
    await signOn(page, account);
    await expect(page.getByRole("alert")).toContainText(words);
  }
  await expectAccessible(page);
});

test("a role from groups cannot be edited, and an invitation adds another", async ({
  page,
  context,
  otherBrowser,
  start,
}) => {
  const server = await start({ first: { ...FIRST, email_verified: true, groups: ["north-support"] } });
  await page.goto(server.url);
  await signOn(page, "first");
  await signOut(page);
  await expectSignedOut(page);

  runCommand(["projects", "create", "shop", "--data", server.data]);
  await page.goto(invite(server, FIRST, "metadata", "--project", "shop").url ?? "");
  // The provider remembers them, and the link's tab hears of the sign-in.
  await page.getByRole("link", { name: "use single sign-on" }).click();
  await expect(page.getByLabel("Password", { exact: true })).toBeHidden();
  await page.getByRole("button", { name: "Join" }).click();
  await expectCaller(page, FIRST, "shop · metadata");
  expect(context.pages()).toHaveLength(2);

  const admin = await otherBrowser();
  await joinAs(admin, server, ADMIN, "admin");
  await admin.goto(`${server.url}/settings?tab=people`);
  await expect(rowsOf(admin, "The project’s people").filter({ hasText: FIRST.name })).toContainText("groups");
  await admin.getByRole("button", { name: `Edit ${FIRST.name}` }).click();
  await expect(admin.getByRole("menuitem")).toHaveText(["Sign out everywhere", "Remove"]);
});
