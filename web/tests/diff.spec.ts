import { settle } from "./support/api";
import { region, rowsOf } from "./support/page";
import { expect, test } from "./support/test";
import { chat, message, send, type Span } from "./support/traces";

const PASSAGES = {
  trains: "Trains to Lisbon leave Porto every hour from six in the morning.",
  buses: "Buses take four hours and stop at Coimbra on the way south.",
  ferries: "No ferry runs between the two cities at any time of the year.",
};

function answering(tone: string, order: (keyof typeof PASSAGES)[]): Span {
  const documents = order.map((id) => ({ id, content: PASSAGES[id] }));
  const prompt = [
    message("system", `You plan trips for our customers, and your answers are ${tone} and in English.`),
    message("user", [...order.map((id) => PASSAGES[id]), "How do I get to Lisbon?"].join("\n\n")),
  ];
  const retrieval = { name: "retrieval.query", lasts: 5, attributes: { "gen_ai.retrieval.documents": documents } };
  return { name: "ask", children: [retrieval, { ...chat(prompt, message("assistant", "By train.")), at: 10 }] };
}

test("two traces are picked and compared, with a move, an edit and the rest folded", async ({ page, server }) => {
  await send(server, answering("short", ["trains", "buses", "ferries"]));
  const candidate = await send(server, answering("thorough", ["ferries", "trains", "buses"]));
  await settle(server);

  await page.goto(`${server}/traces/${candidate}`);
  await page.getByRole("main").getByRole("link", { name: "Compare" }).click();
  await region(page, "Choose its baseline").getByRole("link").click();

  const prompt = region(page, "Prompt");
  await expect(prompt.getByRole("deletion")).toHaveText("short");
  await expect(prompt.getByRole("insertion")).toHaveText("thorough");
  await expect(prompt).toContainText("ferries moved from 4 to 2");
  await expect(prompt).not.toContainText(PASSAGES.buses);
  await prompt.getByRole("button", { name: "unchanged block" }).first().click();
  await expect(prompt).toContainText(PASSAGES.buses);
});

test("a diff shows flags, budgets, lines and moves, and says when it cannot tell", async ({ page, server }) => {
  const asking = (system: string, attributes = {}, children: Span[] = []): Span => ({
    name: "ask",
    attributes,
    children: [...children, chat([message("system", system), message("user", "Why?")], message("assistant", "So."))],
  });
  const budget = (budget_tokens: number) => [
    { name: "context.assemble", attributes: { truncation_plan: { budget_tokens, dropped_blocks: 1 } } },
  ];
  const rules = (days: number) =>
    `{\n  "zone": "EU",\n  "days": ${days},\n  "about": "returns of goods bought online"\n}`;
  const unrecorded = {
    name: "chat",
    attributes: { "gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o" },
  };
  async function compare(baseline: Span, candidate: Span) {
    const ids = [await send(server, baseline), await send(server, candidate)];
    await settle(server);
    await page.goto(`${server}/diff/${ids.join("/")}`);
    return ids;
  }
  const same = page.getByText("are the same");

  await compare(asking("Be brief."), asking("Be brief."));
  await expect(same).toBeVisible();

  await compare(
    asking("Be brief.", { feature_flags: { rerank: "off" } }),
    asking("Be brief.", { feature_flags: { rerank: "on" } }),
  );
  await expect(region(page, "Flags")).toContainText(/flag\.rerankoff.*flag\.rerankon/);
  await expect(same).toBeHidden();

  await compare(unrecorded, unrecorded);
  await expect(page.getByText("Neither prompt was recorded")).toBeVisible();
  await expect(same).toBeHidden();

  await compare(asking(rules(30), {}, budget(4000)), asking(rules(90), {}, budget(1000)));
  await expect(region(page, "Settings and retrieval")).toContainText(/4,?000.*1,?000/);
  await expect(region(page, "Settings and retrieval")).not.toContainText("none");
  const edited = region(page, "Prompt").locator("[data-action=edited] > div");
  expect(await edited.allInnerTexts()).toEqual([rules(30), rules(90)]);

  const [baseline, candidate] = await compare(
    answering("short", ["trains", "buses", "ferries"]),
    answering("short", ["ferries", "buses", "trains"]),
  );
  const moves = region(page, "Prompt").locator("[data-action=moved] small");
  await expect(moves.filter({ hasText: "trains" })).toHaveText([/from 2 to 4/, /from 2 to 4/]);
  await expect(moves.filter({ hasText: "ferries" })).toHaveText([/from 4 to 2/, /from 4 to 2/]);
  await expect(moves).toHaveCount(4);

  // The picker takes an id as it is printed.
  await page.goto(`${server}/diff?tab=traces`);
  for (const id of [candidate, baseline]) {
    await page.getByLabel("Find a trace").fill(id!.slice(0, 8));
    await expect(rowsOf(page, "Traces").locator("mark")).toHaveCount(0);
    await expect(rowsOf(page, "Traces")).toHaveCount(1);
    await rowsOf(page, "Traces").getByRole("link").click();
    if (id === candidate) await expect(rowsOf(page, "Traces").locator("mark")).toHaveText("How do I get to Lisbon?");
  }
  await expect(page).toHaveURL(`${server}/diff/${baseline}/${candidate}`);
});
