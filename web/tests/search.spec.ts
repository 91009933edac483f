import type { Page } from "@playwright/test";
import { settle, type Schemas } from "./support/api";
import { choose, downloaded, drawer, expectAccessible, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { chat, exchange, message, sendAll, times } from "./support/traces";

/** The highlighted texts that a reader can see without scrolling. */
const highlighted = (page: Page) =>
  page.evaluate(() =>
    [...(CSS.highlights.get("match") ?? [])].flatMap((range) => {
      if (!(range instanceof Range)) return [];
      const { left, top } = range.getClientRects()[0]!;
      const isSeen = document.elementFromPoint(left + 2, top + 4)?.contains(range.startContainer);
      return isSeen ? range.toString().replace(/\s+/g, " ") : [];
    }),
  );

const FILLER = times(60, (index) => `Clause ${index} is about something else.`).join("\n\n");
const PROMISE = `${FILLER}\n\nYou can return it within **90 days**, as [our policy](https://shop.example/returns) says.\n\n${FILLER}`;

test("a quotation is found, shown, opened, sorted, charted, grouped and exported", async ({ page, server }) => {
  const chatter = times(20, (index) => message(index % 2 ? "assistant" : "user", `Chatter ${index}.`));
  const history = [message("user", "Can I return it?"), message("assistant", PROMISE), ...chatter];
  const dear = { "gen_ai.usage.input_tokens": 9000 };
  const promising = { ...exchange("Can I return it?", PROMISE), name: "promise" };
  await sendAll(server, [
    { root: { name: "ask", children: [promising, { ...exchange("Go on.", FILLER), at: 950 }] }, minutesAgo: 30 },
    { root: chat([...history, message("user", "Thanks!")], message("assistant", "Welcome."), dear), release: "v2" },
    { root: exchange("Unrelated?", "Yes.") },
  ]);
  await settle(server);
  const shown = "return it within 90 days, as our policy says";

  await page.goto(`${server}/traces`);
  await page.getByRole("searchbox").fill(`“${shown}.”`);
  await expect(traceRows(page)).toHaveText([/Can I return it\?.*said/s, /Thanks!.*context/s]);
  await expect(traceRows(page).locator("mark").first()).toContainText("return it within **90 days**");
  await expect(page.getByRole("main")).toContainText("2 traces · ");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Can I return it?" }).click();
  await expect(region(drawer(page), "Span").getByRole("heading", { level: 2 })).toHaveText("promise");
  await expect.poll(() => highlighted(page)).toEqual([shown]);
  // In the next trace it is among the earlier messages, which are otherwise folded away.
  await page.keyboard.press("j");
  await expect(drawer(page)).toContainText("Show earlier");
  await expect.poll(() => highlighted(page)).toEqual([shown]);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Cost" }).click();
  await expect(traceRows(page)).toHaveText([/Thanks!/, /Can I return it/]);

  await page.getByRole("button", { name: "Export" }).click();
  const csv = await downloaded(page.getByRole("menuitem", { name: "CSV" }));
  expect(csv).toContain(FILLER);
  expect(csv).not.toMatch(/found|Unrelated/);

  await page.locator(".recharts-bar-rectangle path").first().click({ force: true });
  await expect(traceRows(page)).toHaveText([/Can I return it.*said/s]);
  await page.goBack();

  await choose(page, "Group by", "release");
  await expect(rowsOf(page, "Traces by release")).toHaveText([/^v[12]1/, /^v[12]1/]);
  await expect(page.getByRole("searchbox")).toHaveValue(`“${shown}.”`);
});

test("a match is highlighted in JSON, lists, links and long text, and after redaction", async ({ page, server }) => {
  const log = times(900, (index) => `Entry ${index}: the nightly job ran.`).join("\n");
  const cases = [
    { said: '{"city":"S\\u00e3o Paulo","stops":2}', typed: 'São Paulo","stops', shown: 'São Paulo", "stops' },
    { said: "Steps:\n\n- Pack the *box*\n- Ship it", typed: "pack the box ship it", shown: "Pack the box Ship it" },
    { said: "See [the terms](https://shop.example/terms).", typed: "shop.example/terms", shown: "the terms" },
    { said: log, typed: "entry 450: the", shown: "Entry 450: the" },
    {
      said: "We’ve written to kim@shop.example now.",
      typed: "we've written to kim@shop.example",
      shown: "We’ve written to [EMAIL]",
    },
  ];
  await sendAll(
    server,
    cases.map(({ said }, index) => ({ root: exchange(`Case ${index}?`, said) })),
  );
  await settle(server);

  await page.goto(`${server}/alerts`);
  await expect(page.getByText("Nothing has fired")).toBeVisible();
  for (const [index, { typed, shown }] of cases.entries()) {
    await page.keyboard.press("Control+k");
    await page.getByLabel("Find anything").fill(typed);
    await page.getByRole("button", { name: `Case ${index}? said` }).click();
    await expect.poll(() => highlighted(page)).toEqual([shown]);
    await expect(page.getByLabel("Find anything")).toBeHidden();
  }

  await page.goto(`${server}/traces?search=to+lee@other.example`);
  await expect(page.getByText("Searched for “to [EMAIL]”")).toBeVisible();
  await expect(traceRows(page)).toHaveText([/Case 4/]);
  await page.getByRole("searchbox").fill("nightly");
  await expect(traceRows(page)).toHaveText([/Case 3/]);
  await page.getByRole("button", { name: "Export" }).click();
  const [saved] = JSON.parse(
    await downloaded(page.getByRole("menuitem", { name: "JSON" })),
  ) as Schemas["TraceSummary"][];
  expect(saved?.answer).toBe(log);
});
