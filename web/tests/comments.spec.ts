import type { Locator } from "@playwright/test";
import { settle } from "./support/api";
import { drawer, expectAccessible, region } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

const MARKUP = "<img src=x onerror=alert(1)> **not bold** [a link](/settings)";

async function write(section: Locator, text: string) {
  await section.getByRole("button", { name: "Write a comment" }).click();
  await section.getByLabel("Your comment").fill(text);
  await section.getByLabel("Your comment").press("Control+Enter");
}

test("a trace and a span take comments, whose markup stays text", async ({ page, server, refusals }) => {
  refusals.push(400, 413);
  const id = await send(server, { name: "answer", children: [exchange("Twice 2?", "It is 5.")] });
  await settle(server);
  const ofTrace = region(page, "Comments");
  const ofSpan = region(page, "Comments on this span");

  await page.goto(`${server}/traces?trace=${id}`);
  await write(ofTrace, MARKUP);
  await expect(ofTrace.getByRole("article")).toContainText(MARKUP);
  await expect(ofTrace.locator("img, strong, a")).toHaveCount(0);

  await page.getByRole("tab", { name: "Comments" }).click();
  await expect(ofSpan).toContainText("No comments.");
  const tooLong = "long ".repeat(14_000);
  await write(ofSpan, tooLong);
  await expect(ofSpan.getByRole("status")).toContainText(/64/);
  await page.keyboard.press("Escape");
  await expect(ofSpan.getByLabel("Your comment")).toHaveValue(tooLong);
  await write(ofSpan, "It is one out.");
  await expect(ofSpan.getByRole("article")).toHaveText([/It is one out\./]);
  await expect(ofTrace.getByRole("article")).toHaveText([/not bold/, /on chat gpt-4o.*It is one out\./]);
  await expect(drawer(page).getByRole("treeitem", { name: /chat gpt-4o/ })).toContainText("1 comment");
  await expectAccessible(page);

  await ofSpan.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Yes, delete" }).click();
  await expect(ofSpan).toContainText("No comments.");
  await page.reload();
  await expect(ofTrace.getByRole("article")).toHaveText([/not bold/]);
});
