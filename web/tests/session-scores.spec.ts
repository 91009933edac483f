import type { Page } from "@playwright/test";
import { ask, settle, type Schemas } from "./support/api";
import { choose, drawer, expectAccessible, goTo, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

const turn = (server: string, session: string) =>
  send(server, exchange("Where is my order?", "On its way.", { "session.id": session, "user.id": "ada" }));

const sessionScores = (page: Page) => region(page, "Scores of the session");

test("a session’s score is given, corrected and withdrawn, and the list follows", async ({ page, server }) => {
  // The id has characters that an address must escape.
  const id = "desk/7 #1";
  await turn(server, id);
  await ask(server, "/scores", { session_id: id, name: "resolved", source: "human", value: 0.5, author: "grace" });
  await settle(server);
  const row = rowsOf(page, "Sessions");
  const scores = sessionScores(page);
  const given = scores.getByRole("group");

  await page.goto(`${server}/sessions`);
  await expect(row).toContainText("0.50 resolved");
  await row.getByRole("link", { name: id }).click();
  await expect(given).toHaveText([/^0\.50resolvedby grace, human$/]);

  await page.keyboard.press("s");
  await scores.getByLabel("Name").fill("resolved");
  await scores.getByLabel("Value").fill("0.2");
  await scores.getByLabel("Reason").fill("I misread it");
  await page.keyboard.press("Enter");
  await expect(given).toHaveText([/^0\.50/, /^0\.20.*WithdrawI misread it$/]);
  await scores.getByRole("button", { name: "Add a score" }).click();
  await scores.getByLabel("Value").fill("0.9");
  await page.keyboard.press("Enter");
  await expect(given).toHaveText([/^0\.50/, /^0\.90resolved.*Withdraw$/, /^0\.20.*supersededI misread it$/]);
  await expect(scores).toContainText("The session’s score0.70 resolved");
  await expect(page.getByRole("article")).not.toContainText("resolved");
  await expectAccessible(page);
  await goTo(page, "Sessions");
  await expect(row).toContainText("0.70 resolved");

  await page.goBack();
  await scores.getByRole("button", { name: "Withdraw" }).click();
  await page.getByRole("button", { name: "Yes, withdraw" }).click();
  await expect(given).toHaveText([/^0\.50/, /^0\.20.*superseded/, /^0\.90.*withdrawn$/]);
  await goTo(page, "Sessions");
  await expect(row).toContainText("0.50 resolved");
});

test("while a turn is open, S scores that trace and not its session", async ({ page, server }) => {
  const trace = await turn(server, "a");
  await settle(server);
  await page.goto(`${server}/sessions/a`);
  await expect(sessionScores(page)).toContainText("None yet.");
  await page.getByRole("link", { name: "Open the trace" }).click();
  await expect(drawer(page).getByRole("button", { name: "Add a score" })).toBeVisible();

  await page.keyboard.press("s");
  await expect(drawer(page).getByLabel("Value")).toBeFocused();
  await expect(page.locator("input[name=value]")).toHaveCount(1);
  await page.keyboard.type("0.8\n");
  await expect(region(drawer(page), "Scores").getByRole("group")).toHaveText([/^0\.80quality/]);
  expect((await ask<Schemas["TraceView"]>(server, `/traces/${trace}`)).score_values.quality).toBe(0.8);
  expect((await ask<Schemas["SessionScores"]>(server, "/sessions/a/scores")).scores).toEqual([]);
});

test("a score of sessions is counted as sessions, apart from a trace’s of the same name", async ({
  page,
  server,
  refusals,
}) => {
  refusals.push(400); // of the reliability of the trace's label, which has nothing to be held against
  const trace = await turn(server, "a");
  for (const session of ["a", "a", "b"]) await turn(server, session);
  const label = { name: "resolved", source: "human" };
  await ask(server, "/scores", [
    { ...label, trace_id: trace, value: 0.15 },
    { ...label, session_id: "a", value: 0.95 },
    { ...label, session_id: "b", value: 0.65 },
  ]);
  await settle(server);
  const main = page.getByRole("main");
  const distribution = region(page, "Distribution");

  await page.goto(`${server}/scores?score=resolved`);
  await expect(rowsOf(page, "Scores").filter({ hasText: "resolved" })).toHaveText([
    /^resolved \(sessions\).*2 sessions–0\.80$/,
    /^resolved.*1 trace25(\.0)?%0\.15$/,
  ]);
  await expect(main).toContainText("1 of 4 traces");
  await expect(main).toContainText("Human labels of traces1");
  await expect(distribution).not.toContainText("session");
  await page.getByRole("combobox", { name: "Against" }).click();
  await expect(page.getByRole("option", { name: "outcome" })).toBeVisible();
  await expect(page.getByRole("option", { name: "resolved" })).toHaveCount(0);
  await page.keyboard.press("Escape");
  await distribution.getByRole("link", { name: "0.1 to 0.2: 1 trace" }).click();
  await expect(traceRows(page)).toHaveCount(1);

  await page.goBack();
  await choose(page, "Score", "resolved (sessions)");
  await expect(main).toContainText("Resolved (sessions)0.80");
  await expect(main).toContainText("Sessions scored2");
  await expect(main).toContainText("Human labels of sessions2");
  await expect(distribution).toContainText("2 sessions");
  await expect(distribution.getByRole("link", { name: "0.6 to 0.7: 1 session" })).toBeVisible();
  await expect(distribution.getByRole("link", { name: "0.9 to 1: 1 session" })).toBeVisible();
  await expect(distribution).not.toContainText("trace");
  await expect(region(page, "Reliability")).toHaveCount(0);
  await expectAccessible(page);

  await goTo(page, "Users");
  const users = page.getByRole("group", { name: "Traces by user_id" });
  await expect(users.locator("thead")).toContainText("TracesResolved (sessions)Resolved");
  await expect(users.locator("tbody")).toContainText(["ada", "4", "2 scored 0.80", "1 scored 0.15"].join(""));

  await turn(server, "unscored");
  await settle(server);
  await page.goto(`${server}/scores?score=resolved+(sessions)&where=session_id=unscored`);
  await expect(main).toContainText("Sessions scored0");
});
