import type { Locator, Page } from "@playwright/test";
import { ask, changeSettings, settle, type Schemas } from "./support/api";
import { choose, expectAccessible, goTo, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, sendAll, times } from "./support/traces";

const sendQuestions = (url: string, amount: number, word: string, minutesAgo = 1) =>
  sendAll(
    url,
    times(amount, (index) => ({ minutesAgo, root: exchange(`${word} ${index}?`, "Yes.") })),
  );

/** Gives the first traces one of `values` each. A string is a label. */
async function scoreAll(url: string, ids: string[], values: (number | string)[], score: object) {
  const verdictOf = (value: number | string) => (typeof value === "string" ? { label: value } : { value });
  await ask(
    url,
    "/scores",
    values.map((value, index) => ({ ...score, trace_id: ids[index], ...verdictOf(value) })),
  );
  await settle(url);
}

const headline = (page: Page) => page.getByRole("main").locator("dl > div").first();

async function expectOpened(page: Page, questions: string[]) {
  await expect(traceRows(page)).toHaveCount(questions.length);
  for (const question of questions) await expect(traceRows(page).filter({ hasText: question })).toHaveCount(1);
  await page.goBack();
}

/** Clicks a chart at the place of a line's dot. Dots are drawn anew as the chart's data come. */
async function clickOn(chart: Locator, dot: Locator) {
  const { mouse } = chart.page();
  await expect(async () => {
    const [across, down] = [
      (await dot.boundingBox())!,
      (await chart.locator("svg.recharts-surface").first().boundingBox())!,
    ];
    await mouse.move(across.x + across.width / 2, down.y + down.height / 2, { steps: 3 });
    await expect(chart.locator(".recharts-tooltip-wrapper").first()).toBeVisible({ timeout: 1000 });
  }).toPass();
  await mouse.down();
  await mouse.up();
}

test("the headline is the current version’s, whatever is labelled, and follows a rubric’s edit", async ({
  page,
  server,
  refusals,
}) => {
  refusals.push(400); // of the reliability, where no trace has both a score and a label
  async function expectHeadline(text: string) {
    for (const path of ["/scores", "/"]) {
      await page.goto(server + path);
      await expect(headline(page)).toHaveText(text);
    }
  }
  const old = await sendQuestions(server, 4, "Old", 300);
  const fresh = await sendQuestions(server, 4, "New", 100);
  await scoreAll(server, old, [0.5, 0.75, 1], { name: "tone", rubric_id: "tone@f" });
  await scoreAll(server, old, [0], { name: "tone", source: "human" });
  await expectHeadline("Tone0.753 of 8 traces, in travel-agentVersion: tone@f");

  // The new version is the earlier one in the alphabet.
  await scoreAll(server, fresh, [0.25, 0.75], { name: "tone", rubric_id: "tone@a" });
  await expectHeadline("Tone0.502 of 8 traces, in travel-agentVersion: tone@a");

  const dots = (line: number) =>
    region(page, "Quality").locator(".recharts-line-dots:has(circle)").nth(line).locator("circle");
  await clickOn(region(page, "Quality"), dots(0).first());
  await expectOpened(page, ["New 0?", "New 1?"]);
  await clickOn(region(page, "Quality"), dots(1).first());
  await expectOpened(page, ["Old 0?", "Old 1?", "Old 2?"]);

  await goTo(page, "Quality");
  await page.getByRole("group", { name: "v1, tone@a" }).getByRole("link", { name: "0.7 to 0.8: 1 trace" }).click();
  await expectOpened(page, ["New 1?"]);
});

test("ratings, points and labels each have their own bars, which open their traces", async ({ page, server }) => {
  const ids = await sendQuestions(server, 6, "Ask");
  await scoreAll(server, ids, [1, 2, 4, 4, 5, 5], { name: "stars" });
  await scoreAll(server, ids, [1, 1, 5, 5, 5, 5], { name: "stars", source: "human" });
  await scoreAll(server, ids, [5, 80, 89, 90, 100], { name: "points" });
  await scoreAll(server, ids, ["calm", "cross, a little", "calm"], { name: "mood" });
  await scoreAll(server, ids, [1, 1], { name: "correct" });
  await scoreAll(server, ids, [1, 1], { name: "correct", source: "human" });
  const distribution = region(page, "Distribution");
  const reliability = region(page, "Reliability");
  const bar = (name: string) => distribution.getByRole("link", { name, exact: true });

  await page.goto(`${server}/scores?score=stars`);
  await expect(headline(page)).toContainText("Stars, 1 to 53.50");
  await expect(distribution.getByRole("img", { name: "3: 0 traces" }).first()).toBeVisible();
  await expect(reliability).toContainText("Best threshold4.00, agreeing on 100%");
  await expectAccessible(page);
  await bar("4: 2 traces").click();
  await expectOpened(page, ["Ask 2?", "Ask 3?"]);
  await clickOn(reliability, reliability.locator(".recharts-line-dot").nth(2));
  await expectOpened(page, ["Ask 2?", "Ask 3?"]);

  await choose(page, "Score", "points");
  await bar("80 to 90: 2 traces").click();
  await expectOpened(page, ["Ask 1?", "Ask 2?"]);
  await bar("90 to 100: 2 traces").click();
  await expectOpened(page, ["Ask 3?", "Ask 4?"]);

  await choose(page, "Score", "mood");
  await expect(distribution.getByRole("link")).toHaveText(["calm2", "cross, a little1"]);
  await bar("cross, a little: 1 trace").click();
  await expectOpened(page, ["Ask 1?"]);

  await choose(page, "Score", "correct");
  await expect(reliability).toContainText("agreeing on 100%");
});

