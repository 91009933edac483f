// Traces that hold what the demo's do not.

import { chat, exchange, message, type Span } from "./traces";

/** A PNG of 96 by 48 pixels. */
const PICTURE =
  "iVBORw0KGgoAAAANSUhEUgAAAGAAAAAwAQMAAADU2O2MAAAABlBMVEWCvvA8llpeWiVMAAAAE0lEQVR42mNgGAUDA/4jgZHDAQCY1eMdMbtLGAAAAABJRU5ErkJggg==";

const PASSAGES = [
  { id: "trains", score: 0.91, content: "Trains to Lisbon leave Porto every hour from six in the morning." },
  { id: "ferries", score: 0.42, content: "No ferry runs between the two cities." },
];

/** An agent that is shown a picture, retrieves, drops a passage, calls a tool, fails once and answers in Markdown. */
export function agent(): Span {
  const toolCall = message("assistant", { type: "tool_call", id: "1", name: "fares", arguments: { to: "Lisbon" } });
  const opening = [
    message("system", "You plan trips."),
    message("user", `${PASSAGES[0]?.content}\n\nHow do I get to this place?`, {
      type: "blob",
      modality: "image",
      mime_type: "image/png",
      content: PICTURE,
    }),
  ];
  const prompt = [
    ...opening,
    toolCall,
    message("tool", { type: "tool_call_response", id: "1", response: { eur: 31 } }),
  ];
  const answer = message("assistant", "Take the **train**.\n\n| Class | Fare |\n|---|---|\n| Second | €31 |");
  const retrieval = { "gen_ai.retrieval.query.text": "Porto to Lisbon", "gen_ai.retrieval.documents": PASSAGES };
  const tool = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "fares" };
  const truncation_plan = { budget_tokens: 1500, dropped_blocks: 1, dropped_tokens: 240 };

  return {
    name: "plan a trip",
    lasts: 4000,
    attributes: { "gen_ai.operation.name": "invoke_agent", "session.id": "trip-1", "user.id": "user-7" },
    children: [
      { name: "retrieval.query", at: 10, lasts: 150, attributes: retrieval },
      { name: "context.assemble", at: 170, lasts: 5, attributes: { truncation_plan } },
      { ...chat(opening, toolCall), at: 200 },
      { name: "fares", at: 1150, lasts: 300, attributes: tool },
      { ...chat(prompt, message("assistant", "Take"), { retry_count: 0 }), at: 1500, error: "the stream broke" },
      { ...chat(prompt, answer, { retry_count: 1, "gen_ai.usage.cache_read.input_tokens": 1000 }), at: 2900 },
    ],
  };
}

export const manySpans = (count: number): Span => ({
  name: "crawl",
  lasts: count,
  children: [
    exchange("Crawl the site.", "Starting."),
    ...Array.from({ length: count - 2 }, (_, index) => ({ name: `fetch page ${index + 1}`, at: index + 1, lasts: 1 })),
  ],
});

export const LAST_LINE = "Summarise the log above.";

export function longPrompt(bytes: number): Span {
  const lineOf = (index: number) => `Entry ${String(index).padStart(6, "0")}: the nightly job ran without a fault.\n`;
  const lines = Array.from({ length: bytes / lineOf(0).length }, (_, index) => lineOf(index));
  return exchange(lines.join("") + LAST_LINE, "Nothing went wrong.");
}
