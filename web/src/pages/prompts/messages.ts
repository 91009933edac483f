// A prompt's messages and tools, which are in the form of OpenAI's Chat Completions.

import type { Schemas } from "@/api/client";
import { SOURCES } from "@/charts/colors";
import { capitalized } from "@/lib/format";

export type Message = Schemas["ChatMessage"];

export interface Part {
  type: string;
  text?: string;
  image_url?: { url: string };
}

export interface ToolCall {
  id?: string;
  type?: string;
  function?: { name?: string; arguments?: unknown };
}

export function partsOf({ content }: Message): Part[] {
  if (Array.isArray(content)) return content as Part[];
  return typeof content === "string" ? [{ type: "text", text: content }] : [];
}

export const toolCallsOf = ({ tool_calls }: Message) => (tool_calls ?? []) as ToolCall[];

/** Without what an editor keeps of the roles that it had before. */
export function inItsRole({ placeholder, role, content, tool_calls, tool_call_id }: Message): Message {
  if (placeholder != null) return { placeholder };
  if (role === "assistant" && tool_calls) return { role, content, tool_calls };
  return { role, content: content ?? "", tool_call_id: role === "tool" ? tool_call_id : undefined };
}

export const textOf = (message: Message) =>
  partsOf(message)
    .flatMap(({ text }) => text ?? [])
    .join("\n");

const SOURCE_OF_ROLE: Record<string, Schemas["Source"]> = {
  system: "system",
  developer: "system",
  user: "user",
  assistant: "answer",
  tool: "tool",
};

export const colorOf = ({ role }: Message) => SOURCES[SOURCE_OF_ROLE[role ?? ""] ?? "history"].color;

export const nameOfRole = (role: string) => (role === "tool" ? "Tool result" : capitalized(role));

/** A tool may be written with or without its `function` wrapper. */
export function nameOfTool(tool: unknown) {
  const { name, function: wrapped } = tool as { name?: string; function?: { name?: string } };
  return wrapped?.name ?? name;
}
