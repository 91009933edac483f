// The values that a prompt is filled in with, as they are being edited.

import type { Schemas } from "@/api/client";
import { plain } from "@/lib/format";
import { unique } from "@/lib/lists";
import { inItsRole, type Message } from "@/pages/prompts/messages";
import { parsed, pretty } from "./values";

export type Value = { kind: "text" | "json"; text: string } | { kind: "messages"; messages: Message[] };

export interface Input {
  /** By the variable's name. The item's input is `input`. */
  values: Map<string, Value>;
  expected: string;
  images: string[];
}

export const placeholdersIn = (messages: Message[]) => messages.flatMap(({ placeholder }) => placeholder || []);

export function inputOf(
  { input, variables, expected, images = [] }: Schemas["ItemText"],
  placeholders: string[],
): Input {
  function valueOf(name: string, value: unknown): Value {
    if (placeholders.includes(name) && Array.isArray(value)) return { kind: "messages", messages: value as Message[] };
    return typeof value === "string" ? { kind: "text", text: value } : { kind: "json", text: pretty(value) };
  }
  const given = Object.entries({ input: input ?? "", ...variables });
  return {
    values: new Map(given.map(([name, value]) => [name, valueOf(name, value)])),
    expected: plain(expected ?? ""),
    images,
  };
}

/** With an empty value for each variable that is read and has none yet. */
export function withVariables(input: Input, variables: string[], placeholders: string[]): Input {
  const empty = (name: string): Value =>
    placeholders.includes(name) ? { kind: "messages", messages: [] } : { kind: "text", text: "" };
  const names = unique([...input.values.keys(), ...placeholders, ...variables]);
  return { ...input, values: new Map(names.map((name) => [name, input.values.get(name) ?? empty(name)])) };
}

export const isBroken = (value: Value) => value.kind === "json" && parsed(value.text) === undefined;

export function itemOf({ values, expected, images }: Input): Schemas["ItemText"] {
  function contentOf(value: Value) {
    if (value.kind === "messages") return value.messages.map(inItsRole);
    return value.kind === "json" ? parsed(value.text) : value.text;
  }
  const { input, ...variables } = Object.fromEntries([...values].map(([name, value]) => [name, contentOf(value)]));
  return { input, variables, expected: expected || undefined, images };
}
