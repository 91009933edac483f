// An item's values as they are typed.

import { parseExactly } from "@/api/exactIntegers";

export interface Draft {
  text: string;
  /** Without this, text that looks like JSON stays text. */
  isJson: boolean;
}

export function draftOf(value: unknown): Draft {
  if (value == null || typeof value === "string") return { text: value ?? "", isJson: false };
  return { text: JSON.stringify(value, null, 2), isJson: true };
}

export const draftOfFields = (fields: object = {}): Draft => ({
  text: Object.keys(fields).length > 0 ? draftOf(fields).text : "",
  isJson: true,
});

/** An empty box has no value. */
export function readValue({ text, isJson }: Draft): { value?: unknown; problem?: string } {
  if (!text.trim()) return {};
  if (!isJson) return { value: text };
  try {
    return { value: parseExactly(text) };
  } catch (error) {
    return { problem: `This is not JSON. ${(error as SyntaxError).message}` };
  }
}

export function readFields(draft: Draft): { value?: Record<string, unknown>; problem?: string } {
  const { value, problem } = readValue(draft);
  if (value === undefined) return { problem };
  if (!draft.text.trim().startsWith("{")) return { problem: 'Write a JSON object, such as {"topic": "returns"}.' };
  return { value: value as Record<string, unknown> };
}
