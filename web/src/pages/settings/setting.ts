import { readAmount } from "@/lib/numbers";
import type { Edits } from "./drafts";

export interface Setting {
  name: string;
  label: string;
  about?: string;
  /** A count is a whole number. A secret is never shown. A map is a choice, from each label to its value. */
  input: "number" | "count" | "text" | "secret" | "list" | Record<string, string | boolean>;
  /** What is in force while the setting has no value. */
  unset?: string;
  /** Of a secret: the settings that say where it is sent. The server forgets it when one of them changes. */
  sentTo?: string[];
  /** Why a value will not do. It is asked even if nothing was typed. */
  check?: (edit: unknown) => string | undefined;
}

export const textOf = (value: unknown) => (typeof value === "string" || typeof value === "number" ? String(value) : "");

/** Whether a box that holds `typed` changes nothing. A secret's box is empty until it is to be replaced. */
export function isUnchanged({ input }: Setting, typed: unknown, saved: unknown) {
  if (input === "secret") return typed === "";
  if (input === "list") return JSON.stringify(typed) === JSON.stringify(saved ?? []);
  return typeof typed === "string" ? typed === textOf(saved) : typed === saved;
}

/** What to send for a setting, which is `undefined` if it is not edited, or why the form cannot be sent. */
export function readEdit(setting: Setting, edits: Edits, saved: Edits): { value?: unknown; problem?: string } {
  const { name, input, sentTo = [], check } = setting;
  const edit = edits[name];
  if (edit === undefined && saved[name] && sentTo.some((other) => other in edits)) {
    return { problem: "A secret is not sent to a new address. Type it again, or remove it." };
  }
  if (input === "secret" && edit === null) return { value: "" };
  const problem = check?.(edit);
  if (problem || typeof edit !== "string") return { value: edit, problem };

  // In a merge patch, null puts a setting back to its default.
  if (input !== "number" && input !== "count") return { value: edit.trim() || null };
  const amount = readAmount(edit, input);
  return { value: amount.value ?? null, problem: amount.problem };
}
