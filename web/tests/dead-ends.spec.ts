import { settle } from "./support/api";
import { downloaded, goTo, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

const RAW = /Error\b|Unexpected token|JSON|<html|Failed to fetch|malformed|UTF-8/;

test("the order of groups reaches neither the export nor the list", async ({ page, server }) => {
  await send(server, exchange("Where is my parcel?", "In the depot."), "v1");
  await send(server, exchange("Can I bring a marmot?", "On a lead."), "v2");
  await settle(server);
  await page.goto(`${server}/traces?by=release`);
  await page.getByRole("button", { name: "Cost per trace" }).click();
  await page.getByRole("button", { name: "Export" }).click();
  expect(JSON.parse(await downloaded(page.getByRole("menuitem", { name: "JSON" })))).toHaveLength(2);

  await page.getByRole("switch", { name: "Live" }).click();
  await expect(page).toHaveURL(`${server}/traces?live=on`);
  await page.goBack();
  await page.getByRole("searchbox").fill("marmot");
  await expect(page.getByRole("main")).toContainText("1 trace · ");
  await page.getByRole("switch", { name: "Live" }).check({ force: true });
  await expect(traceRows(page)).toHaveText([/marmot/]);
});

test("an empty list notices the first trace that belongs in it", async ({ page, server }) => {
  await page.goto(`${server}/traces`);
  await expect(page.getByText("No traces yet")).toBeVisible();
  await send(server, exchange("First?", "Yes."));
  await expect(traceRows(page)).toHaveText([/First\?/]);

  await page.goto(`${server}/traces?by=release&where=release%3Dv2`);
  await expect(page.getByText("No traces match")).toBeVisible();
  await send(server, exchange("Second?", "Yes."), "v2");
  await expect(rowsOf(page, "Traces by release")).toHaveText([/^v2/]);

  await goTo(page, "Sessions");
  await expect(page.getByText("No sessions")).toBeVisible();
  await send(server, exchange("Again?", "Yes.", { "session.id": "visit-1" }), "v2");
  await expect(rowsOf(page, "Sessions")).toHaveText([/visit-1/]);

  await page.goto(`${server}/traces?search=third`);
  await expect(page.getByText("No traces match")).toBeVisible();
  await send(server, exchange("Third?", "Yes."));
  await expect(traceRows(page)).toHaveText([/Third\?/]);
});

test("the finder’s Enter opens what has just that id, however soon it is pressed", async ({ page, server }) => {
  const ids = { "user.id": "user-7", "session.id": "cafe" };
  const trace = await send(server, exchange("Am I user-7 in the cafe, on v1?", "Yes.", ids), "v1");
  await send(server, exchange("And I?", "No.", { "user.id": 'Doe, "J"', "session.id": "cafe-2" }), "v12");
  await send(server, exchange("By mail?", "Yes.", { "user.id": "jo@example.com" }), "v12");
  await settle(server);
  await page.goto(`${server}/alerts`);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  const finder = page.getByRole("dialog", { name: "Find" });
  async function find(typed: string, waitFor?: string) {
    await expect(finder).toBeHidden();
    await page.keyboard.press("Control+k");
    await page.getByLabel("Find anything").fill(typed);
    if (waitFor) await expect(finder.locator("[data-selected]")).toHaveText(waitFor);
    await page.keyboard.press("Enter");
  }

  const places = {
    "user-7": "/traces?where=user_id%3Duser-7",
    cafe: "/sessions/cafe",
    v1: "/traces?where=release%3Dv1",
    [trace]: `/traces/${trace}`,
    "user-": "/traces?search=user-",
    quality: "/scores",
  };
  for (const [typed, place] of Object.entries(places)) {
    await find(typed);
    await expect(page).toHaveURL(server + place);
  }
  await find("cafe-2", "session_id=cafe-2");
  await expect(page).toHaveURL(`${server}/sessions/cafe-2`);
  await find('Doe, "J"');
  await expect(traceRows(page)).toHaveText([/And I\?/]);
  await find("jo@example.com");
  await expect(traceRows(page)).toHaveText([/By mail\?/]);
});

test("a bad address is explained in plain words", async ({ page, server, refusals }) => {
  refusals.push(400, 404);
  await send(server, exchange("Anyone there?", "Yes."));
  await settle(server);
  const explained = {
    "/traces?since=banana": "needs an age",
    "/?until=banana": "needs an age",
    "/traces?where=%": "is not a filter",
    "/traces/zz": "is not a trace id",
    "/traces/%25": "is not a trace id",
    "/diff/zz/yy": "is not a trace id",
    "/alerts/zz": "no alert",
    "/settings?tab=banana": "travel-agent",
    "/traces?sort=x": "cannot be sorted by",
  };
  for (const [address, words] of Object.entries(explained)) {
    await page.goto(server + address);
    await expect(page.getByRole("main")).toContainText(words);
    await expect(page.getByRole("main")).not.toContainText(RAW);
  }
  await page.getByRole("link", { name: "List the latest first" }).click();
  await expect(traceRows(page)).toHaveCount(1);
});

test("a proxy’s reply is never taken for the server’s", async ({ page, server, refusals }) => {
  refusals.push(502, 504);
  const replies = [
    { status: 502, contentType: "text/html", body: "<html><h1>Bad Gateway</h1></html>" },
    { status: 504, body: "" },
    { status: 200, contentType: "text/html", body: "<html>Sign in to the network</html>" },
  ];
  await page.goto(`${server}/settings?tab=prices`);
  await page.getByLabel("Prices, in TOML").fill("# ours");
  for (const reply of replies) {
    await page.route("**/api/v1/prices/file", (route) => route.fulfill(reply), { times: 1 });
    await page.getByRole("button", { name: "Save prices" }).click();
    await expect(page.getByText(`something else did, with status ${reply.status}`)).toBeVisible();
  }
});

test("a server that is down is named as the cause, and the drafts stay", async ({ browser, server }) => {
  // Chromium logs each failed connection, so this page is not one whose console is watched.
  const page = await browser.newPage();
  await page.goto(`${server}/settings?tab=prices`);
  await page.getByLabel("Prices, in TOML").fill("# ours");
  await page.route("**/*", (route) => route.abort("connectionrefused"));
  await page.getByRole("button", { name: "Save prices" }).click();
  await expect(page.getByText("The server did not answer. Check that it is running.")).toBeVisible();
  await goTo(page, "SQL");
  await expect(page.getByRole("alert")).toContainText("Check that the server is running");
  await page.goBack();
  await expect(page.getByLabel("Prices, in TOML")).toHaveValue("# ours");
  await page.close();
});
