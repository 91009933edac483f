// A prompt as it is being edited, which may for the moment not be a valid one.

import type { Schemas } from "@/api/client";
import { inItsRole, type Message } from "@/pages/prompts/messages";
import { parsed, pretty, readLoosely, writtenLoosely } from "./values";

export type Definition = Schemas["PromptDefinition"];

export const LETTERS = ["A", "B", "C", "D"];

export interface Parameter {
  name: string;
  value: string;
}

export interface Fields {
  model: string;
  messages: Message[];
  parameters: Parameter[];
  /** These two are JSON, or empty. */
  tools: string;
  format: string;
}

export interface Variant {
  letter: string;
  fields: Fields;
  /** The fields as they were opened or last saved. */
  saved: Fields;
  /** The kept prompt that `saved` is. */
  prompt?: { name: string; version: number };
}

export const BLANK: Definition = {
  model: "",
  messages: [
    { role: "system", content: "" },
    { role: "user", content: "{{input}}" },
  ],
};

export function variantOf(letter: string, definition: Definition, prompt?: Variant["prompt"]): Variant {
  const { model, messages, parameters = {}, tools = [], response_format } = definition;
  const fields = {
    model,
    messages,
    parameters: Object.entries(parameters).map(([name, value]) => ({ name, value: writtenLoosely(value) })),
    tools: tools.length > 0 ? pretty(tools) : "",
    format: response_format == null ? "" : pretty(response_format),
  };
  return { letter, fields, saved: fields, prompt };
}

export const isSame = (a: unknown, b: unknown) => a === b || JSON.stringify(a) === JSON.stringify(b);

export const isEdited = ({ fields, saved }: Variant) => !isSame(fields, saved);

export const referenceOf = ({ prompt }: Variant) => prompt && `${prompt.name}@${prompt.version}`;

export const toolsProblem = (tools: string) =>
  tools.trim() && !Array.isArray(parsed(tools)) ? "Write the tools as a list in JSON" : undefined;

export const formatProblem = (format: string) =>
  format.trim() && parsed(format) === undefined ? "Write the response format in JSON" : undefined;

export function parameterProblem({ name, value }: Parameter, all: Parameter[]) {
  if (!name.trim()) return value.trim() ? "Name the parameter" : undefined;
  if (all.filter((other) => other.name.trim() === name.trim()).length > 1) return `Give ${name} only once`;
  return value.trim() ? undefined : `Give ${name} a value`;
}

/** What keeps the boxes from being a definition. The server checks the rest. */
export function problemIn({ model, parameters, tools, format }: Fields) {
  if (!model.trim()) return "Choose a model";
  const ofParameters = parameters.map((one) => parameterProblem(one, parameters)).find(Boolean);
  return ofParameters ?? toolsProblem(tools) ?? formatProblem(format);
}

/** A box that has a problem is left out. */
export function definitionOf({ model, messages, parameters, tools, format }: Fields): Definition {
  const given = parameters.filter(({ name, value }) => name.trim() && value.trim());
  const toolList = parsed(tools);
  return {
    model: model.trim(),
    messages: messages.map(inItsRole),
    parameters: Object.fromEntries(given.map(({ name, value }) => [name.trim(), readLoosely(value)])),
    tools: Array.isArray(toolList) ? toolList : [],
    response_format: parsed(format),
  };
}
