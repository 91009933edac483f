import { readFile } from "node:fs/promises";
import { settle } from "./support/api";
import { drawer, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send, sendAll } from "./support/traces";

test("the error tag leads to where the error began, and an open trace shows new spans", async ({ page, server }) => {
  const query = { name: "query orders", at: 210, error: "connection refused" };
  const id = await send(server, {
    name: "agent",
    error: "the request failed",
    children: [
      { name: "warm the cache", error: "survived" },
      { ...exchange("Where is my order?", "Let me look."), at: 100 },
      { name: "look up", at: 200, error: "no order", children: [{ name: "pool", at: 205, children: [query] }] },
    ],
  });
  await settle(server);

  await page.goto(`${server}/traces`);
  await traceRows(page).getByRole("link", { name: "error" }).click();
  await expect(region(drawer(page), "Span").getByText("connection refused")).toBeInViewport();

  // On a phone the span is below the tree.
  await page.setViewportSize({ width: 400, height: 500 });
  await page.goto(`${server}/traces/${id}`);
  const span = region(page, "Span");
  await expect(span.getByRole("heading", { level: 2 })).toHaveText("chat gpt-4o");
  await page.getByRole("link", { name: "error", exact: true }).click();
  await expect(span.getByText("connection refused")).toBeInViewport();

  await expect(page.getByText("6 spans")).toBeAttached();
  await sendAll(server, [{ id, root: { name: "send the mail", at: 2000 } }]);
  await expect(page.getByText("7 spans")).toBeAttached();
  await expect(span.getByRole("heading", { level: 2 })).toHaveText("query orders");
});

test("a real library's retry is its second attempt", async ({ page, server }) => {
  const folder = new URL("../../recordings/fixtures/openinference/openai-retry/", import.meta.url);
  const body = await readFile(new URL("00.traces.pb", folder));
  await fetch(`${server}/v1/traces`, { method: "POST", headers: { "Content-Type": "application/x-protobuf" }, body });
  await settle(server);

  await page.goto(`${server}/traces`);
  await traceRows(page).getByRole("link").last().click();
  await expect(page.getByRole("treeitem", { name: "attempt 2" })).toHaveCount(1);
  await page.getByRole("tab", { name: "All calls" }).click();
  await expect(rowsOf(page, "Calls").locator("td:nth-child(2)")).toHaveText(["1 failed", "2"]);
});
