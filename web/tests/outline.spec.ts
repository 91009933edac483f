import type { Page } from "@playwright/test";
import { settle, type Schemas } from "./support/api";
import { downloaded, expectAccessible, region } from "./support/page";
import { expect, test } from "./support/test";
import { chat, message, send, times, type Span } from "./support/traces";

const TURNS = 80;
const SPAN_ROUTE = /\/spans\//;

// They all begin alike, so a list's beginning of one does not tell which it is.
const question = (turn: number) => `${"where to next? ".repeat(30)}Asked ${turn}.`;
const answer = (turn: number) => `${"take the train. ".repeat(30)}Answered ${turn}.`;

/** `reminder` is put after the system message of the last call only. */
function longChat(reminder?: string): Span {
  const history = [message("system", "Be brief.")];
  const children = times(TURNS, (turn) => {
    history.push(message("user", question(turn)));
    if (reminder && turn === TURNS - 1) history.splice(1, 0, message("system", reminder));
    const reply = message("assistant", answer(turn));
    const call = chat([...history], reply);
    history.push(reply);
    return { ...call, name: `turn ${turn}`, at: turn * 1000 };
  });
  return { name: "long chat", lasts: TURNS * 1000, attributes: { "session.id": "long" }, children };
}

/** Each read of a trace or a span that the page has made since it loaded, as its size in bytes. */
const readSizes = (page: Page) =>
  page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter(({ name }) => name.includes("/api/v1/traces/") && !name.includes("/comments"))
      .map(({ decodedBodySize }) => decodedBodySize),
  );

async function expectLightReads(page: Page, reads: number) {
  await expect.poll(() => readSizes(page)).toHaveLength(reads);
  expect((await readSizes(page)).reduce((sum, size) => sum + size)).toBeLessThan(600_000);
}

test("a long chat loads as an outline, and each view fetches only its spans", async ({ page, server, refusals }) => {
  const id = await send(server, longChat());
  const small = await send(server, chat([message("system", "Be brief.")], message("assistant", "Yes.")));
  await settle(server);
  const span = region(page, "Span");

  await page.goto(`${server}/traces/${id}`);
  await expect(span).toContainText("Answered 79.");
  await expectLightReads(page, 2);
  await expectAccessible(page);

  refusals.push(503);
  let refuse = () => {};
  const refused = new Promise<void>((resolve) => (refuse = resolve));
  await page.route(SPAN_ROUTE, async (route) => {
    await refused;
    await route.fulfill({ status: 503, json: { code: "unavailable", error: "Too busy." } });
  });
  await page.getByRole("treeitem", { name: "turn 78" }).click();
  await expect(span.getByRole("status", { name: "Loading" })).toBeVisible();
  await expect(span).not.toContainText("no messages");
  refuse();
  await expect(span.getByRole("alert")).toContainText("Too busy.");
  await page.unroute(SPAN_ROUTE);
  await span.getByRole("button", { name: "Try again" }).click();
  await expect(span).toContainText("Answered 78.");
  await span.getByRole("tab", { name: "Attributes" }).click();
  await expect(span).toContainText("gen_ai.request.model");

  const json = await downloaded(page.getByRole("button", { name: "Download as JSON" }));
  expect(json.length).toBeGreaterThan(5_000_000);
  const saved = JSON.parse(json) as Schemas["TraceView"];
  expect(saved.spans.filter(({ output }) => output.length > 0)).toHaveLength(TURNS);

  await page.goto(`${server}/sessions/long`);
  await expect(page.getByRole("article")).toContainText(/Asked 0\..*Answered 79\./);
  await expect.poll(() => readSizes(page)).toEqual([]);

  await page.goto(`${server}/diff/${small}/${id}`);
  await page.getByRole("button", { name: "1 unchanged block" }).click();
  await expect(region(page, "Prompt")).toContainText("Be brief.");
  await expectLightReads(page, 3);

  await page.goto(`${server}/traces/${small}`);
  await expect(span).toContainText("Be brief.");
  await expectLightReads(page, 1);
});

test("a diff has the right unchanged blocks when a chat's last call is in another order", async ({ page, server }) => {
  const baseline = await send(server, longChat());
  const candidate = await send(server, longChat("Mind the gap."));
  await settle(server);

  await page.goto(`${server}/diff/${baseline}/${candidate}`);
  const prompt = region(page, "Prompt");
  await prompt.getByRole("button", { name: /\d\d unchanged blocks/ }).click();
  await expect(prompt).toContainText(/Be brief\..*Asked 0\..*Answered 0\./);
  await expect(prompt.getByText("Mind the gap.")).toHaveCount(1);
});
