// An application whose prompts are format strings, and which sends none of the trace contract.

import { chat, message, type Span } from "./traces";

const NAMES = ["Ash", "Birch", "Cedar", "Fir", "Hazel"];
const ITEMS = ["tent", "stove", "pack", "lamp", "rope", "kayak", "jacket", "compass", "hammock", "flask", "tarp"];
const QUESTIONS = [
  (item: string) => `How long do I have to return a ${item}?`,
  (item: string) => `my ${item} broke, what can I do`,
  (item: string) => `Can you ship one ${item} to an island?`,
];
const ARTICLES = [
  "Unused gear can be returned within 45 days of its delivery to you.",
  "Refunds reach the original payment method within 5 working days.",
  "Gas canisters travel by road only, and are never sent to islands.",
  "Tents and packs carry a 3 year warranty against faults in materials!",
];

export const RULES = "Keep to the rules of the shop. Answer from the articles alone. Never promise a refund.";

export interface Request {
  rules?: string;
  /** What follows the question. */
  ending?: string;
  answer?: string;
  attributes?: Record<string, unknown>;
}

/** Its call for the customer with this number. It costs $0.0038, unless the attributes give other tokens. */
export function shopCall(index: number, { rules = RULES, ending = "", answer, attributes }: Request = {}): Span {
  const name = NAMES[index % NAMES.length]!;
  const item = ITEMS[index % ITEMS.length]!;
  const question = QUESTIONS[index % QUESTIONS.length]!(item);
  const articles = [index, index + 1].map((place) => `- ${ARTICLES[place % ARTICLES.length]}`).join("\n");
  return chat(
    [
      message("system", `You help ${name}. Today is 2026-03-0${1 + (index % 2)}. ${rules}`),
      message("user", `Articles:\n${articles}\n${name} asks: ${question}${ending}`),
    ],
    message("assistant", answer ?? `About your ${item}: ${ARTICLES[index % ARTICLES.length]}`),
    attributes,
  );
}
