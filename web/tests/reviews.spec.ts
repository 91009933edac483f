import type { Page } from "@playwright/test";
import { ask, changeSettings, CSRF, settle, type Schemas } from "./support/api";
import { choose, drawer, expectAccessible, region, rowsOf } from "./support/page";
import { joinBoth, makeQueue, nextNumber, part, press, put, stat } from "./support/reviews";
import { expect, test } from "./support/test";
import { chat, exchange, message, sendAll, times } from "./support/traces";

const CORRECT = { name: "correct", type: "boolean" } as const;

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const expectFinished = (page: Page) => expect(page.getByText("Nothing is left for you")).toBeVisible();
const cellsOf = (page: Page, table: string, row: string) => rowsOf(page, table).filter({ hasText: row }).locator("td");

async function sendSums(url: string, amount: number) {
  const sums = times(amount, (n) => ({ root: exchange(`Twice ${n}?`, `It is ${2 * n}.`) }));
  const ids = await sendAll(url, sums);
  await settle(url);
  return ids;
}

test("two people finish one queue by keyboard, and its page shows how far they agree", async ({
  page,
  otherBrowser,
  server,
}) => {
  await sendSums(server, 4);
  await makeQueue(server, "sums", {
    instructions: "Check the <b>sum</b>.",
    form: [CORRECT, { name: "clarity", type: "rating" }],
    reviewers: 2,
  });
  const other = await otherBrowser();
  await joinBoth(server, page.context(), other.context());

  async function reviewAll(page: Page, isCorrect: (n: number) => boolean) {
    await page.goto(`${server}/reviews`);
    await page.getByRole("link", { name: "Review sums" }).press("Enter");
    await expect(page.getByRole("main")).toContainText("Check the <b>sum</b>.");
    for (const seen: number[] = []; seen.length < 4;) {
      const n = await nextNumber(page, seen);
      await press(page, isCorrect(n) ? "y" : "n", String(n + 1), "Enter");
    }
    await expectFinished(page);
  }
  await Promise.all([reviewAll(page, (n) => n < 2), reviewAll(other, (n) => n < 3)]);

  await page.getByRole("link", { name: "See the results" }).press("Enter");
  await expect(stat(page, "Items")).toContainText("4 of 4 finished");
  await expect(stat(page, "Reviews").first()).toHaveText("Reviews82 reviewers for each item");
  await expect(rowsOf(page, "Reviewers")).toHaveText([/first.*4$/i, /second.*4$/i]);
  // Of the 8 answers 5 are yes, and one item is split: 1 − (2/8) / (2·5·3 / (8·7)).
  await expect(cellsOf(page, "Agreement", "correct")).toHaveText(["correct", "weak", "75%", "0.53", "4"]);
  await expect(cellsOf(page, "Agreement", "clarity")).toHaveText(["clarity", "strong", "100%", "1.00", "4"]);
  await expect(rowsOf(page, "Disputed traces")).toHaveText([/correct.*first.* no.*second.* yes/i]);
  await expectAccessible(page);
  await rowsOf(page, "Disputed traces").getByRole("link").click();
  await expect(drawer(page)).toContainText("Twice 2?");
});

test("with one reviewer for each item, none is shown to both, unless it is skipped", async ({
  page,
  otherBrowser,
  server,
}) => {
  await sendSums(server, 4);
  await makeQueue(server, "sums", { form: [CORRECT] });
  const other = await otherBrowser();
  await joinBoth(server, page.context(), other.context());
  const first: number[] = [];
  const second: number[] = [];
  await Promise.all([page, other].map((page) => page.goto(`${server}/reviews/sums/review`)));
  await Promise.all([nextNumber(page, first), nextNumber(other, second)]);
  await Promise.all([press(page, "y", "Enter"), press(other, "y", "Enter")]);
  await Promise.all([nextNumber(page, first), nextNumber(other, second)]);
  expect([...first, ...second].sort()).toEqual([0, 1, 2, 3]);

  await press(page, "x");
  await expect(page.getByText("Nothing is free just now")).toBeVisible();
  await press(other, "y", "Enter");
  expect(await nextNumber(other, second)).toBe(first[1]);
  await press(other, "n", "Enter");
  await expectFinished(other);
  await expect(other.getByRole("main")).toContainText("4 of 4 finished");
});

