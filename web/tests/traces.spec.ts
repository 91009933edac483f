import { settle } from "./support/api";
import { choose, downloaded, drawer, expectAccessible, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

async function sendThree(url: string) {
  const usage = (tokens: number) => ({ "gen_ai.usage.input_tokens": tokens });
  await send(url, exchange("Where is my parcel?", "In the depot.", usage(2000)), "v1");
  await send(url, exchange("Can I bring a marmot?", "Only on a lead.", usage(3000)), "v2");
  await send(url, exchange("=1+1", "Two.", usage(1000)), "v2");
  await settle(url);
}

test("a trace is found by its text, and its address restores the view", async ({ page, server }) => {
  await sendThree(server);
  await page.goto(`${server}/traces`);
  await expect(traceRows(page)).toHaveCount(3);

  await page.keyboard.press("/");
  await page.keyboard.type("ON A LEAD");
  await expect(traceRows(page)).toHaveText([/marmot/]);
  await page.getByRole("link", { name: "Can I bring a marmot?" }).click();
  await expect(region(drawer(page), "Span")).toContainText("Only on a lead.");
  await expectAccessible(page);

  await page.reload();
  await expect(region(drawer(page), "Span")).toContainText("Only on a lead.");
  await page.keyboard.press("Escape");
  await expect(drawer(page)).toBeHidden();
  await expect(page.getByRole("searchbox")).toHaveValue("ON A LEAD");
  await expect(traceRows(page)).toHaveCount(1);
});

test("Ctrl-K finds a trace by its text", async ({ page, server }) => {
  await sendThree(server);
  await page.goto(`${server}/alerts`);
  await expect(page.getByText("Nothing has fired")).toBeVisible();
  await page.keyboard.press("Control+k");
  await page.getByLabel("Find anything").fill("parcel");
  const found = page.getByRole("button", { name: "Where is my parcel?" });
  await expect(found).toBeVisible();
  await expectAccessible(page);
  await found.click();
  await expect(region(page, "Span")).toContainText("In the depot.");
});

test("a filter is completed and checked, and the figures follow it", async ({ page, server, refusals }) => {
  refusals.push(400);
  await sendThree(server);
  await page.goto(`${server}/traces`);
  const filter = page.getByLabel("Filter", { exact: true });

  await filter.fill("relase=v2");
  await expect(filter).toHaveAccessibleDescription(/relase/);

  await filter.fill("rele");
  await page.getByRole("option", { name: "release=" }).click();
  await page.getByRole("option", { name: "release=v2 2 traces" }).click();
  await expect(traceRows(page)).toHaveCount(2);
  await expect(page.getByText("2 traces · $0.0116")).toBeVisible();
});

test("a filter may be a list of values or of alternatives", async ({ page, server }) => {
  await send(server, { ...exchange("Failed?", "Yes."), error: "timeout" }, "v11");
  await send(server, exchange("Cheap?", "Yes."), "v12");
  await send(server, exchange("Dear?", "Yes.", { "gen_ai.usage.input_tokens": 9000 }), "v13");
  await settle(server);
  await page.goto(`${server}/traces?sort=-cost_usd`);
  const filter = page.getByLabel("Filter", { exact: true });

  await filter.pressSequentially("release in (v12, v13)");
  await filter.press("Enter");
  await expect(traceRows(page)).toHaveText([/Dear/, /Cheap/]);

  await filter.pressSequentially("(error=true or cost_usd>0.01)");
  await filter.press("Enter");
  await expect(traceRows(page)).toHaveText([/Dear/]);

  await page.getByRole("button", { name: "Remove release in (v12, v13)" }).click();
  await page.reload();
  await expect(traceRows(page)).toHaveText([/Dear/, /Failed/]);

  await filter.fill("(error=true or cost_usd>1.095)");
  await expect(filter).toHaveAccessibleDescription(/“1\.095” is ambiguous/);
  await filter.fill("input_tokens in (5, 1.200)");
  await expect(filter).toHaveAccessibleDescription(/“1\.200” is ambiguous/);
});

test("fields and values are completed within brackets, and Enter closes them", async ({ page, server }) => {
  await send(server, { ...exchange("Failed?", "Yes."), error: "timeout" }, "v11");
  await send(server, exchange("Plain?", "Yes."), "v12");
  await send(server, exchange("Odd?", "Yes."), 'v13, "new" or old (beta)');
  await settle(server);
  await page.goto(`${server}/traces`);
  const filter = page.getByLabel("Filter", { exact: true });
  const options = page.getByRole("listbox", { name: "Completions" }).getByRole("option");
  const odd = String.raw`"v13, \"new\" or old (beta)"`;

  await filter.fill("release in (");
  await options.filter({ hasText: "v13" }).click();
  await expect(filter).toHaveValue(`release in (${odd}`);
  await filter.pressSequentially(", ");
  await expect(options).toHaveText([/^v1[12]/, /^v1[12]/]);
  await options.filter({ hasText: "v11" }).click();
  await filter.press("Enter");
  await expect(traceRows(page)).toHaveText([/Odd/, /Failed/]);
  await page.getByRole("button", { name: `Remove release in (${odd}, v11)` }).click();

  await filter.fill(`(release=${odd} or rele`);
  await filter.press("Enter");
  await options.filter({ hasText: "release=v12" }).click();
  await filter.press("Enter");
  await expect(page.getByRole("button", { name: `Remove (release=${odd} or release=v12)` })).toBeVisible();
  await expect(traceRows(page)).toHaveText([/Odd/, /Plain/]);
});

test("the list sorts, steps through its traces, exports and groups", async ({ page, server }) => {
  await sendThree(server);
  await page.goto(`${server}/traces`);
  await page.getByRole("button", { name: "Cost" }).click();
  await expect(traceRows(page)).toHaveText([/marmot/, /parcel/, /=1\+1/]);

  await traceRows(page).first().click();
  await expect(drawer(page)).toContainText("Only on a lead.");
  await page.keyboard.press("j");
  await expect(drawer(page)).toContainText("In the depot.");
  await page.getByRole("button", { name: "Previous trace" }).click();
  await expect(drawer(page)).toContainText("Only on a lead.");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Export" }).click();
  const csv = await downloaded(page.getByRole("menuitem", { name: "CSV" }));
  expect(csv.split("\r\n")).toHaveLength(4);
  expect(csv, "a formula is defused").toContain(`"'=1+1"`);

  await choose(page, "Group by", "release");
  await expect(rowsOf(page, "Traces by release")).toHaveText([/^v22.*\$0\.0116$/, /^v11.*\$0\.0058$/]);
});

test("a live list shows a trace as it arrives", async ({ page, server }) => {
  await sendThree(server);
  await page.goto(`${server}/traces?live=on`);
  await expect(traceRows(page)).toHaveCount(3);
  await send(server, exchange("Anything new?", "This."));
  await expect(traceRows(page).first()).toContainText("Anything new?");
});

test("a session reads as a conversation, and its user has a cost", async ({ page, server }) => {
  const ids = { "session.id": "trip/1", "user.id": "user-7" };
  const long = `${"There are many ways to go. ".repeat(40)}Take the train.`;
  await send(server, exchange("How do I get to Lisbon?", long, ids));
  await send(server, exchange("And back?", "The same way.", ids));
  await settle(server);

  await page.goto(`${server}/sessions`);
  await expect(rowsOf(page, "Sessions")).toHaveText([/trip\/1 How do I get to Lisbon\?/]);
  await page.getByRole("link", { name: "trip/1" }).click();
  await expect(page.getByRole("article")).toHaveText([/to Lisbon\?.*Take the train\./, /And back\?The same way\./]);

  await page.goto(`${server}/users`);
  await expect(rowsOf(page, "Traces by user_id")).toHaveText([/^user-72.*\$0\.0076$/]);
});
