import { settle } from "./support/api";
import { expectAccessible, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send, sendAll, times, type Span } from "./support/traces";

const tool = (name: string, result = "Found three.", error?: string): Span => ({
  name: `execute_tool ${name}`,
  lasts: 40,
  error,
  attributes: { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.result": result },
});

/** Each call costs $0.0038. */
const think = (): Span => ({ ...exchange("Book a trip.", "On it."), lasts: 40 });

/** An agent that asks the model at first, and again after each tool. */
const run = (...tools: Span[]): Span => ({
  name: "invoke_agent planner",
  attributes: { "gen_ai.operation.name": "invoke_agent" },
  children: [think(), ...tools.flatMap((one) => [one, think()])].map((span, index) => ({ ...span, at: 50 * index })),
});

test("each tool has its figures, and the paths show what a release changed", async ({ page, server }) => {
  const [search, book] = [tool("search"), tool("book")];
  const [failed] = await sendAll(server, [
    { release: "v2", root: run(search, tool("book", "", "Sold out"), search) },
    ...times(30, () => ({ release: "v2", root: run(tool("search", "[]"), search, book) })),
    ...times(9, () => ({ release: "v2", root: run(search, book) })),
    ...times(40, () => ({ release: "v1", minutesAgo: 60, root: run(search, book) })),
  ]);
  await settle(server);
  await page.goto(`${server}/tools`);

  const rows = rowsOf(page, "Tools by release");
  const cells = (index: number) => rows.nth(index).getByRole("cell");
  await expect(rows).toHaveCount(4);
  await expect(cells(1)).toHaveText(["search", "v2", "71", "40", "0", "30 (42.3%)", "40 ms", "40 ms", "71", "$0.27"]);
  await expect(cells(3)).toHaveText(["book", "v2", "40", "40", "1 (2.5%)", "0", "40 ms", "40 ms", "40", "$0.152"]);
  await expect(cells(3).nth(4).getByRole("link")).toHaveAttribute("href", `/traces/${failed}`);

  const arrow = (name: string) => region(page, "Paths").getByRole("img", { name, exact: true });
  await expect(arrow("From search to search: 37.5%")).toBeVisible();
  await expect(arrow("From book to search: 1.3%")).toBeVisible();
  await expect(rowsOf(page, "Paths taken").first()).toHaveText("search → book → (answer) 49 (61.3%)$0.0114");

  await page.getByRole("switch", { name: "Compare two releases or cohorts" }).check();
  await expect(arrow("From search to search: 0% → 75%, more runs")).toBeVisible();
  await expect(arrow("From book to search: 0% → 2.5%")).toBeVisible();
  await expect(rowsOf(page, "Paths taken")).toHaveText([
    /^search → book → \(answer\) fewer runs40 \(100%\)9 \(22\.5%\)/,
    /^search ×2 → book → \(answer\) more runs030 \(75%\)– → \$0\.0152/,
    /^search → book → search → \(answer\) 01 \(2\.5%\)/,
  ]);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Remove release=v2" }).click();
  await page.getByLabel("Candidate", { exact: true }).fill("cost_usd>0.015");
  await page.keyboard.press("Enter");
  await expect(region(page, "Paths")).toContainText("40 runs with release=v1, against 31 runs with cost_usd>0.015");

  await cells(3).getByRole("link", { name: "book" }).click();
  await expect(page.getByText(/^40 traces ·/)).toBeVisible();
  await expect(traceRows(page).first()).toBeVisible();
});

test("an agent’s trace opens on its steps, and all its spans are a switch away", async ({ page, server }) => {
  const state = { messages: times(40, (index) => ({ content: `state ${index}` })) };
  const node = (name: string, at: number, ...children: Span[]): Span => ({
    name,
    at,
    attributes: { "openinference.span.kind": "CHAIN", "input.value": state, "input.mime_type": "application/json" },
    children: children.map((child) => ({ at, ...child })),
  });
  const id = await send(
    server,
    node(
      "LangGraph",
      0,
      node("agent", 10, node("RunnableSequence", 10, think())),
      node("tools", 100, { ...tool("search"), children: [node("summarise", 110, think())] }),
      node("should_continue", 200),
    ),
  );
  await settle(server);
  await page.goto(`${server}/traces/${id}`);

  const spans = page.getByRole("treeitem");
  await expect(spans).toHaveText([/^LangGraph/, /^chat/, /^execute_tool search/, /^chat/]);
  expect(await spans.evaluateAll((rows) => rows.map((row) => row.ariaLevel))).toEqual(["1", "2", "2", "3"]);
  await spans.first().click();
  await expect(region(page, "Span").getByRole("button", { name: /^Input/ })).toHaveAttribute("aria-expanded", "false");

  const all = page.getByRole("switch", { name: "All spans" });
  await all.check();
  await expect(spans).toHaveCount(9);
  await spans.filter({ hasText: "should_continue" }).click();
  // The open span stays in the tree, though it is no step.
  await all.uncheck();
  await page.reload();
  await expect(spans).toHaveText([/^LangGraph/, /^chat/, /^execute_tool search/, /^chat/, /^should_continue/]);
});
