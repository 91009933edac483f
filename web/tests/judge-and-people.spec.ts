import { ask, changeSettings, settle, type Schemas } from "./support/api";
import { drawer, expectAccessible, region, rowsOf } from "./support/page";
import { put, stat } from "./support/reviews";
import { expect, test } from "./support/test";
import { exchange, sendAll, times } from "./support/traces";

const DOCUMENT = "To double a number, add it to itself, as the table of sums shows.";
const SEARCH = {
  name: "search",
  attributes: { "openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": DOCUMENT },
};

const numberIn = (text: string) => Number(/Twice (\d+)/.exec(text)?.[1]);

/** Labels the queue's next items, and calls an answer correct if its number is even. */
async function label(url: string, amount: number) {
  for (let done = 0; done < amount; done++) {
    const { item } = await ask<Schemas["NextItem"]>(url, "/queues/sample/next", {});
    const scores = { correct: numberIn(item!.question!) % 2 === 0 };
    await put(url, `/queues/sample/items/${item!.id}/review`, { scores });
  }
  await settle(url);
}

test("the labels of a random sample correct a judge that is too kind", async ({ page, server }) => {
  const traces = times(48, (n) => ({
    release: n < 24 ? "v1" : "v2",
    minutesAgo: n < 24 ? 20 : 10,
    root: { name: "answer", children: [SEARCH, exchange(`${DOCUMENT}\nTwice ${n}?`, "Some.")] },
  }));
  const ids = await sendAll(server, traces);
  const scores = ids.map((trace_id, n) => ({ trace_id, name: "correct", value: n % 4 === 1 ? 0 : 1, source: "judge" }));
  await ask(server, "/scores", scores);
  await settle(server);

  await page.goto(`${server}/reviews`);
  await page.getByRole("button", { name: "New queue" }).click();
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("sample");
  await page.getByRole("combobox", { name: "Score’s name" }).fill("correct");
  await page.getByLabel("Draw a random sample").check();
  await page.getByLabel("Share of traces, in percent").fill("100");
  await page.getByRole("button", { name: "Make the queue" }).click();
  await expect(page.getByRole("main")).toContainText("It draws 100% of all traces. Their labels correct the judge.");
  await expect(stat(page, "Items")).toContainText("0 of 48 finished");

  await label(server, 3);
  await page.goto(`${server}/scores?score=correct`);
  await expect(stat(page, "Corrected by people")).toContainText(/–.*20/);

  await label(server, 45);
  await page.reload();
  await expect(stat(page, "Correct")).toContainText("0.75");
  await expect(stat(page, "Corrected by people")).toHaveText(/people0\.5095% interval 0\.3\d to 0\.6\d48 labels$/);
  await expect(region(page, "Distribution")).toContainText(/v1.*Corrected by people: 0\.50.*by 24 labels/);
  await expectAccessible(page);

  await page.goto(`${server}/diagnose`);
  const side = /^0\.50 0\.\d\d to 0\.\d\dThe judge gives 0\.75 · 24 labels$/;
  await expect(rowsOf(page, "Corrected scores").locator("td")).toHaveText([
    "Correct",
    "cannot tell",
    side,
    side,
    "0.00",
    /^−0\.\d\d to \+0\.\d\d$/,
  ]);
});

test("an edited rubric is tried where judge and people disagree, and then goes live", async ({
  page,
  server,
  model,
  refusals,
}) => {
  refusals.push(400);
  // As it stands it passes every answer. Edited, it fails the first two that people failed, and one that they passed.
  model.answer = (request) => {
    const isFailed = request.includes("Is it exactly right?") && [1, 2, 3].includes(numberIn(request));
    return JSON.stringify(
      isFailed ? { reason: "The <b>sum</b> is off.", level: 1 } : { reason: "It reads well.", level: 2 },
    );
  };
  const text = `name = "correct"\nneeds = ["question", "answer"]\ntask = "Is it right?"\nlevels = ["No.", "Yes."]`;
  await ask(server, "/rubrics", { text });
  await changeSettings(server, {
    judge: { model: "gpt-4o", url: model.url, rate: 1, rubrics: ["correct"], calls_a_minute: 60_000 },
  });
  const ids = await sendAll(
    server,
    times(6, (n) => ({ root: exchange(`Twice ${n}?`, "Some.") })),
  );
  await ask(
    server,
    "/scores",
    ids.map((trace_id, n) => ({ trace_id, name: "correct", value: 1 - (n % 2), source: "human" })),
  );
  const compared = async () => (await ask<Schemas["Disagreements"]>(server, "/disagreements?score=correct")).compared;
  await expect.poll(compared).toBe(6);

  await page.goto(`${server}/scores?score=correct`);
  await expect(region(page, "Where judge and people disagree")).toContainText("On 3 of the 6 traces");
  await expect(rowsOf(page, "Disagreements")).toHaveText(times(3, () => /^Twice [135]\?1\.000\.00$/));
  await page.getByRole("link", { name: "Twice 3?" }).click();
  await expect(drawer(page)).toContainText("It reads well.");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Try an edited rubric" }).click();
  const dialog = page.getByRole("dialog", { name: "Try an edited rubric" });
  const box = dialog.getByLabel("The rubric, in TOML");
  const edited = (await box.inputValue()).replace("Is it right?", "Is it exactly right?");
  await box.fill(`${edited}no toml`);
  await dialog.getByRole("button", { name: "Try it" }).click();
  await expect(dialog.getByRole("status")).not.toBeEmpty();
  await box.fill(edited);
  await dialog.getByRole("button", { name: "Try it" }).click();
  await expect(stat(page, "Fixed")).toHaveText("Fixed2of 3 disagreements");
  await expect(stat(page, "Broken")).toHaveText("Broken1of 3 agreements");
  await expect(dialog.getByRole("article").first()).toHaveText(
    "brokenTwice 2?The judge 1.00 → 0.00 · people 1.00The <b>sum</b> is off.",
  );
  await expectAccessible(page);

  const liveTask = async () => (await ask<Schemas["Rubrics"]>(server, "/rubrics")).rubrics.at(-1)?.task;
  expect(await liveTask()).toBe("Is it right?");
  await dialog.getByRole("button", { name: "Make it live" }).click();
  await expect(dialog.getByRole("status")).toContainText("It is live.");
  expect(await liveTask()).toBe("Is it exactly right?");
});