test("a reservation lasts while the page is in use, and a review that comes too late keeps its text", async ({
  page,
  otherBrowser,
  server,
  refusals,
}) => {
  refusals.push(409);
  await sendSums(server, 1);
  await makeQueue(server, "sums", { form: [CORRECT], reserve_minutes: 0.04 });
  const other = await otherBrowser();
  await joinBoth(server, page.context(), other.context());
  async function isFreeForOther() {
    const reply = await other.request.post(`${server}/api/v1/queues/sums/next`, { headers: CSRF });
    return !!((await reply.json()) as Schemas["NextItem"]).item;
  }

  await page.goto(`${server}/reviews/sums/review`);
  await nextNumber(page, []);
  await press(page, "y", "m");
  await page.keyboard.type("A slow note.", { delay: 300 });
  expect(await isFreeForOther()).toBe(false);

  await expect.poll(isFreeForOther, { intervals: [250] }).toBe(true);
  await press(page, "Control+Enter");
  await expect(button(page, "Leave it, and go to the next item")).toBeVisible();
  await expect(page.getByLabel("Note", { exact: true })).toHaveValue("A slow note.");
});

test("the judge’s score shows only after the label, which can then be changed", async ({ page, server }) => {
  const call = chat([message("system", "Be brief."), message("user", "Twice 7?")], message("assistant", "It is 15."));
  const [id] = await sendAll(server, [{ root: call }]);
  await ask(server, "/scores", {
    trace_id: id,
    name: "correct",
    value: 0.25,
    source: "judge",
    reason: "It is one out.",
  });
  await settle(server);
  await makeQueue(server, "sums", { form: [CORRECT] });
  const main = page.getByRole("main");
  const previous = region(page, "Previous item");

  await page.goto(`${server}/reviews/sums/review`);
  await expect(part(page, "Answer")).toContainText("It is 15.");
  await press(page, "w");
  await expect(main).toContainText("Be brief.");
  expect(await main.innerHTML()).not.toMatch(new RegExp(`>0\\.25|one out|${id}`));
  await press(page, "Enter");
  await expect(page.getByRole("alert")).toHaveText("Answer this first.");
  await expectAccessible(page);

  await press(page, "y", "Enter");
  await expect(previous).toContainText(/You\s*correct yes.*The judge correct 0\.25 It is one out\./);
  await expectFinished(page);
  await press(page, "b");
  await expect(button(page, "Yes")).toHaveAttribute("aria-pressed", "true");
  await press(page, "n", "Enter");
  await expect(previous).toContainText(/You\s*correct no/);
  await expectAccessible(page);

  const { scores } = await ask<Schemas["TraceView"]>(server, `/traces/${id}`);
  expect(scores.filter(({ source, status }) => source === "human" && status === "current")).toMatchObject([
    { value: 0 },
  ]);
  await previous.getByRole("link", { name: "Open the trace" }).click();
  await expect(drawer(page)).toContainText("It is one out.");
});

test("a queue is made and filled in the app, and a corrected answer reaches its dataset", async ({
  page,
  server,
  refusals,
}) => {
  refusals.push(409);
  const ids = await sendSums(server, 3);
  await put(server, "/queues/taken", { form: [CORRECT] });
  const score = (place: number) => page.getByRole("group", { name: `Score ${place}` });
  async function addScore(place: number, name: string, type: string) {
    await button(page, "Add a score").click();
    await score(place).getByRole("combobox", { name: "Score’s name" }).fill(name);
    await score(place).getByRole("combobox", { name: "Answer" }).click();
    await page.getByRole("option", { name: type }).click();
  }

  await page.goto(`${server}/traces?search=Twice+2`);
  await button(page, "Add to queue").click();
  await button(page, "New queue").click();
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("taken");
  await score(1).getByRole("combobox", { name: "Score’s name" }).fill("faith");
  await page.getByRole("option", { name: "faithfulness" }).click();
  await addScore(2, "share", "A number");
  await addScore(3, "fault", "A choice");
  await score(3).getByRole("combobox", { name: "Choices" }).pressSequentially("wrong,terse,");
  await page.getByRole("combobox", { name: "Dataset for corrected answers" }).fill("fixes");
  await expectAccessible(page);
  await button(page, "Make the queue").click();
  await expect(page.getByRole("dialog").getByRole("status")).toContainText("taken");
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("sums");
  await button(page, "Make the queue").click();
  await button(page, "Add").click();
  await expect(page.getByRole("dialog")).toContainText("Added 1 item to sums.");
  await page.getByRole("link", { name: "Review now" }).click();

  expect(await nextNumber(page, [])).toBe(2);
  await press(page, "n", "0", ".", "5", "Enter", "2", "c");
  // These letters and digits are all keys of the page.
  await page.keyboard.type(" Exactly, by 2 sums.");
  await press(page, "Escape", "m");
  await page.keyboard.type("Too <i>curt</i>");
  await press(page, "Control+Enter");
  await expect(region(page, "Previous item")).toContainText(/faithfulness no\s*share 0\.5\s*fault terse/);
  await region(page, "Previous item").getByRole("link", { name: "fixes" }).click();
  await expect(page.getByRole("main")).toContainText(/Twice 2\?.*It is 4\. Exactly, by 2 sums\./);

  await page.goto(`${server}/traces/${ids[2]}`);
  const comments = region(page, "Comments");
  await expect(comments.getByRole("article", { name: /^Correction/ })).toContainText(
    /correction.*Exactly, by 2 sums\./,
  );
  await expect(comments.getByRole("article", { name: /^Comment/ })).toContainText("Too <i>curt</i>");

  await page.goto(`${server}/traces/${ids[0]}`);
  await button(page, "Add to queue").click();
  await choose(page, "Queue", "sums");
  await button(page, "Add").click();
  await expect(page.getByRole("dialog")).toContainText("Added 1 item to sums.");

  await page.goto(`${server}/reviews/sums`);
  await button(page, "Add traces").click();
  await page.getByRole("combobox", { name: "Filter" }).fill("release=v1");
  await press(page, "Enter");
  await expect(button(page, "Remove release=v1")).toBeVisible();
  await button(page, "Add").click();
  await expect(page.getByRole("dialog")).toContainText("Added 1 item to sums. It had 2 already.");
  await button(page, "Done").click();
  await button(page, "Edit").click();
  await expect(score(1).getByRole("combobox", { name: "Score’s name" })).toBeDisabled();
  await page.getByLabel("Reviewers for each item").fill("2");
  await button(page, "Save").click();
  await expect(stat(page, "Items")).toContainText("0 of 3 finished");
  await button(page, "Delete").click();
  await button(page, "Delete for good").click();
  await expect(rowsOf(page, "Queues")).toHaveText([/^taken/]);
});