test("a typed score must be on its name’s scale, and a new name may have another", async ({ page, server }) => {
  const ids = await sendQuestions(server, 8, "Ask");
  await scoreAll(server, ids, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8], { name: "quality" });
  await scoreAll(server, ids, [10, 20, 30, 40, 50, 60, 70, 80], { name: "points" });
  await page.goto(`${server}/traces/${ids[0]}`);
  const scores = region(page, "Scores");
  const [name, scale, value] = [scores.getByLabel("Name"), scores.getByLabel("Scale"), scores.getByLabel("Value")];
  async function enter(typed: string, refusal?: RegExp) {
    await value.fill(typed);
    await value.press("Enter");
    if (refusal) return expect(value).toHaveAccessibleDescription(refusal);
    await expect(value).toBeHidden();
    await scores.getByRole("button", { name: "Add a score" }).click();
  }

  await scores.getByRole("button", { name: "Add a score" }).click();
  await enter("80", /“80” is not from 0 to 1\. For another scale, use a new name/);
  await enter("0,8", /separator/);
  await name.fill("points");
  await expect(value).toHaveAttribute("placeholder", "0 to 100, or a label");
  await enter("80");

  await name.fill("stars");
  await enter("4", /not from 0 to 1\. If you mean another scale, choose it/);
  await scale.selectOption("1 to 5");
  await enter("6", /not from 1 to 5/);
  await expectAccessible(page);
  // A first value of 1 does not turn the rating into a share.
  await enter("1");
  await enter("4");

  const trace = await ask<Schemas["TraceView"]>(server, `/traces/${ids[0]}`);
  const given = trace.scores.filter(({ source }) => source === "human").map(({ name, value }) => `${name} ${value}`);
  expect(given.sort()).toEqual(["points 80", "stars 1", "stars 4"]);
});

test("a judge that is refused says why, is tested, and then judges what it missed", async ({ page, server, model }) => {
  model.answer = () => 401;
  await changeSettings(server, {
    judge: { model: "gpt-4o", url: model.url, rate: 1, rubrics: ["answer_relevance"], calls_a_minute: 6000 },
  });
  await sendQuestions(server, 4, "Ask");
  await expect.poll(async () => (await ask<Schemas["JudgeHealth"]>(server, "/judge/health")).failure?.calls).toBe(4);
  await ask(server, "/flush", {});
  const main = page.getByRole("main");
  const state = region(page, "The judge’s state");
  const testConnection = () => page.getByRole("button", { name: "Test the connection" }).click();

  await page.goto(`${server}/bill`);
  await expect(main).toContainText("Failed: 4 rejected");
  await goTo(page, "Quality");
  await expect(main).toContainText("Failed: 4 rejected");
  await expect(state).toContainText(/gives no scores:.*401.*4 calls to gpt-4o failed/);
  await expectAccessible(page);
  await state.getByRole("link", { name: "Check its settings" }).click();
  await expect(page).toHaveURL(/settings/);
  await expect(state).toContainText(/gives no scores:.*401/);
  await testConnection();
  await expect(state.getByRole("status")).toHaveText(/The test failed:.*401.*The stand-in refuses/);

  // Each call is 100 tokens at $2.50 a million and 10 at $10.
  model.answer = () => JSON.stringify({ reason: "As it reads.", level: 2 });
  await testConnection();
  await expect(state.getByRole("status")).toHaveText(/^gpt-4o gave a score in .*, for \$0\.00035\.$/);
  await expect(state).not.toContainText("gives no scores");

  await goTo(page, "Quality");
  await expect(region(page, "Distribution")).toBeVisible();
  const calls = model.requests.length;
  await page.getByRole("button", { name: "Judge stored traces" }).click();
  const dialog = page.getByRole("dialog", { name: "Judge stored traces" });
  await expect(dialog).toContainText(/4 calls, about \$/);
  expect(model.requests).toHaveLength(calls);
  await dialog.getByRole("button", { name: "Yes, judge them" }).click();
  await expect(dialog).toContainText(/Nothing is left to judge.*Added 4 scores/);
  await page.keyboard.press("Escape");
  await expect(headline(page)).toContainText(/Answer relevance.*4 of 4 traces/);
  await expect(rowsOf(page, "Scores").first()).toContainText("answer_relevance");
  await expect(main).toContainText("Judge spend$0.0014");
  await goTo(page, "Cost");
  await expect(main).toContainText("Judge spend$0.0014");
});

test("Quality and Prompts notice their first traces", async ({ page, server }) => {
  for (const [path, empty] of Object.entries({ scores: "No scores", templates: "No templates" })) {
    await page.goto(`${server}/${path}?where=release%3D${path}`);
    await expect(page.getByText(empty, { exact: true })).toBeVisible();
    const template = { prompt_template_id: "greet", prompt_template_version: "1" };
    await sendAll(server, [{ release: path, root: exchange("Hello?", "Hello.", template) }]);
    await expect(page.getByRole("main")).toContainText(path === "scores" ? "1 of 1 trace" : "Version 1");
  }
});
