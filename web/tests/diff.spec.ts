import { settle } from "./support/api";
import { region } from "./support/page";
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
