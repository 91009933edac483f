// The work of a request, as in `rag.py`.

import OpenAI from "openai";
import type { Chunk } from "tellwhy";

export const MODEL = "gpt-4o-mini";
export const EMBEDDING_MODEL = "text-embedding-3-small";
export const INSTRUCTIONS = "Answer from the passages alone, and cite each one that you use.\n\n{context}";
export const HITS = 10;
const KEPT = 6;
const PASSAGES = 20_000;
const DIMENSIONS = 384;

type Hit = Chunk & { score: number };
type Completion = AsyncIterable<OpenAI.ChatCompletionChunk>;

function choices(options: ArrayLike<string>, length: number): (string | undefined)[] {
  return Array.from({ length }, () => options[Math.floor(Math.random() * options.length)]);
}

const vocabulary = Array.from({ length: 5000 }, (_, at) => choices("etaoinshrdlu", 2 + (at % 8)).join(""));
const texts = Array.from({ length: PASSAGES }, () => choices(vocabulary, 150).join(" "));
const index = new Float32Array(PASSAGES * DIMENSIONS).map(() => Math.random() - 0.5);
const client = new OpenAI({ maxRetries: 0 });

export function embed(question: string): Promise<OpenAI.CreateEmbeddingResponse> {
  return client.embeddings.create({ model: EMBEDDING_MODEL, input: question });
}

function similarity(query: Float32Array, passage: number): number {
  const start = passage * DIMENSIONS;
  let sum = 0;
  for (let at = 0; at < DIMENSIONS; at++) sum += query[at]! * index[start + at]!;
  return sum;
}

export function search(embedded: OpenAI.CreateEmbeddingResponse): Hit[] {
  const query = Float32Array.from(embedded.data[0]!.embedding);
  const hits: Hit[] = [];
  for (let passage = 0; passage < PASSAGES; passage++) {
    const score = similarity(query, passage);
    if (score <= (hits[HITS - 1]?.score ?? -Infinity)) continue;
    hits.push({ id: `doc-${passage}`, text: texts[passage]!, score });
    hits.sort((a, b) => b.score - a.score).splice(HITS);
  }
  return hits;
}

export function rerank(question: string, hits: Hit[]): Hit[] {
  const asked = new Set(question.split(" "));
  const overlap = (hit: Hit) => new Set(hit.text.split(" ").filter((word) => asked.has(word))).size;
  const scored = hits.map((hit) => ({ hit, overlap: overlap(hit) }));
  scored.sort((a, b) => b.overlap - a.overlap || b.hit.score - a.hit.score);
  return scored.slice(0, KEPT).map(({ hit }) => hit);
}

export function prompt(question: string, hits: Hit[]): OpenAI.ChatCompletionMessageParam[] {
  const context = hits.map(({ id, text }) => `[${id}] ${text}`).join("\n\n");
  return [
    { role: "system", content: INSTRUCTIONS.replace("{context}", context) },
    { role: "user", content: question },
  ];
}

export function generate(messages: OpenAI.ChatCompletionMessageParam[]): Promise<Completion> {
  return client.chat.completions.create({
    model: MODEL,
    messages,
    stream: true,
    stream_options: { include_usage: true },
  });
}

export async function read(chunks: Completion): Promise<string> {
  let answer = "";
  for await (const chunk of chunks) answer += chunk.choices[0]?.delta.content ?? "";
  return answer;
}
