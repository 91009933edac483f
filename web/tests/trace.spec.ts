import { ask, settle, type Schemas } from "./support/api";
import { expectAccessible, region, rowsOf } from "./support/page";
import { agent, LAST_LINE, longPrompt, manySpans } from "./support/samples";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

test("a trace shows its messages, context, hits, attempts and attributes", async ({ page, server }) => {
  const id = await send(server, agent());
  await settle(server);
  await page.goto(`${server}/traces/${id}`);
  const span = region(page, "Span");

  await expect(span.getByText("Calls fares")).toBeVisible();
  await expect(span.getByRole("cell", { name: "€31" })).toBeVisible();
  await expect(span.getByAltText("An image in the message")).toHaveJSProperty("naturalWidth", 96);
  await expect(region(page, "Context window")).toContainText(/Retrieved.*Dropped 240/);
  await expectAccessible(page);

  // 200 tokens at $2.50 a million, 1,000 cached at $1.25, and 80 at $10.
  await span.getByText("$0.00255").hover();
  await expect(page.getByRole("tooltip")).toHaveText(/Input.*\$0\.0005Cache reads.*\$0\.00125Output.*\$0\.0008/);

  await page.getByRole("treeitem", { name: "retrieval.query" }).click();
  await expect(span).toContainText(/1\. trains0\.910.*2\. ferries0\.420/);

  await page.getByRole("tab", { name: "Attributes" }).click();
  await expect(span).toContainText("gen_ai.retrieval.query.textPorto to Lisbon");

  await page.getByRole("tab", { name: "All calls (3)" }).click();
  await expect(rowsOf(page, "Calls")).toHaveText([/\$0\.0038$/, /failed.*\$0\.0038$/, /\$0\.00255$/]);
});

test("a score is added from the keyboard", async ({ page, server }) => {
  const id = await send(server, exchange("What is 2 + 2?", "Five."));
  await settle(server);
  await page.goto(`${server}/traces?trace=${id}`);
  await expect(page.getByRole("button", { name: "Add a score" })).toBeVisible();

  await page.keyboard.press("s");
  await expect(page.getByLabel("Value")).toBeFocused();
  await page.keyboard.type("0.25");
  await page.keyboard.press("Tab");
  await page.keyboard.type("It is just off by one");
  await page.keyboard.press("Enter");

  await expect(region(page, "Scores")).toContainText(/0\.25qualityby humanWithdrawIt is just off by one/);
  const { scores } = await ask<Schemas["TraceView"]>(server, `/traces/${id}`);
  expect(scores).toContainEqual(expect.objectContaining({ name: "quality", value: 0.25, source: "human" }));
});

test("of 10,000 spans only those in view are drawn, and each can be reached", async ({ page, server }) => {
  const id = await send(server, manySpans(10_000));
  await settle(server);
  await page.goto(`${server}/traces/${id}`);
  await expect(page.getByText("10,000 spans")).toBeVisible();

  await page.getByRole("tree").press("End");
  await expect(page.getByRole("treeitem", { selected: true })).toContainText("fetch page 9998");
  expect(await page.getByRole("treeitem").count()).toBeLessThan(50);

  await page.getByLabel("Find a span").fill("page 4321");
  await expect(page.getByRole("treeitem")).toHaveText([/fetch page 4321/]);
});

test("of a 5 MB prompt only the part in view is drawn, and its end can be read", async ({ page, server }) => {
  const id = await send(server, longPrompt(5_000_000));
  await settle(server);
  await page.goto(`${server}/traces/${id}`);

  await expect(region(page, "Span")).toContainText(LAST_LINE);
  await page.getByRole("button", { name: /Show all [\d,]{9} characters/ }).click();
  const text = page.getByRole("group", { name: "The whole text" });
  await expect(text).toContainText("Entry 000000");
  await text.press("End");
  await expect(text).toContainText(LAST_LINE);
  expect((await page.locator("body").innerText()).length).toBeLessThan(50_000);
});
