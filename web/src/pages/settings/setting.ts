import { numberProblem } from "@/lib/numbers";

export interface Setting {
  name: string;
  label: string;
  about?: string;
  /** A count is a whole number. A secret is never shown. A map is a choice, from each label to its value. */
  input: "number" | "count" | "text" | "secret" | "list" | Record<string, string | boolean>;
}

/** What to send for an edit, or why it cannot be sent. */
export function readEdit({ input }: Setting, edit: unknown): { value?: unknown; problem?: string } {
  if ((input !== "number" && input !== "count") || typeof edit !== "string") return { value: edit };
  const text = edit.trim();
  // In a merge patch, null puts a setting back to its default.
  if (!text) return { value: null };
  const problem = numberProblem(text);
  if (problem) return { problem };
  const value = Number(text);
  if (value < 0) return { problem: `“${text}” is below zero.` };
  if (input === "count" && !Number.isInteger(value)) return { problem: `“${text}” is not a whole number.` };
  return { value };
}
