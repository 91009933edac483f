// Fits ranked chunks into a template within a budget, and records what was kept and what was cut.

import { promptHash } from "./messages.js";
import { Step } from "./step.js";
import { field, toText, type Json } from "./values.js";

/** A piece of a document. `id` is the document's, and `index` the piece's place in it. */
export interface Chunk {
  id: string;
  text: string;
  score?: number;
  index?: number;
}

/** A union, as clients' types for messages are. */
type TextMessage<Role = "system" | "developer" | "user" | "assistant"> = Role extends string
  ? { role: Role; content: string }
  : never;

/** Messages with `{placeholders}`. `{context}` stands for the chunks, each written as `chunk`. */
export interface Template {
  id: string;
  messages: readonly TextMessage[];
  version?: string;
  /** By default `[{id}] {text}`. */
  chunk?: string;
}

export interface AssembleOptions<Turn> {
  budget?: number;
  variables?: Json;
  /** Goes before the last message, and is never cut. */
  history?: readonly Turn[];
  countTokens?: (text: string) => number;
}

export interface Prompt<Turn = never> {
  messages: (TextMessage | Turn)[];
  kept: Chunk[];
  dropped: Chunk[];
  tokens: number;
  hash: string;
}

interface Candidate {
  chunk: Chunk;
  text: string;
  cost: number;
}

const estimate = (text: string) => Math.ceil(Buffer.byteLength(text) / 4);
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
const block = ({ chunk, cost }: Candidate) => ({ doc_id: chunk.id, chunk_index: chunk.index, token_count: cost });

/**
 * Keeps each chunk, in order, that still fits.
 *
 * @throws RangeError if a placeholder has no value, or if the prompt is over budget without any chunk.
 */
export function assemble<Turn = never>(
  template: Template,
  chunks: readonly Chunk[] = [],
  options: AssembleOptions<Turn> = {},
): Prompt<NoInfer<Turn>> {
  const { id, chunk: format = "[{id}] {text}" } = template;
  const { budget = Infinity, variables, history = [], countTokens = estimate } = options;
  const version = template.version ?? promptHash([...template.messages, format]).slice(0, 12);
  const named = { prompt_template_id: id, prompt_template_version: version, prompt_variables: variables };

  return new Step("context.assemble", named).run((step) => {
    if (chunks.length > 0 && !template.messages.some(({ content }) => content.includes("{context}"))) {
      throw new RangeError(`the template ${id} has no {context} for the chunks`);
    }
    const ranked = chunks.map((chunk) => {
      const text = fill(format, { id: chunk.id, text: chunk.text });
      return { chunk, text, cost: countTokens(text) };
    });
    const historyTokens = sum(history.map((turn) => countTokens(toText(field(turn, "content") ?? turn))));

    function render(kept: Candidate[]) {
      const context = kept.map(({ text }) => text).join("\n\n");
      const values = ranked.length > 0 ? { ...variables, context } : { context, ...variables };
      const own = template.messages.map((message) => ({ ...message, content: fill(message.content, values) }));
      const tokens = historyTokens + sum(own.map(({ content }) => countTokens(content)));
      return { kept, tokens, messages: [...own.slice(0, -1), ...history, ...own.slice(-1)] };
    }

    let prompt = render(ranked);
    if (prompt.tokens > budget) prompt = render(fitting(ranked, budget - render([]).tokens, countTokens("\n\n")));
    // The tokens of a whole need not be the sum of its parts', so the whole has the last word.
    while (prompt.tokens > budget) {
      if (prompt.kept.length === 0) {
        throw new RangeError(
          `the template ${id} takes ${String(prompt.tokens)} tokens of a budget of ${String(budget)}`,
        );
      }
      prompt = render(prompt.kept.slice(0, -1));
    }

    const { kept, messages, tokens } = prompt;
    const dropped = ranked.filter((candidate) => !kept.includes(candidate));
    const hash = promptHash(messages);
    step.set({
      assembled_prompt_hash: hash,
      context_blocks: kept.map((candidate, order) => ({ ...block(candidate), order })),
      truncation_plan: {
        budget_tokens: options.budget,
        dropped_blocks: dropped.map(block),
        dropped_tokens: sum(dropped.map(({ cost }) => cost)),
      },
    });
    return { messages, kept: kept.map(({ chunk }) => chunk), dropped: dropped.map(({ chunk }) => chunk), tokens, hash };
  });
}

function fitting(ranked: Candidate[], room: number, gap: number): Candidate[] {
  const kept = [];
  for (const candidate of ranked) {
    if (candidate.cost > room) continue;
    kept.push(candidate);
    room -= candidate.cost + gap;
  }
  return kept;
}

/** In one pass, so that braces in a value stay as they are. */
function fill(text: string, values: Json): string {
  return text.replace(/\{([A-Za-z_]\w*)\}/g, (placeholder, name: string) => {
    if (!Object.hasOwn(values, name) || values[name] === undefined) throw new RangeError(`no value for ${placeholder}`);
    return toText(values[name]);
  });
}
