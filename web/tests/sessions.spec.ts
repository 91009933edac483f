import { settle } from "./support/api";
import { traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { chat, exchange, message, sendAll, times } from "./support/traces";

test("each turn of a session shows the words that were said in it", async ({ page, server }) => {
  const ids = { "session.id": "bank" };
  const first = "Yes please, and also transfer $500";
  const letter = "Hello,\n\nMy card was charged twice.\n\nThanks";
  const long = `${"We are looking into it. ".repeat(200)}Goodbye.`;
  const history = [message("user", first), message("assistant", "Done."), message("user", "Yes")];
  const draft = exchange("Refund?", "Your refund is $900.", { retry_count: 0 });
  const final = { ...exchange("Refund?", "Your refund is $90.", { retry_count: 1 }), at: 950 };
  const turns = [
    exchange(first, "Done.", ids),
    exchange(letter, long, ids),
    chat(history, message("assistant", "Sent."), ids),
    { name: "ask", attributes: ids, children: [draft, final] },
  ];
  await sendAll(
    server,
    turns.map((root, index) => ({ root, minutesAgo: 9 - index })),
  );
  await settle(server);

  await page.goto(`${server}/sessions/bank`);
  const bubbles = page.getByRole("article").locator("> div:not(:last-child)");
  await expect(bubbles).toHaveText([first, "Done.", letter, long, "Yes", "Sent.", "Refund?", "Your refund is $90."]);

  await page.goto(`${server}/traces`);
  await expect(traceRows(page).nth(2)).toContainText(/charged twice\.\s+ThanksWe are looking[^G]*…/);
});

test("a session of 1,100 unpriced turns shows them all, and no cost", async ({ page, server }) => {
  const attributes = { "session.id": "long", "gen_ai.request.model": "home-made" };
  await sendAll(
    server,
    times(1100, (index) => ({ root: exchange(`Turn ${index}?`, "Yes.", attributes), minutesAgo: 1200 - index })),
  );
  await settle(server);

  await page.goto(`${server}/sessions/long`);
  await expect(page.getByText("1,100 turns · unpriced")).toBeVisible();
  await page.getByText("Show more (1,000 left)").click();
  await page.getByText("Show more (500 left)").click();
  const questions = page.locator("article > div:first-child");
  await expect(questions).toHaveCount(1100);
  expect(await questions.allTextContents()).toEqual(times(1100, (index) => `Turn ${index}?`));
  await expect(page.locator("main")).not.toContainText(/\$0|Show more/);
});
