import { readAmount } from "@/lib/numbers";

export interface Setting {
  name: string;
  label: string;
  about?: string;
  /** A count is a whole number. A secret is never shown. A map is a choice, from each label to its value. */
  input: "number" | "count" | "text" | "secret" | "list" | Record<string, string | boolean>;
  /** Why a value will not do. It is asked even if nothing was typed. */
  check?: (edit: unknown) => string | undefined;
}

/** What to send for an edit, or why it cannot be sent. */
export function readEdit({ input, check }: Setting, edit: unknown): { value?: unknown; problem?: string } {
  if ((input !== "number" && input !== "count") || typeof edit !== "string")
    return { value: edit, problem: check?.(edit) };
  const { value, problem } = readAmount(edit, input);
  // In a merge patch, null puts a setting back to its default.
  return { value: value ?? null, problem };
}
