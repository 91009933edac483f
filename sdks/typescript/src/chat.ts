// Fills in a prompt's messages, and writes its request for OpenAI's Chat Completions, both as the server does.

import { Filler } from "./jinja.js";
import { field, isObject, items, textField, type Json } from "./values.js";

type Text = { type: "text"; text: string };
type Media =
  | { type: "image_url"; image_url: { url: string } }
  | { type: "input_audio"; input_audio: { data: string; format: "mp3" | "wav" } }
  | { type: "file"; file: { filename: string; file_data: string } };
type ToolCall = { id: string; type: "function"; function: { name: string; arguments: string } };

/** A union, as clients' types for messages are. */
export type ChatMessage =
  | { role: "system"; content: string | Text[] }
  | { role: "developer"; content: string | Text[] }
  | { role: "user"; content: string | (Text | Media)[] }
  | { role: "assistant"; content?: string | Text[]; tool_calls?: ToolCall[] }
  | { role: "tool"; content: string; tool_call_id: string };

/** It also has the prompt's parameters, such as `temperature`. */
export interface ChatRequest {
  model: string;
  messages: ChatMessage[];
  tools?: { type: "function"; function: { name: string; description?: string; parameters: Json; strict?: boolean } }[];
  response_format?: { type: "json_object" } | { type: "json_schema"; json_schema: { name: string; schema: Json } };
}

export interface Definition {
  model: string;
  /** Each has a `role` and a template as its `content`, or else a `placeholder`. */
  messages: readonly Json[];
  parameters: Json;
  tools: readonly Json[];
  responseFormat: Json | null;
}

interface Draft {
  role: string;
  content: (Text | Media)[];
  tool_call_id?: unknown;
  tool_calls?: ToolCall[];
}

const ROLES = ["system", "developer", "user", "assistant", "tool"];
const THINKING: Record<string, string> = { thinking: "type", thinking_budget: "budget_tokens" };
const OF_OTHER_APIS = ["reasoning_summary", "include_thoughts"];
// These models refuse `max_tokens`.
const REASONING_MODEL = /(^|\/)(o[134]|gpt-[56])[^/]*$/i;

export function rendered(templates: readonly Json[], variables: Json, images: readonly string[] = []): ChatMessage[] {
  const filler = new Filler(variables);
  const drafts = templates.flatMap((template) => {
    if (typeof template.placeholder !== "string") return draft(template, (text) => filler.fill(text));
    const given = filler.variables[template.placeholder] ?? [];
    if (Array.isArray(given) && given.every(isObject)) return given.map((turn) => draft(turn, String));
    throw new RangeError(`\`${template.placeholder}\` must be a list of messages, each with a role and its content`);
  });
  // A condition may leave a message with nothing to say, which providers refuse.
  const kept = drafts.filter(({ role, content, tool_calls }) => content.length > 0 || role === "tool" || tool_calls);
  const asking = kept.findLast(({ role }) => role === "user");
  for (const url of images) asking?.content.push({ type: "image_url", image_url: { url } });
  return kept.map(compact);
}

function draft(given: Json, filled: (text: string) => string): Draft {
  const role = textField(given, "role").trim().toLowerCase();
  const written = typeof given.content === "string" ? [{ type: "text", text: given.content }] : given.content;
  if (!ROLES.includes(role)) throw new RangeError("a message's role is system, developer, user, assistant or tool");
  if (!Array.isArray(written) && (written != null || given.tool_calls == null)) {
    throw new RangeError("a message needs `content`: text, or a list of parts");
  }
  if (role === "tool" && given.tool_call_id == null) throw new RangeError("a tool's message needs its `tool_call_id`");
  const parts = items(written).map((each) => part(each, filled));
  const calls = items(given.tool_calls).map(toolCall);
  return {
    role,
    content: parts.filter((each) => each.type !== "text" || each.text !== ""),
    ...(role === "tool" && { tool_call_id: given.tool_call_id }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function part(given: unknown, filled: (text: string) => string): Text | Media {
  const type = textField(given, "type");
  const inner = (name: string) => textField(field(given, type), name);
  switch (type) {
    case "text":
      return { type, text: filled(textField(given, "text")) };
    case "image_url":
      return { type, image_url: { url: filled(inner("url")) } };
    case "input_audio":
      return { type, input_audio: { data: inner("data"), format: inner("format").includes("mp") ? "mp3" : "wav" } };
    case "file":
      return { type, file: { filename: "file", file_data: inner("file_data") } };
  }
  throw new RangeError("a part's `type` is text, image_url, input_audio or file");
}

function toolCall(call: unknown): ToolCall {
  const called = field(call, "function");
  return {
    id: textField(call, "id"),
    type: "function",
    function: { name: textField(called, "name"), arguments: textField(called, "arguments") },
  };
}

/** Some servers take only a string. */
function compact({ content: parts, ...message }: Draft): ChatMessage {
  const isText = message.role === "tool" || (parts.length === 1 && parts[0]?.type === "text");
  if (!isText && parts.length === 0) return message as ChatMessage;
  return { ...message, content: isText ? parts.map((each) => textField(each, "text")).join("") : parts } as ChatMessage;
}

export function chatRequest(definition: Definition, messages: ChatMessage[]): ChatRequest {
  const { parameters, tools, responseFormat: format } = definition;
  const model = definition.model.trim();
  const settings: Json = {};
  for (const [name, value] of Object.entries(parameters)) {
    const ofThinking = THINKING[name];
    if (ofThinking) settings.thinking = { ...(settings.thinking as Json | undefined), [ofThinking]: value };
    else if (name === "max_tokens" && REASONING_MODEL.test(model)) settings.max_completion_tokens = value;
    else if (name === "tool_choice" && field(value, "name")) {
      settings.tool_choice = { type: "function", function: { name: field(value, "name") } };
    } else if (!OF_OTHER_APIS.includes(name)) settings[name] = value;
  }
  if (tools.length > 0) settings.tools = tools.map((each) => tool(each.function ?? each));
  if (format?.type === "json_schema") {
    settings.response_format = { ...format, json_schema: { name: "answer", ...(format.json_schema as Json) } };
  } else if (format && format.type !== "text") settings.response_format = format;
  // The caller may change it, and the cached version must stay as it is.
  return { model, ...structuredClone(settings), messages };
}

function tool(given: unknown): Json {
  const known = ["name", "description", "strict"].map((name) => [name, field(given, name)] as const);
  const parameters = field(given, "parameters") ?? { type: "object", properties: {} };
  return {
    type: "function",
    function: { ...Object.fromEntries(known.filter(([, value]) => value !== undefined)), parameters },
  };
}