test("pairs are blind, and a preference counts for the experiment that gave the answer", async ({
  page,
  server,
  model,
}) => {
  await changeSettings(server, { endpoints: { mock: { url: model.url, models: ["gpt*"], calls_a_minute: 600_000 } } });
  await ask(server, "/datasets/sums/items", { items: times(9, (n) => ({ input: `Twice ${n}?` })) });
  model.answer = (request) => (request.includes("Count.") ? "A careful answer." : "A wild answer.");
  for (const [name, rule] of Object.entries({ guessing: "Guess.", counting: "Count." })) {
    const messages = [{ role: "user", content: `${rule} {{input}}` }];
    await ask(server, "/prompts", { name, definition: { model: "gpt-4o", messages } });
    await ask(server, "/experiments", { name, prompt: `${name}@1`, dataset: "sums" });
    await expect
      .poll(async () => (await ask<Schemas["Experiment"]>(server, `/experiments/${name}`)).state)
      .toBe("done");
  }

  await page.goto(`${server}/experiments/guessing/compare/counting`);
  await button(page, "Add to queue").click();
  await button(page, "New queue").click();
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("pairs");
  await press(page, "Enter");
  await button(page, "Add").click();
  await page.getByRole("link", { name: "Review now" }).click();

  for (const seen: number[] = []; seen.length < 9;) {
    const n = await nextNumber(page, seen);
    expect(await page.getByRole("main").innerHTML()).not.toMatch(/guessing|counting|baseline|candidate/i);
    const isFirst = (await part(page, "First answer").innerText()).includes("careful");
    const keys = n % 2 ? ["1", "2"] : ["ArrowLeft", "ArrowRight"];
    await press(page, n === 0 ? "0" : keys[isFirst ? 0 : 1]!, "Enter");
  }
  await page.getByRole("link", { name: "See the results" }).click();
  const preferences = region(page, "Preferences");
  await expect(preferences).toContainText("People prefer “counting”");
  await expect(preferences.getByRole("listitem")).toHaveText(["guessing 0", "About the same 1", "counting 8"]);
  await expect(preferences).toContainText(
    /“counting” won 100% of the 8 items with a winner \(95% interval 6\d.*% to 100%\)/,
  );
  await expectAccessible(page);
  await preferences.getByRole("link", { name: "Compare the two" }).click();
  await expect(page.getByRole("main")).toContainText("guessing → counting");
});

test("an alert’s traces go to a queue", async ({ page, server }) => {
  await changeSettings(server, { alerts: { every_seconds: 1 } });
  await sendSums(server, 4);
  await put(server, "/monitors/spending", { metric: "cost_usd", above: 0.001, window: "1h" });
  await put(server, "/queues/sums", { form: [CORRECT] });
  const alertId = async () => (await ask<Schemas["AlertList"]>(server, "/alerts")).alerts[0]?.id;
  await expect.poll(alertId).toBeDefined();

  await page.goto(`${server}/alerts/${await alertId()}`);
  await button(page, "Add to queue").click();
  await choose(page, "Queue", "sums");
  await page.getByLabel("Items, at most").fill("3");
  await button(page, "Add").click();
  await expect(page.getByRole("dialog")).toContainText("Added 3 items to sums.");
});
